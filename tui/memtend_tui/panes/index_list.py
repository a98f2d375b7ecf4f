"""The Index's list: entries, and the dividers between them."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content, Span

from memtend.agent.tiers import ALWAYS
from memtend.base.clock import short_age
from memtend.folder.entry import Entry
from memtend_tui.panes.index_view import Divider, Listing, Row
from memtend_tui.untrusted import plain
from memtend_tui.widgets.lists import CursorList, draw_divider

_WIDEST_TYPE = 9

TYPE_COLORS = {
    "user": "$secondary",
    "feedback": "$warning",
    "project": "$primary",
    "reference": "$success",
}
_BADGES = {
    "COMPLETE": ("DONE", "$success"),
    "HIGH PRIORITY": ("HIGH", "$error"),
    "STRATEGIC": ("STRAT", "$secondary"),
    "ON HOLD": ("HOLD", "$warning"),
    "SUPERSEDED": ("OLD", "$warning"),
}
FLAGS = {
    "doubted": Content.styled("?", "bold $warning"),
    "error": Content.styled("▲", "$error"),
    "warning": Content.styled("▲", "$warning"),
    "hint": Content.styled("△", "$text-muted"),
}
_LIT = "bold underline $accent"
_AGE_CELLS = 5
_LEAST_DESCRIPTION = 24


class Look(NamedTuple):
    """What a row shows besides its entry."""

    width: int
    longest_type: int
    query: str
    marked: bool
    unseen: bool
    flag: str


def draw_entry(entry: Entry, look: Look) -> Content:
    start = _gutter(entry, look)
    if look.longest_type:
        type = Content.styled(plain(entry.type), TYPE_COLORS.get(entry.type, "$text-muted"))
        start += type.truncate(min(look.longest_type, _WIDEST_TYPE), pad=True) + " "
    age = Content.styled(f"{short_age(entry.modified):>{_AGE_CELLS}} ", "$text-muted")
    if look.flag:
        age = Content.assemble(" ", FLAGS[look.flag], age)
    room = max(look.width - start.cell_length - age.cell_length, 1)
    name = _name(entry)
    pin = Content.styled(" PIN" if entry.tier == ALWAYS else "", "bold $accent")
    badge = _badge(entry.status, room - cell_len(name) - pin.cell_length) + pin
    room = max(room - badge.cell_length, 1)
    label = _label(entry, name, room, look.query).truncate(room, ellipsis=True, pad=True)
    return Content.assemble(start, label, badge, age)


def _name(entry: Entry) -> str:
    name = plain(entry.name if entry.kind == "entry" else entry.path)
    # The column before it already says that much.
    prefixes = (f"{entry.type}_", f"{entry.type}-")
    return name[len(entry.type) + 1 :] if entry.type and name.startswith(prefixes) else name


def _label(entry: Entry, name: str, room: int, query: str) -> Content:
    matched = _matched(query, name)
    found_elsewhere = query and not matched
    label = Content(name)
    if entry.problem:
        label = Content.assemble(name, "  ", (plain(entry.problem), "$error"))
    elif found_elsewhere or room - cell_len(name) >= _LEAST_DESCRIPTION:
        label = Content.assemble(name, "  ", (plain(entry.description), "$text-muted"))
    return _lit(label, room, _matched(query, label.plain) if found_elsewhere else matched)


def _matched(query: str, text: str) -> set[int]:
    if not query:
        return set()
    # Not at the top: it loads rapidfuzz, which the first frame can do without.
    from memtend.search.jump import matched_letters

    return matched_letters(query, text)


def _gutter(entry: Entry, look: Look) -> Content:
    mark = ("▌", "$accent") if look.marked else " "
    if entry.problem:
        return Content.assemble(mark, ("!", "bold $error"), " ")
    return Content.assemble(mark, ("●", "$accent") if look.unseen else " ", " ")


def _badge(status: str, spare: int) -> Content:
    if status not in _BADGES:
        return Content("")
    short, color = _BADGES[status]
    return Content.styled(f" {status if spare > len(status) else short}", f"bold {color}")


def _lit(label: Content, room: int, matched: set[int]) -> Content:
    """Light the matched letters. If none would be in view, skip ahead to the first."""
    label = label.add_spans([Span(position, position + 1, _LIT) for position in matched])
    first = min(matched, default=0)
    return label if first < room - 2 else Content.assemble(label[: room // 2], "…", label[first:])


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
