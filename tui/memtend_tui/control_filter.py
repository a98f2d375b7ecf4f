"""Keeps escape codes in memory from the terminal, to which Textual would pass them."""

import re

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")


class DropControls(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            segment
            if segment.text.isprintable()
            else segment._replace(text=_CONTROLS.sub("", segment.text))
            for segment in segments
        ]
