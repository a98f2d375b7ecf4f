"""The Index's list: entries, their sections, and what the finder found."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len
from textual import events
from textual.content import Content, Span
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from memtend.agent.tiers import ALWAYS
from memtend.base.clock import short_age
from memtend.folder.entry import Entry
from memtend.text.tokens import rounded
from memtend.text.words import split_words
from memtend_tui.panes.index_view import (
    INSTRUCTIONS,
    Divider,
    Listing,
    Quote,
    Row,
    Section,
    identity,
)
from memtend_tui.searches import Elsewhere, Session
from memtend_tui.untrusted import plain
from memtend_tui.widgets.changes import tail_of
from memtend_tui.widgets.lists import CursorList, draw_divider, words_like

_WIDEST_TYPE = 9
# In a narrower list the title needs the room, and the type is its initial.
_ROOM_FOR_TYPES = 50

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
_AGE_CELLS = 4
_LEAST_DESCRIPTION = 24


class Look(NamedTuple):
    """What a row shows besides its entry or section."""

    width: int
    has_types: bool
    query: str
    marked: bool = False
    unseen: bool = False
    flag: str = ""
    is_quoted: bool = False
    is_folded: bool = False
    tokens: str = ""


def draw_entry(entry: Entry, look: Look) -> Content:
    start, end = _gutter(entry, look), _age(entry.modified)
    if entry.kind == "instructions":
        # What loads only on a condition is not in the group's sum.
        end = Content.styled(f" {look.tokens} ", "$text-muted" if entry.description else "")
    elif look.has_types:
        cells = _WIDEST_TYPE if look.width >= _ROOM_FOR_TYPES else 1
        type = Content.styled(plain(entry.type), TYPE_COLORS.get(entry.type, "$text-muted"))
        end = Content.assemble(" ", type.truncate(cells, pad=True), end)
    if look.flag:
        end = Content.assemble(" ", FLAGS[look.flag], end)
    room = max(look.width - start.cell_length - end.cell_length, 1)
    title = plain(entry.title)
    pin = Content.styled(" PIN" if entry.tier == ALWAYS else "", "bold $accent")
    badge = _badge(entry.status, room - cell_len(title) - pin.cell_length) + pin
    room = max(room - badge.cell_length, 1)
    if entry.kind == "instructions":
        title = tail_of(title, room)
    label = _label(entry, title, room, look).truncate(room, ellipsis=True, pad=True)
    return Content.assemble(start, label, badge, end)


def _draw_section(section: Section, look: Look) -> Content:
    count = Content.assemble((f"  {len(section.entries):,}", "$text-muted"))
    if look.unseen:
        count += Content.styled(" ●", "$accent")
    name = Content.styled(plain(section.name).replace("**", "").replace("`", ""), "bold")
    name = name.truncate(max(look.width - count.cell_length - 4, 1), ellipsis=True)
    line = Content.assemble((" ▸ " if look.is_folded else " ▾ ", "$text-muted"), name, count)
    room = look.width - line.cell_length
    fits = look.tokens and room > len(look.tokens) + 1
    return line + Content.styled(f"{look.tokens} ".rjust(room), "$text-muted") if fits else line


def _draw_session(session: Session, width: int) -> Content:
    age = _age(session.time)
    title = Content(f"   {plain(session.title)}")
    return title.truncate(max(width - age.cell_length, 1), ellipsis=True, pad=True) + age


def _age(time: float) -> Content:
    return Content.styled(f" {short_age(time):>{_AGE_CELLS - 1}} ", "$text-muted")


def _with_words(text: Content, query: str) -> Content:
    """As they were typed, also inside another word, or else with any ending."""
    typed = "".join(f"{word}|" for word in split_words(query))
    return text.highlight_regex(f"(?i){typed}{words_like(query).pattern}", style=_LIT)


def _label(entry: Entry, title: str, room: int, look: Look) -> Content:
    label = Content(title)
    if look.is_quoted:
        label = _with_words(label, look.query)
    else:
        label = label.add_spans([Span(at, at + 1, _LIT) for at in _matched(look.query, title)])
    if entry.problem:
        return Content.assemble(label, "  ", (plain(entry.problem), "$error"))
    if room - cell_len(title) >= _LEAST_DESCRIPTION and not look.is_quoted:
        return Content.assemble(label, "  ", (plain(entry.description), "$text-muted"))
    return label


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


class EntryList(CursorList[Row]):
    """The cursor passes the heading of an open section, and stops on that of a folded one."""

    @dataclass
    class SectionClicked(Message):
        section: Section

    def __init__(self, listing: Listing) -> None:
        super().__init__()
        self.lit = ""
        self.listing = listing
        self._quoted: set[str] = set()
        self._drawn: dict[int, object] = {}

    @property
    def row(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def current(self) -> Entry | None:
        return self.row if isinstance(self.row, Entry) else None

    def show(self, rows: Sequence[Row], wanted: object, otherwise: int) -> None:
        """`wanted` is the `identity` of the row for the cursor."""
        self.fill(rows)
        pairs = pairwise(rows if self.lit else ())
        self._quoted = {a.path for a, b in pairs if isinstance(a, Entry) and isinstance(b, Quote)}
        position = self.position_of(wanted) if wanted else None
        self.move_to(otherwise if position is None else position)

    def position_of(self, wanted: object) -> int | None:
        if self.cursor < len(self.rows) and identity(self.row) == wanted:
            return self.cursor
        return next((at for at, row in enumerate(self.rows) if identity(row) == wanted), None)

    def is_divider(self, row: Row) -> bool:
        if isinstance(row, Section):
            return row.key not in self.listing.folded
        return isinstance(row, Divider | Quote)

    def draw(self, row: Row, width: int) -> list[Content]:
        return [self._draw(row, width)]

    def redraw(self) -> None:
        """Only the lines that would differ: a step or a write changes one or two."""
        width, height = self.size
        stale = [y for y in range(height) if self._drawn.get(y, ()) != self._state_of(y, width)]
        if stale:
            self.refresh(*(Region(0, y, width, 1) for y in stale))

    def render_line(self, y: int) -> Strip:
        self._drawn[y] = self._state_of(y, self.size.width)
        return super().render_line(y)

    def on_click(self, event: events.Click) -> None:
        position = event.y + self.scroll_offset.y
        row = self.rows[position] if position < len(self.rows) else None
        if isinstance(row, Section):
            event.prevent_default().stop()
            self.post_message(self.SectionClicked(row))
        elif isinstance(row, Quote):
            self.move_to(position, -1)

    def _state_of(self, y: int, width: int) -> object:
        """All that decides how this line of the view is drawn."""
        position = y + self.scroll_offset.y
        if position >= len(self.rows):
            return None
        row = self.rows[position]
        return row, self._look_of(row, width), position == self.cursor

    def _look_of(self, row: Row, width: int) -> Look:
        listing, loading = self.listing, self.listing.loading
        shared = width, bool(listing.types), self.lit
        if isinstance(row, Entry):
            return Look(
                *shared,
                marked=row.path in listing.marked,
                unseen=row.path in listing.unseen,
                flag=listing.flags.get(row.path, ""),
                is_quoted=row.path in self._quoted,
                tokens=rounded(loads.tokens) if (loads := loading.files.get(row.path)) else "",
            )
        if isinstance(row, Section):
            is_folded = row.key in listing.folded
            has_news = is_folded and any(each.path in listing.unseen for each in row.entries)
            has_cost = row.key == INSTRUCTIONS.key and loading.tokens
            tokens = rounded(loading.tokens) if has_cost else ""
            return Look(*shared, unseen=has_news, is_folded=is_folded, tokens=tokens)
        return Look(*shared, is_quoted=isinstance(row, Elsewhere))

    def _draw(self, row: Row, width: int) -> Content:
        look = self._look_of(row, width)
        match row:
            case Entry():
                return draw_entry(row, look)
            case Section():
                return _draw_section(row, look)
            case Divider():
                return draw_divider(plain(row.label), width, row.warns)
            case Quote():
                text = _with_words(Content.styled(plain(row.text), "$text-muted"), self.lit)
                return Content.assemble("     ", text).truncate(max(width - 1, 1), ellipsis=True)
            case Elsewhere():
                return draw_entry(row.match.entry, look)
            case Session():
                return _draw_session(row, width)
