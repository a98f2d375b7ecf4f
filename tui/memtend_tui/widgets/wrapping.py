"""Word wrapping that is lazy, and that tells where in its line each row comes from."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len, chop_cells

_HANGING_INDENT = re.compile(r" *(?:(?:[-*+>]|\d{1,3}[.)]) +)?")


class Row(NamedTuple):
    """The characters from `start` to `end` of a line, drawn after `indent` spaces."""

    line: int
    start: int
    end: int
    indent: int


def wrap(number: int, line: str, width: int, margin: str | None = None) -> Iterator[Row]:
    """The rows of one line. Those that continue it line up after `margin`, or else its bullet."""
    if margin is None:
        margin = lead[0] if (lead := _HANGING_INDENT.match(line)) else ""
    hanging = min(len(margin), width // 3)
    start = indent = 0
    while True:
        end = start + _fitting_length(line[start : start + width - indent], width - indent)
        if end >= len(line):
            yield Row(number, start, len(line), indent)
            return
        space = line.rfind(" ", start + hanging - indent + 1, end + 1)
        # What fits no row, such as Chinese or a URL, is cut rather than leave half a row empty.
        word = line[space + 1 : space + 2 + width].partition(" ")[0]
        is_too_long = cell_len(word) > width - hanging and cell_len(line[space:end]) > width // 2
        if space < 0 or is_too_long:
            yield Row(number, start, end, indent)
            start = end
        else:
            yield Row(number, start, space, indent)
            start = space + 1
        indent = hanging
        if start == len(line):
            return


def _fitting_length(text: str, width: int) -> int:
    return len(text) if text.isascii() else max(len(chop_cells(text, width)[0]), 1)
