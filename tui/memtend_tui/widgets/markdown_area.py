"""A text area for Markdown files that gives back every untouched byte as it was.

A `TextArea` makes all line endings alike, ends lines at form feeds and U+2028 too, and cannot
draw bytes that are not UTF-8.
"""

import re
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein
from rich.text import Text
from textual.message import Message
from textual.widgets import TextArea

from memtend.base.characters import newline_of, printable
from memtend.folder.link_syntax import Link
from memtend_tui.widgets.highlighting import (
    HIGHLIGHT_CLASSES,
    HIGHLIGHT_CSS,
    Highlighter,
    Span,
    highlighted,
)

_BOM = "\ufeff"
_LINE_ENDING = re.compile(r"\r?\n")
_INVISIBLE = "\u2028\u2029" + _BOM
# Parts of emoji and of letters, which look hidden only when they stand alone.
_JOINING = "\u200c\u200d\ufe0e\ufe0f"
_PRIVATE_USE = range(0xF0000, 0x10FFFE)


class Verbatim:
    """`editable` has plain line feeds, and a stand-in for each character that is at risk."""

    def __init__(self, original: str, newline: str = "") -> None:
        self.newline = newline or newline_of(original)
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
        endings = [self.newline] * len(lines)
        if set(self._endings) - {self.newline}:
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
    if character in _JOINING:
        return character
    return "\ufffd" if character in _INVISIBLE else printable(character) or "\ufffd"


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

    @dataclass
    class Left(Message):
        """An arrow key went past the top (-1) or the bottom (1)."""

        step: int

    def __init__(self) -> None:
        self._verbatim = Verbatim("")
        self._highlighted_lines: list[str] = []
        self._highlighter = Highlighter([])
        self._drawn: dict[int, Text] = {}
        super().__init__(compact=True, highlight_cursor_line=False)
        self.cursor_blink = False

    def load_file(self, text: str, newline: str = "") -> None:
        """`newline` ends new lines, if `text` is only a part of its file."""
        self._verbatim = Verbatim(text, newline)
        self._highlighted_lines = []
        self.load_text(self._verbatim.editable)

    @property
    def newline(self) -> str:
        return self._verbatim.newline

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

    def action_cursor_up(self, select: bool = False) -> None:
        if not select and self.navigator.is_first_wrapped_line(self.cursor_location):
            self.post_message(self.Left(-1))
        else:
            super().action_cursor_up(select)

    def action_cursor_down(self, select: bool = False) -> None:
        if not select and self.navigator.is_last_wrapped_line(self.cursor_location):
            self.post_message(self.Left(1))
        super().action_cursor_down(select)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._drawn.clear()
