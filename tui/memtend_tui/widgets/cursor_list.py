"""A cursor over rows, of which only the visible ones are ever drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

T = TypeVar("T")

_CONTEXT_LINES = 2
_GUTTER_CELLS = 2
_CURSOR_STYLE = "$block-cursor-text-style $block-cursor-foreground on $block-cursor-background"


class CursorList(ScrollView, Generic[T], can_focus=False):
    """Each row takes `row_height` lines."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES = {"list--cursor"}

    class Moved(Message):
        """The cursor may be on another row."""

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, CursorList.Moved)

    @dataclass
    class Clicked(Message):
        twice: bool
        to_mark: bool

    def __init__(self, row_height: int = 1) -> None:
        super().__init__()
        self.rows: Sequence[T] = []
        self.cursor = 0
        self._row_height = row_height

    @property
    def rows_per_page(self) -> int:
        return self.size.height // self._row_height

    def draw(self, row: T, width: int) -> Sequence[Content]:
        raise NotImplementedError

    def is_divider(self, row: T) -> bool:
        return False

    def fill(self, rows: Sequence[T]) -> None:
        """To be followed by `move_to`."""
        self.rows = rows
        self.virtual_size = Size(0, len(rows) * self._row_height)

    def move_to(self, position: int, step: int = 1) -> None:
        """A divider is passed in the direction of `step`. It is never the last row."""
        position = max(min(position, len(self.rows) - 1), 0)
        if self.rows and self.is_divider(self.rows[position]):
            position += step if position else 1
        self.cursor = position
        self._reveal_cursor()
        self.refresh()
        self.post_message(self.Moved())

    def move_by(self, rows: int) -> None:
        self.move_to(self.cursor + rows, 1 if rows > 0 else -1)

    def render_line(self, y: int) -> Strip:
        position, part = divmod(y + self.scroll_offset.y, self._row_height)
        width = self.scrollable_content_region.width
        if position >= len(self.rows):
            return Strip.blank(width, self.rich_style)
        style = self.visual_style
        line = self.draw(self.rows[position], width)[part].truncate(width, pad=True)
        if position == self.cursor:
            style = self.get_visual_style("list--cursor")
            # Textual leaves reverse video out of that style.
            if self.get_component_styles("list--cursor").text_style.reverse:
                line = on_cursor(line, width, plain=True)
        return Visual.to_strips(self, line, width, 1, style)[0]

    def on_resize(self) -> None:
        self._reveal_cursor()

    def on_click(self, event: events.Click) -> None:
        position = (event.y + self.scroll_offset.y) // self._row_height
        if position < len(self.rows) and not self.is_divider(self.rows[position]):
            # No scrolling: the row has to stay under the pointer for a second click.
            self.cursor = position
            self.refresh()
            self.post_message(self.Moved())
            self.post_message(self.Clicked(event.chain == 2, event.ctrl or event.x < _GUTTER_CELLS))

    def _reveal_cursor(self) -> None:
        height = self._row_height
        context = min(_CONTEXT_LINES, max(self.size.height - height, 0) // 2)
        around = Region(0, max(self.cursor * height - context, 0), 1, 2 * context + height)
        self.scroll_to_region(around, animate=False, immediate=True, force=True, x_axis=False)


def draw_divider(label: str, width: int, warns: bool = False) -> Content:
    color = "$error" if warns else "$text-muted"
    rule = "$error" if warns else "$border-blurred"
    line = Content.assemble(("  ── ", rule), (label, color), (" " + "─" * width, rule))
    return line.truncate(width - 1)


def on_cursor(row: Content, width: int, plain: bool) -> Content:
    """The row as the cursor's bar. `plain` drops its colours, which reverse video would flip."""
    row = row.truncate(width, ellipsis=True, pad=True)
    return (Content(row.plain) if plain else row).stylize_before(_CURSOR_STYLE)
