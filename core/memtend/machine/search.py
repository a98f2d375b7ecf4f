"""Jump and search over many stores, which are opened one at a time."""

from collections.abc import Iterable
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from memtend.base.database import Database
from memtend.folder.entry import Entry
from memtend.folder.layout import kind_of
from memtend.machine.places import OnFailure, Place, open_place, read_each
from memtend.search.finder import Match, Wanted, in_texts
from memtend.search.fulltext import weighted
from memtend.search.hits import Filter, Hit, hit
from memtend.search.jump import JumpIndex
from memtend.search.schema import BM25, WORDS, stored_path
from memtend.store.store import Store
from memtend.store.symlinks import text_at
from memtend.text.words import Query, word_queries

_EVERYTHING = Filter()


class Found(NamedTuple):
    place: Place
    hit: Hit


class Jump:
    """Fuzzy search by name: slow to build, then quick enough for every keystroke.

    It keeps no store open.
    """

    def __init__(
        self,
        places: Iterable[Place],
        where: Filter = _EVERYTHING,
        on_failure: OnFailure | None = None,
    ) -> None:
        def read(place: Place, store: Store) -> list[Entry]:
            entries = filter(where.matches, store.entries(where.archived))
            return [entry for entry in entries if place.owns(entry.path)]

        found = dict(read_each(places, read, on_failure))
        # By identity, since a copy of an entry in another store can equal it.
        self._owners = {id(entry): place for place, entries in found.items() for entry in entries}
        self._index = JumpIndex(chain.from_iterable(found.values()))

    def find(self, text: str, limit: int | None = None) -> list[Found]:
        return [
            Found(self._owners[id(entry)], hit(entry, 1 / rank, ""))
            for rank, entry in enumerate(self._index.find(text, limit), 1)
        ]


def search(
    places: Iterable[Place],
    text: str,
    limit: int = 10,
    where: Filter = _EVERYTHING,
    on_failure: OnFailure | None = None,
) -> list[Found]:
    """Scores from different stores do not compare, so the best of each are ranked again as one."""
    found: list[Found] = []
    with Database(Path(":memory:")) as pool:
        pool.run(f"CREATE VIRTUAL TABLE words USING fts5 ({WORDS})")

        def read(place: Place, store: Store) -> list[tuple[Hit, tuple[str, ...]]]:
            hits = _own_hits(place, store, text, limit, where)
            return [(each, _searched_text(store, each.path)) for each in hits]

        for place, hits in read_each(places, read, on_failure):
            for each, columns in hits:
                pool.run("INSERT INTO words VALUES (?, ?, ?, ?, ?)", *columns)
                found.append(Found(place, each))
        if not found:
            return []
        finds = partial(pool.rows, "SELECT 1 FROM words WHERE words MATCH ? LIMIT 1")
        query = " OR ".join(word_queries(Query(text).search_terms, finds).values())
        scores = dict(pool.rows(f"SELECT rowid, -{BM25} FROM words WHERE words MATCH ?", query))
    rescored = [
        Found(place, each._replace(score=weighted(scores.get(row, 0.0), kind_of(each.path))))
        for row, (place, each) in enumerate(found, 1)
    ]
    return sorted(rescored, key=lambda each: -each.hit.score)[:limit]


def matches_in(place: Place, wanted: Wanted, limit: int) -> list[Match]:
    """The finder's best in a store that is not open.

    It guesses at no spelling: among hundreds of stores, some name would always be close.
    """
    with open_place(place) as store:
        entries = wanted.narrow(store.entries(wanted.archived), store.history.unseen_paths())
        among = {entry.path: entry for entry in entries if place.owns(entry.path)}
        found = in_texts(store.catalog, wanted.words, among, partial(text_at, store.history))
        described = (Match(entry, quote=entry.description) for entry in among.values())
        return [*islice(found if wanted.words else described, limit)]


def _own_hits(place: Place, store: Store, text: str, limit: int, where: Filter) -> list[Hit]:
    """The best hits outside nested stores, asking for more until there are enough."""
    asked = limit
    while True:
        hits = store.search(text, asked, where)
        own = [each for each in hits if place.owns(each.path)]
        if len(own) >= limit or len(hits) < asked:
            return own[:limit]
        asked *= 4


def _searched_text(store: Store, path: str) -> tuple[str, ...]:
    rows = store.catalog.rows(
        "SELECT title, hook, body, hidden_words, cues FROM searchable "
        "WHERE id = (SELECT id FROM files WHERE path = ?)",
        stored_path(path),
    )
    return tuple(rows[0]) if rows else ("",) * 5
