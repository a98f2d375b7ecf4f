"""The switcher: every store, and every entry in them."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from textual.app import App
from textual.content import Content

from memtend.machine.places import OnFailure, Place
from memtend.machine.search import Found, Jump, search
from memtend.machine.stores import Summary
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import job, run
from memtend_tui.keymap import key_for
from memtend_tui.panes.index_view import Divider
from memtend_tui.screens.store_picker import Row, StorePicker

_MOST_ENTRIES = 100
_MOST_TEXTS = 20
_FIRST_WAVE = 15
# A search opens every store, so it waits for a pause in the typing.
_PAUSE_SECONDS = 0.3


class KeptJump:
    def __init__(self) -> None:
        self.jump = Jump([])
        self._stamps: dict[Place, int] = {}
        self._updating = threading.Lock()

    @property
    def is_empty(self) -> bool:
        return not self._stamps

    def update(
        self, stores: Sequence[Summary], stop: threading.Event, on_failure: OnFailure
    ) -> None:
        """Read the stores whose files have changed. After `stop`, no more are opened."""
        stamps = {each.place: each.stamp for each in stores}
        with self._updating:
            unchanged = {place for place, _ in stamps.items() & self._stamps.items()}
            places = (place for place in stamps if place in unchanged or not stop.is_set())
            read = self.jump.update(places, unchanged, on_failure)
            self._stamps = {place: stamps[place] for place in read}


_KEPT: WeakKeyDictionary[App[Any], KeptJump] = WeakKeyDictionary()


def kept_jump(app: App[Any]) -> KeptJump:
    return _KEPT.setdefault(app, KeptJump())


class Switcher(StorePicker):
    BINDINGS = bindings_for("switcher")

    def __init__(self, here: Path, *, leaving: bool) -> None:
        """One who is `leaving` does not want to go where they are."""
        super().__init__(here, "Stores", "open", "a store, or an entry in any of them")
        self._leaving = leaving
        self._full_text = False
        self._kept = kept_jump(self.app)
        self._is_reading = False
        self._is_chosen_early = False
        self._texts: list[Found] = []
        self._has_all_entries = self._has_all_texts = False
        self._gone = threading.Event()
        self._superseded = threading.Event()
        self._failed: set[str] = set()

    def on_unmount(self) -> None:
        self._gone.set()
        self._superseded.set()

    def action_search_texts(self) -> None:
        self._full_text = not self._full_text
        self.frame.border_title = "Full text of every store" if self._full_text else "Stores"
        self.frame.border_subtitle = Content(self.hints())
        self.show_matches()

    def hints(self, *more: str) -> str:
        other = "names" if self._full_text else "full text"
        return super().hints(f"{key_for(self.app, 'search_texts')} {other}")

    def show_matches(self) -> None:
        self._superseded.set()
        self._texts = []
        self._has_all_texts = self._is_chosen_early = False
        if self.query_text and self._full_text:
            self._superseded = threading.Event()
            self._search(self.query_text, self._superseded)
        elif self.query_text and self.stores and not self._is_reading:
            self._is_reading = True
            self._read_entries()
        is_here = not self.query_text and self.stores and self.stores[0].place.root == self.here
        self.show(position=1 if is_here and self._leaving else 0)

    def rows(self) -> Sequence[Row]:
        if self._full_text and self.query_text:
            return self._texts
        found = self._kept.jump.find(self.query_text, _MOST_ENTRIES) if self.query_text else []
        entries: list[Row] = [Divider("entries"), *found] if found else []
        return [*super().rows(), *entries]

    def status(self) -> str:
        if self._is_waiting:
            return "Searching every store…" if self._full_text else "Reading every store…"
        if self._failed and not self.listing.current:
            return f"Nothing matches. Could not read {', '.join(sorted(self._failed))}."
        return super().status()

    def choose(self) -> None:
        """Before there is anything to choose, it means the best of what will come."""
        self._is_chosen_early = self._is_waiting and not self.listing.current
        super().choose()

    @property
    def _is_waiting(self) -> bool:
        is_done = self._has_all_texts if self._full_text else self._has_all_entries
        return bool(self.query_text) and not is_done

    @job()
    async def _read_entries(self) -> None:
        for stores in self._waves() if self._kept.is_empty else [self.stores]:
            await run(self._kept.update, stores, self._gone, self._note_failure)
            self._has_all_entries = len(stores) == len(self.stores)
            self._show_found()

    @job(replaces=True, delay=_PAUSE_SECONDS)
    async def _search(self, text: str, superseded: threading.Event) -> None:
        for stores in self._waves():
            places = _until(superseded, stores)
            found = await run(search, places, text, _MOST_TEXTS, on_failure=self._note_failure)
            if superseded.is_set():
                return
            self._texts, self._has_all_texts = found, len(stores) == len(self.stores)
            self._show_found()

    def _waves(self) -> list[list[Summary]]:
        """Reading hundreds of stores takes seconds, so those last active answer first."""
        recent = self.stores[:_FIRST_WAVE]
        return [recent, self.stores] if len(self.stores) > 2 * _FIRST_WAVE else [self.stores]

    def _show_found(self) -> None:
        """The cursor keeps to its row, or an enter on its way would open another."""
        chosen = _identity(self.listing.current)
        self.show(position=0)
        rows = enumerate(self.listing.rows)
        self.listing.move_to(next((at for at, row in rows if _identity(row) == chosen), 0))
        if self._is_chosen_early and not self._is_waiting:
            self.choose()

    def _note_failure(self, place: Place, cause: str) -> None:
        self._failed.add(place.label)


def _until(stop: threading.Event, stores: list[Summary]) -> Iterator[Place]:
    return (summary.place for summary in stores if not stop.is_set())


def _identity(row: Row | None) -> object:
    return (row.place.root, row.hit.path) if isinstance(row, Found) else row
