"""Putting untrusted text on the screen: names, quotations and the errors that mention them."""

import re
from typing import Any

from rich.segment import Segment
from textual.app import App
from textual.color import Color
from textual.filter import LineFilter
from textual.widget import Widget

from memtend.base.characters import one_line, printable, shortened
from memtend.base.errors import MemtendError

# What a border takes beside its title: the corners, and a dash and a space at each.
BORDER_CELLS = 6
_LONGEST_LINE = 400
_ERROR_SECONDS = 12
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """One line without control characters, and short enough to draw quickly."""
    return shortened(one_line(printable(text[: 4 * _LONGEST_LINE])), _LONGEST_LINE)


def show_error(where: Widget | App[Any], error: MemtendError | OSError) -> None:
    """Once for as long as its toast shows: when the disk fails, every job fails alike."""
    message = printable(str(error))
    if all(each.message != message for each in where.app._notifications):
        where.notify(message, severity="error", timeout=_ERROR_SECONDS, markup=False)


def refuse(where: Widget, reason: str) -> None:
    """Say why a key does nothing here."""
    where.app.clear_notifications()
    where.notify(printable(reason), severity="warning", markup=False)


class DropControls(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            segment
            if segment.text.isprintable()
            else segment._replace(text=_CONTROLS.sub("", segment.text))
            for segment in segments
        ]
