"""A file's text in a form that a `TextArea` cannot damage, and the way back.

A `TextArea` makes all line endings alike, ends lines at form feeds and U+2028 too, and cannot
draw bytes that are not UTF-8.
"""

import re

from rapidfuzz.distance import Levenshtein

from memtend.base.characters import newline_of, printable

_BOM = "\ufeff"
_LINE_ENDING = re.compile(r"\r?\n")
_INVISIBLE = "\u2028\u2029" + _BOM
_PRIVATE_USE = range(0xF0000, 0x10FFFE)


class Verbatim:
    """`editable` has plain line feeds, and a stand-in for each character that is at risk."""

    def __init__(self, original: str) -> None:
        self.original = original
        self._bom = _BOM if original.startswith(_BOM) else ""
        self._endings = _LINE_ENDING.findall(original)
        plain = original.removeprefix(_BOM).replace("\r\n", "\n")
        used = set(plain)
        at_risk = sorted(each for each in used if _symbol_of(each) != each)
        unused = (code for code in _PRIVATE_USE if chr(code) not in used)
        self._originals = dict(zip(unused, at_risk, strict=False))
        self.editable = plain.translate({ord(each): code for code, each in self._originals.items()})

    def restore(self, edited: str) -> str:
        """The file's new text. What was not edited is as it was, byte for byte."""
        *lines, last = edited.split("\n")
        endings = [newline_of(self.original)] * len(lines)
        if len(set(self._endings)) > 1:
            for step in Levenshtein.opcodes(self.editable.split("\n")[:-1], lines):
                if step.tag in ("equal", "replace"):
                    kept = self._endings[step.src_start : step.src_end]
                    endings[step.dest_start : step.dest_end] = kept
        text = "".join(line + ending for line, ending in zip(lines, endings, strict=True)) + last
        return self._bom + text.translate(self._originals)

    def visible(self, line: str) -> str:
        """A line of the edited text as it is drawn, character for character."""
        line = line.translate(self._originals)
        return line if line.isprintable() else "".join(map(_symbol_of, line))


def _symbol_of(character: str) -> str:
    return "\ufffd" if character in _INVISIBLE else printable(character)
