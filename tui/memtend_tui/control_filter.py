"""The last line of defence against escape codes in memory: Textual passes them through."""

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
