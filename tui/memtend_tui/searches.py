"""All that the finder may ask of the stores and sessions. The slow calls belong in a job."""

import threading
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice, takewhile
from typing import TYPE_CHECKING, NamedTuple

from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry
from memtend.search.finder import Match, Names, Wanted, in_texts, in_whole_texts
from memtend.store.store import Store
from memtend.store.symlinks import text_at
from memtend_tui.snapshot import Contents, Page, read_page

if TYPE_CHECKING:
    from memtend.machine.places import Place

MOST_TEXTS = 100
_MOST_IN_A_STORE = 10
_MOST_SESSIONS = 20


class Elsewhere(NamedTuple):
    """An entry of another store."""

    place: "Place"
    match: Match

    @property
    def title(self) -> str:
        return f"{self.place.label}: {self.match.entry.path}"

    def read(self) -> Page:
        """Without its links, which would be followed in the open store."""
        from memtend.machine.places import open_place

        with open_place(self.place) as store:
            page = read_page(store, self.match.entry.path)
        return page._replace(path=self.title, links=(), backlinks=())


class Session(NamedTuple):
    """`passage` is what was said at that `moment`."""

    session: str
    moment: str
    title: str
    time: float
    passage: str

    def read(self) -> Page:
        about = Entry(self.title, self.title, kind="journal", modified=self.time)
        return Page(self.title, about, self.passage)


class InStore(NamedTuple):
    """What another store has, or the `problem` that kept it from being read."""

    place: "Place"
    matches: Sequence[Match] = ()
    problem: str = ""


class Searches:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._names = {False: Names(), True: Names()}
        self._learned: dict[bool, Contents] = {}
        self._learning = threading.Lock()
        # A query cannot be stopped, so typing would pile them up, each with megabytes of its own.
        self._querying = threading.Lock()

    def knows(self, contents: Contents, archived: bool) -> bool:
        return self._learned.get(archived) is contents

    def learn(self, contents: Contents, archived: bool) -> None:
        with self._learning:
            if not self.knows(contents, archived):
                self._names[archived].learn(_offered(contents, archived))
                self._learned[archived] = contents

    def named(self, contents: Contents, wanted: Wanted, unseen: frozenset[str]) -> Sequence[Entry]:
        """By name and description. Until `learn` has seen these contents, new ones are missing."""
        if not wanted.words:
            return wanted.narrow(contents.archived if wanted.archived else contents.entries, unseen)
        is_level = self.knows(contents, wanted.archived)
        found = self._names[wanted.archived].find(wanted.words)
        if not is_level:
            found = [now for entry in found if (now := contents.by_path.get(entry.path))]
        return wanted.narrow(found, unseen)

    def in_texts(
        self,
        contents: Contents,
        wanted: Wanted,
        unseen: frozenset[str],
        named: Sequence[Entry],
        stop: threading.Event,
    ) -> list[Match]:
        """The best of those that are not `named` already."""
        offered = wanted.narrow(_offered(contents, wanted.archived), unseen)
        among = {entry.path: entry for entry in offered}
        for entry in named:
            among.pop(entry.path, None)
        store = self._store
        text_of = partial(text_at, store.history)
        outside = (entry for entry in contents.instructions if entry.path in among)
        found = chain(
            in_texts(store.catalog, wanted.words, among, text_of),
            in_whole_texts(wanted.words, outside, text_of),
        )
        with self._querying:
            if stop.is_set():
                return []
            return [*islice(takewhile(lambda _: not stop.is_set(), found), MOST_TEXTS)]

    def in_other_stores(
        self, wanted: Wanted, places: "Sequence[Place] | None", stop: threading.Event
    ) -> Iterator[InStore]:
        """Those last active first. Given `places`, no others."""
        from memtend.machine.search import matches_in
        from memtend.machine.stores import by_activity, summaries

        for summary in by_activity(summaries(places)):
            place = summary.place
            if stop.is_set():
                return
            if place.root != self._store.root:
                try:
                    if found := matches_in(place, wanted, _MOST_IN_A_STORE):
                        yield InStore(place, found)
                except (MemtendError, OSError) as error:
                    yield InStore(place, problem=str(error))

    def in_sessions(self, wanted: Wanted) -> list[Session]:
        """None if there is a filter, as the filters are about entries."""
        from memtend.sessions.archive import Sessions

        if wanted.filters or not Sessions.exists():
            return []
        with Sessions.open() as sessions:
            hits = sessions.search(wanted.words, _MOST_SESSIONS)
        return [Session(hit.session, hit.uuid, hit.title, hit.time, hit.snippet) for hit in hits]


def _offered(contents: Contents, archived: bool) -> Sequence[Entry]:
    if archived:
        return contents.archived
    return [*contents.entries, *contents.documents, *contents.instructions]
