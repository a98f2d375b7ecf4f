"""Choose a store by typing a few letters of its name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from textual import on
from textual.app import App, ComposeResult
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Static

from memtend.base.clock import short_age
from memtend.base.paths import abbreviate
from memtend.folder.entry import Entry
from memtend.machine.other_projects import catch_up_elsewhere
from memtend.machine.stores import Summary, by_activity, summaries
from memtend.search.jump import JumpIndex
from memtend_tui.jobs import job, run
from memtend_tui.keymap import key_for
from memtend_tui.messages import confined_to
from memtend_tui.untrusted import plain
from memtend_tui.widgets.bars import budget_color, meter
from memtend_tui.widgets.dialogs import Dialog
from memtend_tui.widgets.lists import CursorList, JumpInput, words_like

_METER_CELLS = 6
# In a narrower list, only the name and the size of a store show.
_ROOM_FOR_FIGURES = 62
_HEADINGS = {"entries": 8, "index": 13, "active": 8, "findings": 10}
_WHICH = "a few letters of its name"


def known_stores(app: App[Any]) -> list[Summary]:
    return by_activity(summaries(confined_to(app)))


def learn_other_rules(app: App[Any]) -> None:
    """Before a sweep, which can only compare with the stores that have been taken in."""
    if confined_to(app) is None:
        catch_up_elsewhere()


def marks_of(summary: Summary) -> dict[str, str]:
    """What is unusual about it, each with its colour."""
    place = summary.place
    marks = (
        (place.stranded, "stranded", "$warning"),
        (place.adopted, "adopted", "$text-muted"),
        (place.read_only, "read-only", "$text-muted"),
        (summary.problem, "unreadable", "$error"),
    )
    return {word: color for holds, word, color in marks if holds}


class StoreNames:
    """The jump matches entries, so each store poses as one."""

    def __init__(self, stores: Sequence[Summary]) -> None:
        posing = [Entry(f"{each.place.label}.md", "") for each in stores]
        self._index = JumpIndex(posing)
        self._stores = {id(entry): each for entry, each in zip(posing, stores, strict=True)}

    def find(self, query: str) -> list[Summary]:
        return [self._stores[id(entry)] for entry in self._index.find(query)]


class StoreList(CursorList[Summary]):
    """The store at `here` is marked, and the words of `lit` stand out."""

    def __init__(self, here: Path) -> None:
        super().__init__()
        self._here = here
        self.lit = ""

    @property
    def current(self) -> Summary | None:
        return self.rows[self.cursor] if self.rows else None

    def draw(self, row: Summary, width: int) -> list[Content]:
        return [self._store(row, width)]

    def _store(self, summary: Summary, width: int) -> Content:
        place = summary.place
        figures = _columns(_figures(summary), width)
        marks = Content.assemble(*((f"  {word}", hue) for word, hue in marks_of(summary).items()))
        gutter = Content.styled("● " if place.root == self._here else "  ", "$accent")
        room = max(width - gutter.cell_length - figures.cell_length, 1)
        name = self._light(_ending(place.label, max(room - marks.cell_length, 1)))
        return gutter + (name + marks).truncate(room, pad=True) + figures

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


class Headings(Widget):
    def render(self) -> Content:
        return headings(self.size.width - 1)


class StorePicker(Dialog[Summary | None]):
    """`verb` says what choosing does."""

    NONE_OFFERED = "There is no other store."

    def __init__(self, here: Path, title: str, verb: str) -> None:
        super().__init__()
        self.here = here
        self.stores: list[Summary] = []
        self.typed = JumpInput(_WHICH)
        self.listing = StoreList(here)
        self.frame = self.box(title, "")
        self._verb = verb
        self._headings = Headings()
        self._status = Static(id="status")
        self._names = StoreNames([])

    def compose(self) -> ComposeResult:
        with self.frame:
            yield from (self.typed, self._headings, self.listing, self._status)

    @job("Looking for stores", holds_keys=True)
    async def on_mount(self) -> None:
        self.frame.border_subtitle = Content(self.hints())
        self.stores = await run(lambda: self.offered(known_stores(self.app)))
        self._names = StoreNames(self.stores)
        self.show_matches()

    @property
    def query_text(self) -> str:
        return self.typed.value.strip()

    def hints(self) -> str:
        accept, cancel = (key_for(self.app, id) for id in ("accept_jump", "cancel_jump"))
        return f"{accept} {self._verb} · {cancel} cancel"

    def offered(self, stores: list[Summary]) -> list[Summary]:
        """Called off the event loop."""
        return stores

    def rows(self) -> Sequence[Summary]:
        return self._names.find(self.query_text)

    def status(self) -> str:
        row = self.listing.current
        if row is None:
            return "Nothing matches." if self.stores else self.NONE_OFFERED
        return row.problem or abbreviate(row.place.root)

    def show_matches(self) -> None:
        self.listing.lit = self.query_text
        self.listing.fill(rows := self.rows())
        self.listing.move_to(0)
        self._headings.visible = bool(rows)

    @on(Input.Changed)
    def _narrow(self) -> None:
        self.show_matches()

    @on(CursorList.Moved)
    def _describe(self) -> None:
        self._status.update(Content(plain(self.status())))

    @on(JumpInput.Stepped)
    def _step(self, message: JumpInput.Stepped) -> None:
        self.listing.move_by(message.rows)

    @on(JumpInput.Accepted)
    @on(CursorList.Clicked)
    def _accept(self) -> None:
        if self.listing.current:
            self.dismiss(self.listing.current)

    @on(JumpInput.Cancelled)
    def _cancel(self) -> None:
        self.dismiss()
