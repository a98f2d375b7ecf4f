"""The finder's line, at the top of the Index. Names answer at once, and the rest streams in."""

import asyncio
import threading
from collections.abc import Sequence
from dataclasses import dataclass

from textual import on
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.message import Message
from textual.widgets import Input, Static

from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry
from memtend.search.finder import Match, Wanted, from_first_word, parse, reason_for
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import DEBOUNCE_SECONDS, job, run
from memtend_tui.messages import confined_to
from memtend_tui.panes.index_view import Divider, Quote, Row
from memtend_tui.searches import MOST_TEXTS, Elsewhere, Searches
from memtend_tui.snapshot import Snapshot
from memtend_tui.widgets.lists import JumpInput

# Every store has to be opened, so that waits for a pause in the typing.
_PAUSE_SECONDS = 0.25
# A burst of writes is learned once.
_LULL_SECONDS = 0.3
# Past these, one types another letter rather than scroll.
_MOST_NAMES = 100


class Finder(HorizontalGroup):
    BINDINGS = bindings_for("finder")

    @dataclass
    class Found(Message):
        """There are other `rows`: for a new query, or else further ones for the same."""

        is_new: bool

    def __init__(self, snapshot: Snapshot, searches: Searches) -> None:
        super().__init__()
        self.input = JumpInput("words, type:, is:")
        self._count = Static(id="count")
        self.wanted = Wanted()
        self.mistake = ""
        self.is_wide = self.is_looking = False
        self._snapshot = snapshot
        self.searches = searches
        self._types: set[str] = set()
        self._named: Sequence[Entry] = ()
        self._by_name: Sequence[Row] = ()
        self.in_texts: dict[str, Match] = {}
        self._in_stores: list[Row] = []
        self._in_sessions: list[Row] = []
        # Those of the last query stay until they are replaced, or the list would blink.
        self._are_texts_stale = False
        self._superseded = threading.Event()
        self._knew_names = False
        self._advanced = asyncio.Event()

    def compose(self) -> ComposeResult:
        yield Static("/")
        yield self.input
        yield self._count

    def on_unmount(self) -> None:
        self._superseded.set()

    @property
    def is_asking(self) -> bool:
        """Whether its rows take the place of the list's own."""
        return bool(self.wanted.words or self.wanted.filters or self.mistake)

    @property
    def has_several(self) -> bool:
        """Whether the names alone offer a choice."""
        return len(self._named) > 1

    @property
    def rows(self) -> Sequence[Row]:
        rows: list[Row] = [*self._by_name]
        for match in self.in_texts.values():
            rows += match.entry, Quote(match.quote)
        return rows + self._in_stores + self._in_sessions

    def show(self, snapshot: Snapshot, types: set[str]) -> None:
        before, self._snapshot, self._types = self._snapshot, snapshot, types
        if snapshot.contents is not before.contents and self.display:
            self._ask(is_new=False)

    @job(replaces=True, delay=_LULL_SECONDS)
    async def prepare(self) -> None:
        """Learn the names while nobody waits for them."""
        await run(self.searches.learn, self._snapshot.contents, False)

    def open(self, text: str) -> None:
        self.display = True
        self.input.value = text
        self.input.cursor_position = len(text)
        self.screen.set_focus(self.input)

    def close(self) -> None:
        self.display = self.is_wide = False
        self.input.clear()
        self._count.update(layout=False)
        self._start_over(Wanted())

    async def answered(self) -> None:
        """Wait, if need be, until the first row is the one that a patient user would have seen."""
        while self.is_looking:
            is_level = self.searches.knows(self._snapshot.contents, self.wanted.archived)
            if is_level and (self._named or (not self._are_texts_stale and self.rows)):
                return
            self._advanced.clear()
            await self._advanced.wait()

    async def searched_here(self) -> None:
        while self.is_looking and self._are_texts_stale:
            self._advanced.clear()
            await self._advanced.wait()

    def action_search_texts(self) -> None:
        self.is_wide = not self.is_wide
        self._ask(is_new=True)

    @on(Input.Changed)
    def _retyped(self) -> None:
        if self.display:
            self._ask(is_new=True)

    def _ask(self, *, is_new: bool) -> None:
        try:
            wanted, mistake = parse(self.input.value, None if self.is_wide else self._types), ""
        except MemtendError as error:
            wanted, mistake = Wanted(), str(error)
        self._start_over(wanted, mistake, keeps_others=not is_new)
        if wanted.words or wanted.filters:
            self._find_names()
            self.is_looking = bool(wanted.words) or self.is_wide
        if self.is_looking:
            self._look(wanted, self._superseded)
        self._advance(is_new=is_new)

    def _start_over(self, wanted: Wanted, mistake: str = "", *, keeps_others: bool = False) -> None:
        self._superseded.set()
        self._superseded = threading.Event()
        self.wanted, self.mistake, self.is_looking = wanted, mistake, False
        self._named = self._by_name = ()
        self._are_texts_stale = True
        if not wanted.words:
            self.in_texts = {}
        if not keeps_others:
            self._in_stores, self._in_sessions = [], []
        self._advanced.set()

    def _find_names(self) -> None:
        contents, unseen = self._snapshot.contents, self._snapshot.overview.unseen
        self._knew_names = self.searches.knows(contents, self.wanted.archived)
        self._named = self.searches.named(contents, self.wanted, unseen)
        self._by_name = self._named
        if words := self.wanted.words:
            self._named = self._named[:_MOST_NAMES]
            rows: list[Row] = []
            for entry in self._named:
                self.in_texts.pop(entry.path, None)
                reason = reason_for(entry, words)
                rows += [entry, Quote(reason)] if reason else [entry]
            self._by_name = rows

    @job(replaces=True, delay=DEBOUNCE_SECONDS)
    async def _look(self, wanted: Wanted, stop: threading.Event) -> None:
        try:
            await self._look_here(wanted, stop)
            if self.is_wide and not stop.is_set():
                self._advance()
                await asyncio.sleep(_PAUSE_SECONDS)
                await self._look_elsewhere(wanted, stop)
        finally:
            if not stop.is_set():
                self.is_looking = False
                self._advance()

    async def _look_here(self, wanted: Wanted, stop: threading.Event) -> None:
        searches, contents = self.searches, self._snapshot.contents
        if not searches.knows(contents, wanted.archived):
            await run(searches.learn, contents, wanted.archived)
            if stop.is_set():
                return
        # Another job may have learned them since the key was pressed.
        if not self._knew_names:
            self._find_names()
        unseen = self._snapshot.overview.unseen
        found = []
        if len(self._named) < _MOST_NAMES:
            found = await run(searches.in_texts, contents, wanted, unseen, self._named, stop)
        if not stop.is_set():
            self.in_texts = {match.entry.path: match for match in found}
            self._are_texts_stale = False

    async def _look_elsewhere(self, wanted: Wanted, stop: threading.Event) -> None:
        stores = self.searches.in_other_stores(wanted, confined_to(self.app), stop)
        rows: list[Row] = []
        while (found := await run(next, stores, None)) and not stop.is_set():
            label = f"{found.place.label}: {found.problem}" if found.problem else found.place.label
            rows.append(Divider(label, warns=bool(found.problem)))
            for match in found.matches:
                rows += Elsewhere(found.place, match), Quote(match.quote)
            if len(rows) > len(self._in_stores):
                self._in_stores = [*rows]
                self._advance()
        hits = [] if stop.is_set() else await run(self.searches.in_sessions, wanted)
        if not stop.is_set():
            self._in_stores = rows
            self._in_sessions = [Divider("past sessions")] if hits else []
            for hit in hits:
                self._in_sessions += hit, Quote(from_first_word(hit.passage, wanted.words))

    def _advance(self, *, is_new: bool = False) -> None:
        self._count.update(self._counted(), layout=False)
        self.post_message(self.Found(is_new))
        self._advanced.set()

    def _counted(self) -> str:
        if not (self.wanted.words or self.wanted.filters):
            return ""
        beyond = sum(isinstance(row, Quote) for row in self._in_stores + self._in_sessions)
        count = len(self._named) + len(self.in_texts) + beyond
        is_capped = len(self._named) == _MOST_NAMES or len(self.in_texts) == MOST_TEXTS
        more = "…" if self.is_looking else "+" * (is_capped and bool(self.wanted.words))
        return f"{count:,}{more}"
