"""A text area for Markdown files that gives back every untouched byte as it was.

A `TextArea` makes all line endings alike, ends lines at form feeds and U+2028 too, and cannot
draw bytes that are not UTF-8.
"""

import re

from rapidfuzz.distance import Levenshtein
from rich.text import Text
from textual import events
from textual.widgets import TextArea

from memtend.base.characters import newline_of, printable
from memtend.folder.link_syntax import Link
from memtend_tui.widgets.highlighting import (
    HIGHLIGHT_CLASSES,
    HIGHLIGHT_CSS,
    Highlighter,
    Span,
    header_length,
    highlighted,
)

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


class MarkdownArea(TextArea):
    """Use `load_file` and `file_text` in place of `load_text` and `text`."""

    COMPONENT_CLASSES = HIGHLIGHT_CLASSES
    DEFAULT_CSS = f"""
    MarkdownArea {{
        padding: 0 0 0 1;
        scrollbar-size-vertical: 1;
    }}
    {HIGHLIGHT_CSS}
    """

    def __init__(self) -> None:
        self._verbatim = Verbatim("")
        self._highlighted_lines: list[str] = []
        self._highlighter = Highlighter([])
        self._drawn: dict[int, Text] = {}
        super().__init__(compact=True, highlight_cursor_line=False)
        self.cursor_blink = False
        self.header_is_form = False

    def load_file(self, text: str) -> None:
        self._verbatim = Verbatim(text)
        self._highlighted_lines = []
        self.load_text(self._verbatim.editable)

    @property
    def file_text(self) -> str:
        return self._verbatim.restore(self.text)

    @property
    def link_at_cursor(self) -> Link | None:
        row, column = self.cursor_location
        links = Highlighter(self.document.lines).links(row)
        return next((link for link in links if link.start <= column <= link.end), None)

    def get_line(self, line_index: int) -> Text:
        if self._highlighted_lines != self.document.lines:
            self._highlighted_lines = list(self.document.lines)
            self._highlighter = Highlighter(self._highlighted_lines)
            self._drawn.clear()
        # A wrapped line is asked for once for each of its rows.
        if line_index not in self._drawn:
            links = self._highlighter.links(line_index)
            spans = self._highlighter.spans(line_index)
            spans += [
                Span(link.start, link.end, "link") for link in links if link.kind != "mention"
            ]
            text = self._verbatim.visible(self._highlighted_lines[line_index])
            self._drawn[line_index] = highlighted(self, text, spans)
        return self._drawn[line_index].copy()

    def on_key(self, event: events.Key) -> None:
        """In a form, enter goes to the next field, and from the last one to the body."""
        if event.key != "enter" or not self.header_is_form:
            return
        lines, row = self.document.lines, self.cursor_location[0] + 1
        length = header_length(lines)
        if row < length:
            event.stop()
            event.prevent_default()
            self.move_cursor((row, len(lines[row])) if row < length - 1 else (length + 1, 0))

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._drawn.clear()
