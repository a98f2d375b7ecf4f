"""The Index's list: entries, and the dividers between them."""

from collections.abc import Sequence

from textual.content import Content

from memtend.folder.entry import Entry
from memtend_tui.panes.index_listing import Listing
from memtend_tui.panes.index_row import Look, draw_entry
from memtend_tui.panes.index_view import Divider, Row
from memtend_tui.widgets.cursor_list import CursorList, draw_divider


class EntryList(CursorList[Row]):
    def __init__(self, listing: Listing) -> None:
        super().__init__()
        self.lit = ""
        self.listing = listing

    @property
    def current(self) -> Entry | None:
        row = self.rows[self.cursor] if self.rows else None
        return row if isinstance(row, Entry) else None

    def show(self, rows: Sequence[Row], path: str | None, otherwise: int) -> None:
        self.fill(rows)
        position = self.position_of(path) if path else None
        self.move_to(otherwise if position is None else position)

    def position_of(self, path: str) -> int | None:
        rows = enumerate(self.rows)
        return next((at for at, row in rows if isinstance(row, Entry) and row.path == path), None)

    def is_divider(self, row: Row) -> bool:
        return isinstance(row, Divider)

    def draw(self, row: Row, width: int) -> list[Content]:
        if isinstance(row, Divider):
            return [draw_divider(row.label, width, row.warns)]
        marked, unseen = row.path in self.listing.marked, row.path in self.listing.unseen
        flag = self.listing.flags.get(row.path, "")
        look = Look(width, self.listing.longest_type, self.lit, marked, unseen, flag)
        return [draw_entry(row, look)]
