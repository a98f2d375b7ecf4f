"""Markdown highlighting that colours the text as it stands, one line at a time, on demand."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, repeat
from typing import Literal, NamedTuple

from rich.style import Style
from rich.text import Text
from textual.widget import Widget

from memtend.folder.link_syntax import Link, find_links
from memtend.text.diff import MARKERS
from memtend.text.markdown import line_kinds

HIGHLIGHT_CSS = """
.syntax--mark { color: $text-muted; }
.syntax--key { color: $primary; }
.syntax--heading { color: $primary; text-style: bold; }
.syntax--bold { text-style: bold; }
.syntax--italic { text-style: italic; }
.syntax--struck { text-style: strike; }
.syntax--title { text-style: bold; }
.syntax--column { text-style: bold underline; }
.syntax--reason { color: $warning; text-style: bold; }
.syntax--code { color: $success; }
.syntax--link { color: $accent; text-style: underline; }
.syntax--broken-link { color: $text-muted; text-style: underline; }
.syntax--selected-link { text-style: reverse; }
.syntax--match { color: $warning; text-style: bold reverse; }
.syntax--conflict { color: $error; text-style: bold; }
"""
HIGHLIGHT_CLASSES = set(re.findall(r"syntax--[\w-]+", HIGHLIGHT_CSS))

# The rest of a longer line stays plain, so that no line can hold up a frame.
_HIGHLIGHTED_LENGTH = 5000
_HEADING = re.compile(r" {0,3}#{1,6} ")
_IN_HEADER = re.compile(r"(?P<mark>^---\s*$|^#.*)|(?P<key>^\s*[\w.-]+:(?= |$))")
_IN_PROSE = re.compile(
    r"(?P<mark>^\s*(?:[-*+>]|\d{1,9}[.)])(?= )|^-{3,}$)"
    r"|(?P<code>`[^`]+`)"
    r"|(?P<reason>(?:\*\*|^)(?i:why|how to apply)(?::\*\*|\*\*:|:))"
    r"|(?P<bold>\*\*[^*]+\*\*)"
    r"|(?P<italic>(?<![\w*])\*[^\s*][^*]*\*(?![\w*]))"
)

Block = Literal["header", "code", "prose"]


class Span(NamedTuple):
    start: int
    end: int
    role: str


class Highlighter:
    """Finds the spans of `lines`, reading no further down than it is asked about."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._blocks: list[Block] = []
        self._blocks_ahead = _blocks_of(lines)

    def spans(self, row: int) -> list[Span]:
        """Everything but links. Later spans are drawn over earlier ones."""
        line, block = self._lines[row], self._block(row)
        if line in MARKERS:
            return [Span(0, len(line), "conflict")]
        if block == "code":
            return [Span(0, len(line), "code")]
        if block == "prose" and _HEADING.match(line):
            return [Span(0, len(line), "heading")]
        pattern = _IN_HEADER if block == "header" else _IN_PROSE
        matches = pattern.finditer(line, 0, _HIGHLIGHTED_LENGTH)
        return [Span(*match.span(), str(match.lastgroup)) for match in matches]

    def links(self, row: int) -> list[Link]:
        if self._block(row) == "code":
            return []
        return find_links(self._lines[row][:_HIGHLIGHTED_LENGTH])

    def _block(self, row: int) -> Block:
        while len(self._blocks) <= row:
            self._blocks.append(next(self._blocks_ahead))
        return self._blocks[row]


def highlighted(widget: Widget, text: str, spans: Sequence[Span], offset: int = 0) -> Text:
    """`text`, which begins at `offset` in its line, in the colours of the widget's theme."""
    result = Text(text, end="", no_wrap=True)
    for start, end, role in spans:
        if start < offset + len(text) and end > offset:
            result.stylize(_style_of(widget, role), max(start - offset, 0), end - offset)
    return result


def _style_of(widget: Widget, role: str) -> Style:
    own = widget.get_component_rich_style(f"syntax--{role}", partial=True)
    # Only the full style blends a translucent colour, but its background would hide a selection.
    blended = widget.get_component_rich_style(f"syntax--{role}").color
    return own + Style(color=blended) if own.color else own


def _blocks_of(lines: Sequence[str]) -> Iterator[Block]:
    header_end = header_length(lines)
    yield from repeat("header", header_end)
    for kind in line_kinds(islice(lines, header_end, None)):
        yield "prose" if kind == "prose" else "code"


def header_length(lines: Sequence[str]) -> int:
    """How many lines the header takes, with both of its rules."""
    rules = (row for row, line in enumerate(lines) if line.rstrip() == "---")
    if lines and lines[0].rstrip() == "---":
        return next((row + 1 for row in rules if row), 0)
    return 0
