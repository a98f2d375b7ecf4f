"""The switcher: every store, and every entry in them."""

import asyncio
import threading
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from textual import work
from textual.content import Content

from memtend.stores.across import Found, Jump, search
from memtend.stores.places import Place
from memtend_tui.actions import bindings_for
from memtend_tui.keymap import key_for
from memtend_tui.panes.index_view import Divider
from memtend_tui.stores.picker import StorePicker
from memtend_tui.stores.rows import Row
from memtend_tui.sweep.checker import in_background

_MOST_ENTRIES = 100
_MOST_TEXTS = 30
# A search opens every store, so it waits for a pause in the typing.
_PAUSE_SECONDS = 0.3


class Switcher(StorePicker):
    BINDINGS = bindings_for("switcher")

    def __init__(self, here: Path, *, leaving: bool) -> None:
        """One who is `leaving` does not want to go where they are."""
        super().__init__(here, "Stores", "open", "a store, or an entry in any of them")
        self._leaving = leaving
        self._full_text = False
        self._jump: Jump | None = None
        self._is_reading = False
        self._is_chosen_early = False
        self._texts: list[Found] | None = None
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
        self._texts = None
        self._is_chosen_early = False
        if self.query_text and self._full_text:
            self._superseded = threading.Event()
            self._search(self.query_text, self._superseded)
        elif self.query_text and not self._is_reading:
            self._is_reading = True
            self._read_entries()
        is_here = not self.query_text and self.stores and self.stores[0].place.root == self.here
        self.show(position=1 if is_here and self._leaving else 0)

    def rows(self) -> Sequence[Row]:
        if self._full_text and self.query_text:
            return self._texts or []
        found = self._jump.find(self.query_text, _MOST_ENTRIES) if self._jump else []
        entries: list[Row] = [Divider("entries"), *found] if found and self.query_text else []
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
        return bool(self.query_text) and (self._texts if self._full_text else self._jump) is None

    def _show_found(self, position: int) -> None:
        self.show(position)
        if self._is_chosen_early:
            self.choose()

    @work
    async def _read_entries(self) -> None:
        read = partial(Jump, self._places_until(self._gone), on_failure=self._note_failure)
        self._jump = await in_background(read)
        self._show_found(self.listing.cursor)

    @work(exclusive=True, group="search")
    async def _search(self, text: str, superseded: threading.Event) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        places = self._places_until(superseded)
        found = await in_background(
            partial(search, places, text, _MOST_TEXTS, on_failure=self._note_failure)
        )
        if not superseded.is_set():
            self._texts = found
            self._show_found(position=0)

    def _places_until(self, stop: threading.Event) -> Iterator[Place]:
        return (summary.place for summary in self.stores if not stop.is_set())

    def _note_failure(self, place: Place, cause: str) -> None:
        self._failed.add(place.label)
