"""Choose a store by typing a few letters of its name."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Static

from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate
from memtend.folder.entry import Entry
from memtend.machine.search import Found
from memtend.machine.stores import Summary
from memtend.search.jump import JumpIndex
from memtend_tui.background import in_background
from memtend_tui.keymap import key_for
from memtend_tui.screens.dialogs import Dialog
from memtend_tui.showing import plain, show_error
from memtend_tui.stores.known import known_stores
from memtend_tui.stores.rows import Row, StoreList, headings
from memtend_tui.widgets.cursor_list import CursorList
from memtend_tui.widgets.jump_input import JumpInput

_WHICH = "a few letters of its name"


class Headings(Widget):
    def render(self) -> Content:
        return headings(self.size.width - 1)


class StorePicker(Dialog[Summary | Found | None]):
    """`verb` says what choosing does."""

    NONE_OFFERED = "There is no other store."

    def __init__(self, here: Path, title: str, verb: str, placeholder: str = _WHICH) -> None:
        super().__init__()
        self.here = here
        self.stores: list[Summary] = []
        self.typed = JumpInput(placeholder)
        self.listing = StoreList(here)
        self.frame = self.box(title, "")
        self._verb = verb
        self._headings = Headings()
        self._status = Static(id="status")
        self._names = JumpIndex([])
        self._posing_as: dict[int, Summary] = {}

    def compose(self) -> ComposeResult:
        with self.frame:
            yield from (self.typed, self._headings, self.listing, self._status)

    async def on_mount(self) -> None:
        self.frame.border_subtitle = Content(self.hints())
        # Awaited here, so that keys typed ahead meet a full list.
        try:
            self.stores = self.offered(await in_background(partial(known_stores, self.app)))
        except MemtendError as error:
            show_error(self, error)
        # The jump matches entries, so each store poses as one.
        posing = [Entry(f"{each.place.label}.md", "") for each in self.stores]
        self._names = JumpIndex(posing)
        self._posing_as = {id(entry): each for entry, each in zip(posing, self.stores, strict=True)}
        self.show_matches()

    @property
    def query_text(self) -> str:
        return self.typed.value.strip()

    def hints(self, *more: str) -> str:
        accept, cancel = (key_for(self.app, id) for id in ("accept_jump", "cancel_jump"))
        return " · ".join((f"{accept} {self._verb}", *more, f"{cancel} cancel"))

    def offered(self, stores: list[Summary]) -> list[Summary]:
        return stores

    def rows(self) -> Sequence[Row]:
        return [self._posing_as[id(entry)] for entry in self._names.find(self.query_text)]

    def status(self) -> str:
        row = self.listing.current
        if row is None:
            return "Nothing matches." if self.stores else self.NONE_OFFERED
        if isinstance(row, Found):
            return f"{row.place.label}: {row.hit.path}"
        return row.problem or abbreviate(row.place.root)

    def show_matches(self) -> None:
        self.show(position=0)

    def show(self, position: int) -> None:
        self.listing.lit = self.query_text
        self.listing.fill(rows := self.rows())
        self.listing.move_to(position)
        self._headings.visible = bool(rows) and isinstance(rows[0], Summary)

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
        self.choose()

    def choose(self) -> None:
        if self.listing.current:
            self.dismiss(self.listing.current)

    @on(JumpInput.Cancelled)
    def _cancel(self) -> None:
        self.dismiss()
