"""A list of stores, and of entries found in them."""

from pathlib import Path

from textual.content import Content

from memtend.base.clock import short_age
from memtend.folder.layout import stem_of
from memtend.machine.search import Found
from memtend.machine.stores import Summary
from memtend_tui.panes.index_view import Divider
from memtend_tui.showing import plain
from memtend_tui.widgets.cursor_list import CursorList, draw_divider
from memtend_tui.widgets.items import words_like
from memtend_tui.widgets.meter import budget_color, meter

Row = Summary | Found | Divider

_METER_CELLS = 6
_STORE_CELLS = 22
# In a narrower list, only the name and the size of a store show.
_ROOM_FOR_FIGURES = 62
_HEADINGS = {"entries": 8, "index": 13, "active": 8, "findings": 10}


class StoreList(CursorList[Row]):
    """The store at `here` is marked, and the words of `lit` stand out."""

    def __init__(self, here: Path) -> None:
        super().__init__()
        self._here = here
        self.lit = ""

    @property
    def current(self) -> Summary | Found | None:
        row = self.rows[self.cursor] if self.rows else None
        return None if isinstance(row, Divider) else row

    def is_divider(self, row: Row) -> bool:
        return isinstance(row, Divider)

    def draw(self, row: Row, width: int) -> list[Content]:
        if isinstance(row, Divider):
            return [draw_divider(row.label, width)]
        return [self._store(row, width) if isinstance(row, Summary) else self._entry(row, width)]

    def _store(self, summary: Summary, width: int) -> Content:
        place = summary.place
        figures = _columns(_figures(summary), width)
        marks = Content.assemble(
            ("  stranded" * place.stranded, "$warning"),
            ("  adopted" * place.adopted, "$text-muted"),
            ("  read-only" * place.read_only, "$text-muted"),
            ("  unreadable" * bool(summary.problem), "$error"),
        )
        gutter = Content.styled("● " if place.root == self._here else "  ", "$accent")
        room = max(width - gutter.cell_length - figures.cell_length, 1)
        name = self._light(_ending(place.label, max(room - marks.cell_length, 1)))
        return gutter + (name + marks).truncate(room, pad=True) + figures

    def _entry(self, found: Found, width: int) -> Content:
        hit = found.hit
        store = Content.styled(f"  {_ending(found.place.label, _STORE_CELLS)} ", "$secondary")
        about = self._light(plain(hit.snippet or hit.description)).stylize_before("$text-muted")
        text = Content.assemble("  ", self._light(plain(stem_of(hit.path))), "  ", about)
        return text.truncate(max(width - store.cell_length, 1), ellipsis=True, pad=True) + store

    def _light(self, text: str) -> Content:
        return Content(text).highlight_regex(words_like(self.lit), style="bold $accent")


def headings(width: int) -> Content:
    names = _columns([Content(name) for name in _HEADINGS], width)
    return Content("  store").truncate(max(width - names.cell_length, 1), pad=True) + names


def _figures(summary: Summary) -> list[Content]:
    fraction, findings = summary.index_fraction, summary.findings
    budget = meter(fraction, _METER_CELLS, budget_color(fraction)) + f" {fraction:4.0%}"
    return [
        Content(f"{summary.entries:,}"),
        budget if fraction else Content(),
        Content.styled(
            short_age(summary.last_activity) if summary.last_activity else "", "$text-muted"
        ),
        Content.styled(
            "" if findings is None else f"{findings:,}", "$warning" if findings else "$text-muted"
        ),
    ]


def _columns(cells: list[Content], width: int) -> Content:
    shown = cells if width >= _ROOM_FOR_FIGURES else cells[:1]
    columns = zip(shown, _HEADINGS.values(), strict=False)
    return Content.assemble(
        *(cell.pad_left(room - cell.cell_length) for cell, room in columns), " "
    )


def _ending(label: str, room: int) -> str:
    """The end of a long name says the most: it is the role, or the last folder."""
    text = plain(label)
    return text if len(text) <= room else f"…{text[len(text) - room + 1 :]}"
