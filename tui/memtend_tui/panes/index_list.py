"""The Index's list: a cursor over rows, of which only the visible ones are ever drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from memtend.folder.entry import Entry
from memtend_tui.panes.index_listing import Listing
from memtend_tui.panes.index_row import Look, draw_divider, draw_entry
from memtend_tui.panes.index_view import Divider, Row

_CONTEXT_ROWS = 2
_GUTTER_CELLS = 2


class EntryList(ScrollView, can_focus=False):
    ALLOW_SELECT = False
    COMPONENT_CLASSES = {"entry-list--cursor"}

    class Moved(Message):
        """The cursor may be on another entry."""

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, EntryList.Moved)

    @dataclass
    class Clicked(Message):
        twice: bool
        to_mark: bool

    def __init__(self, listing: Listing) -> None:
        super().__init__()
        self.rows: Sequence[Row] = []
        self.cursor = 0
        self.lit = ""
        self.listing = listing

    @property
    def current(self) -> Entry | None:
        row = self.rows[self.cursor] if self.rows else None
        return row if isinstance(row, Entry) else None

    def show(self, rows: Sequence[Row], path: str | None, otherwise: int) -> None:
        self.rows = rows
        self.virtual_size = Size(0, len(rows))
        position = self.position_of(path) if path else None
        self.move_to(otherwise if position is None else position)

    def position_of(self, path: str) -> int | None:
        rows = enumerate(self.rows)
        return next((at for at, row in rows if isinstance(row, Entry) and row.path == path), None)

    def move_to(self, position: int, step: int = 1) -> None:
        """A divider is passed in the direction of `step`. It is never the last row."""
        position = max(min(position, len(self.rows) - 1), 0)
        if self.rows and isinstance(self.rows[position], Divider):
            position += step if position else 1
        self.cursor = position
        self._reveal_cursor()
        self.refresh()
        self.post_message(self.Moved())

    def move_by(self, rows: int) -> None:
        self.move_to(self.cursor + rows, 1 if rows > 0 else -1)

    def render_line(self, y: int) -> Strip:
        position = y + self.scroll_offset.y
        width = self.scrollable_content_region.width
        if position >= len(self.rows):
            return Strip.blank(width, self.rich_style)
        style = self.visual_style
        if position == self.cursor:
            style = self.get_visual_style("entry-list--cursor")
        line = self._draw(self.rows[position], width).truncate(width, pad=True)
        return Visual.to_strips(self, line, width, 1, style)[0]

    def _draw(self, row: Row, width: int) -> Content:
        if isinstance(row, Divider):
            return draw_divider(row, width)
        marked, unseen = row.path in self.listing.marked, row.path in self.listing.unseen
        flag = self.listing.flags.get(row.path, "")
        look = Look(width, self.listing.longest_type, self.lit, marked, unseen, flag)
        return draw_entry(row, look)

    def on_resize(self) -> None:
        self._reveal_cursor()

    def on_click(self, event: events.Click) -> None:
        position = event.y + self.scroll_offset.y
        if position < len(self.rows) and isinstance(self.rows[position], Entry):
            # No scrolling: the row has to stay under the pointer for a second click.
            self.cursor = position
            self.refresh()
            self.post_message(self.Moved())
            self.post_message(self.Clicked(event.chain == 2, event.ctrl or event.x < _GUTTER_CELLS))

    def _reveal_cursor(self) -> None:
        context = min(_CONTEXT_ROWS, max(self.size.height - 1, 0) // 2)
        around = Region(0, max(self.cursor - context, 0), 1, 2 * context + 1)
        self.scroll_to_region(around, animate=False, immediate=True, force=True, x_axis=False)
