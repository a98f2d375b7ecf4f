"""What a store holds, parsed once and kept in a cache that can be thrown away.

Hooks read it, so whatever parses files or links is imported only when it is needed.
"""

import json
import operator
import threading
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import compress, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from memtend.base.database import Database
from memtend.base.errors import DamagedDatabaseError
from memtend.folder.entry import Entry, FileState
from memtend.folder.owners import CLAUDE, OWNERS, Owner
from memtend.search import names
from memtend.search.schema import (
    BM25,
    ENTRY_COLUMNS,
    entry_of,
    new_cache,
    open_cache,
    path_of,
    stored_path,
)
from memtend.text.words import Query

if TYPE_CHECKING:
    from memtend.folder.index import Mention
    from memtend.folder.link_syntax import Link
    from memtend.folder.links import Resolver

_ROWS_AT_ONCE = 2_000
_BODIES_AT_ONCE = 200
# Each is looked for from the start of the list, so with more it is quicker to start afresh.
_FEW_EDITS = 32
_IS_CUT = "placement = 'cut' AND kind = 'entry'"

T = TypeVar("T")


class Listing:
    """Keeps the entries that it has read, and reads only the rows that have changed since."""

    def __init__(self, archived: bool) -> None:
        self._archived = archived
        self._entries: list[Entry] = []
        self._stamps = array("q")
        self._ids = array("q")
        self._arrangement: int | None = None
        self._updates = 0
        self._reading = threading.Lock()

    def read(self, database: Database) -> list[Entry]:
        with self._reading:
            # Asked first, so that an update that comes during the reading is looked at next time.
            [(arrangement, updates)] = database.rows("SELECT arrangement, updates FROM state")
            if (arrangement, updates) != (self._arrangement, self._updates):
                if arrangement != self._arrangement or not self._take_edits(database):
                    self._arrange(database)
                self._arrangement, self._updates = arrangement, updates
            return list(self._entries)

    def _take_edits(self, database: Database) -> bool:
        """False if they are many, or the order has changed meanwhile."""
        # The plus keeps SQLite from going through every entry by the index of kinds.
        select = (
            "SELECT id FROM files WHERE edited > ? AND +kind = 'entry' AND archived = ? LIMIT ?"
        )
        ids = [id for (id,) in database.rows(select, self._updates, self._archived, _FEW_EDITS)]
        rows = _stamped(database, ids)
        arrangement = database.value("SELECT arrangement FROM state")
        if len(ids) == _FEW_EDITS or arrangement != self._arrangement:
            return False
        for id, stamp, entry in rows:
            at = self._ids.index(id)
            self._stamps[at], self._entries[at] = stamp, entry
        return True

    def _arrange(self, database: Database) -> None:
        known = dict(zip(self._stamps, self._entries, strict=True))
        condition = f"kind = 'entry' AND archived = {self._archived:d}"
        while True:
            order = database.rows(in_index_order("stamp, id", condition))
            new = [id for stamp, id in order if stamp not in known]
            for start in range(0, len(new), _ROWS_AT_ONCE):
                rows = _stamped(database, new[start : start + _ROWS_AT_ONCE])
                known.update((stamp, entry) for _, stamp, entry in rows)
            entries = [known[stamp] for stamp, _ in order if stamp in known]
            # Otherwise an update came between the queries.
            if len(entries) == len(order):
                self._entries = entries
                self._stamps = array("q", [stamp for stamp, _ in order])
                self._ids = array("q", [id for _, id in order])
                return


def edits_between(
    before: Sequence[Entry], after: Sequence[Entry]
) -> list[tuple[Entry, Entry]] | None:
    """(old, new) for two lists of a catalog's files, if only a few files differ, each in place.

    What was worked out from the first can then be mended, rather than worked out again.
    """
    if len(before) != len(after):
        return None
    differing = compress(range(len(after)), map(operator.is_not, before, after))
    edits = [(before[at], after[at]) for at in islice(differing, _FEW_EDITS)]
    is_in_place = all(old.path == new.path for old, new in edits)
    return edits if is_in_place and len(edits) < _FEW_EDITS else None


def in_index_order(columns: str, condition: str) -> str:
    """A query over `files`: loaded, cut, named in other indexes, then the rest by path."""
    return f"""
        SELECT {columns} FROM files
        LEFT JOIN (SELECT piece, file, line FROM mentions) ON piece = placed_by AND file = id
        LEFT JOIN (SELECT id AS piece, index_path, lines_before FROM pieces) USING (piece)
        WHERE {condition}
        ORDER BY instr('loaded cut secondary unindexed', placement),
            index_path, lines_before + line, path
    """


class IndexState(NamedTuple):
    """The main index, if there is one. `cut` holds the entries named only past the loaded part."""

    path: str | None
    lines: int
    units: int
    cut: list[str]

    @property
    def fraction(self) -> float:
        """How much of the agent's budget the index takes. Above 1, some of it is not loaded."""
        from memtend.folder.index import Extent

        return Extent(self.lines, self.units, loaded_end=0).fraction


class Catalog:
    """The cache at `path`. Usable from any thread.

    A cache that is damaged or of another format opens empty. Damage that shows only later
    empties it too, and calls `refill`. A call that then raises `DamagedDatabaseError` can be
    repeated.
    """

    def __init__(self, path: Path, refill: Callable[["Catalog"], None] | None = None) -> None:
        self.path = path
        self._refill = refill
        self._database = open_cache(path)
        self._listings = {archived: Listing(archived) for archived in (False, True)}
        self._resolver: tuple[str, Resolver] | None = None

    @property
    def mark(self) -> str:
        """What the last `update` was given; empty for an empty cache."""
        return str(self.rows("SELECT mark FROM state")[0][0])

    def update(self, states: Iterable[FileState], mark: str) -> None:
        """Take in changed files, all or none. One with no data and no problem is gone."""
        from memtend.search.indexer import fill

        with self.database() as database:
            fill(database, states, mark)

    @property
    def owner(self) -> Owner:
        """As the last `reset` was told."""
        return OWNERS[self.rows("SELECT owner FROM state")[0][0]]

    def reset(self, owner: Owner = CLAUDE) -> None:
        from memtend.search.indexer import empty

        with self.database() as database:
            empty(database, owner.name)

    def scrub(self) -> None:
        """Erase every trace of the files that are gone."""
        with self.database() as database:
            # A deleted word stays in the full-text index until that is built anew.
            database.run("INSERT INTO words (words) VALUES ('rebuild')")
            database.scrub()

    def close(self) -> None:
        self._database.close()

    def count(self) -> int:
        """How many entries there are outside the archive."""
        return int(self.rows("SELECT count(*) FROM files WHERE kind='entry' AND archived=0")[0][0])

    def entries(self, archived: bool = False) -> list[Entry]:
        """In the order of the index: loaded, cut, in other indexes, then the rest by path."""
        return self._read(self._listings[archived].read)

    def first_entries(self, count: int) -> list[Entry]:
        """The start of `entries`, in a fraction of its time."""

        def first(condition: str) -> list[Entry]:
            select = in_index_order(ENTRY_COLUMNS, f"kind = 'entry' AND archived = 0 {condition}")
            return [entry_of(row) for row in self.rows(f"{select} LIMIT ?", count)]

        # What the agent loads comes first, which often spares sorting the rest.
        loaded = first("AND placement = 'loaded'")
        return loaded if len(loaded) == count else first("")

    def documents(self) -> list[Entry]:
        """The indexes, the handoff and the journal."""
        kinds = "'index', 'handoff', 'journal'"
        return self._entries(f"WHERE kind IN ({kinds}) AND archived = 0 ORDER BY path")

    def withheld(self) -> list[Entry]:
        """The links whose targets are kept out of the cache until the person has seen them."""
        return self._entries("WHERE withheld")

    def entry(self, path: str) -> Entry | None:
        return next(iter(self._entries("WHERE path = ?", stored_path(path))), None)

    def entry_by_id(self, id: int) -> Entry | None:
        return next(iter(self._entries("WHERE id = ?", id)), None)

    def lookup(self, reference: str) -> list[Entry]:
        """The files that a path, a stem or a name most plainly refers to."""
        if entry := self.entry(reference):
            return [entry]
        condition = "WHERE stem_key = ?1 OR name_key = ?1 ORDER BY path"
        key = names.key_of(reference)
        return names.closest(reference, self._entries(condition, key))

    def body(self, path: str) -> str:
        """The text below the header; all of an index. Empty for an unknown path."""
        return self._text("body", path)

    def prose(self, path: str) -> str:
        """What is searched of the body: of an index, only the lines that link nowhere."""
        return self._text("coalesce(prose, body)", path)

    def bodies(self) -> Iterator[tuple[str, str]]:
        """(path, body) of every live entry, read a few at a time."""
        last = 0
        while rows := self.rows(
            "SELECT id, path, body FROM files JOIN texts USING (id) "
            "WHERE id > ? AND kind = 'entry' AND archived = 0 ORDER BY id LIMIT ?",
            *(last, _BODIES_AT_ONCE),
        ):
            yield from ((path_of(path), body) for _, path, body in rows)
            last = rows[-1][0]

    def matching(self, query: str, skip: int, count: int) -> list[tuple[float, Entry]]:
        """One page of the results of an FTS5 query, with scores, best first."""
        rows = self.rows(
            f"SELECT {ENTRY_COLUMNS}, score FROM files JOIN ("
            f"  SELECT rowid AS id, -{BM25} AS score FROM words WHERE words MATCH ?"
            "   ORDER BY score DESC, id LIMIT ? OFFSET ?"
            ") USING (id) ORDER BY score DESC, path",
            *(query, count, skip),
        )
        return [(row[-1], entry_of(row)) for row in rows]

    def paths_matching(self, query: str) -> list[str]:
        """All the results of an FTS5 query, best first."""
        rows = self.rows(
            f"SELECT path FROM files JOIN (SELECT rowid AS id, {BM25} AS score FROM words "
            "WHERE words MATCH ?) USING (id) ORDER BY score, path",
            query,
        )
        return [path_of(path) for (path,) in rows]

    def resolver(self) -> "Resolver":
        """Resolves links to the files outside the archive, as they are now."""
        from memtend.folder.links import Resolver

        mark, kept = self.mark, self._resolver
        if kept is None or kept[0] != mark:
            self._resolver = kept = (mark, Resolver(self._read(names.live_names)))
        return kept[1]

    def links(self, path: str) -> list[str]:
        """The files that this one links to, in the order it names them."""
        from memtend.search.graph import links_from

        return self._read(lambda database: links_from(database, path))

    def backlinks(self, path: str) -> list[str]:
        """The files that link here, other than indexes and archived entries."""
        from memtend.search.graph import links_to

        return self._read(lambda database: links_to(database, path))

    def written_links(self) -> "Iterator[tuple[str, Link]]":
        """Each distinct link in each file outside the archive, but for the indexes."""
        from memtend.folder.link_syntax import Link

        rows = self.rows("SELECT path, link FROM files JOIN links ON source=id WHERE NOT archived")
        return ((path_of(source), Link(*json.loads(link))) for source, link in rows)

    def indexes_naming(self, path: str) -> list[str]:
        """The indexes outside the archive that name this file, the main one first."""
        rows = self.rows(
            "SELECT DISTINCT index_path FROM mentions JOIN pieces ON id = piece, state "
            "WHERE file = (SELECT id FROM files WHERE path = ?) "
            "ORDER BY index_path IS NOT main_index, index_path",
            stored_path(path),
        )
        return [path_of(index) for (index,) in rows]

    def may_name_entity(self, query: Query) -> bool:
        """Whether any word of the query starts the name of an entity."""
        words = json.dumps([*query.name_words])
        among = "first_word IN (SELECT value FROM json_each(?))"
        return bool(self.rows(f"SELECT 1 FROM entity_names WHERE {among} LIMIT 1", words))

    def count_cut(self) -> int:
        return int(self.rows(f"SELECT count(*) FROM files WHERE {_IS_CUT}")[0][0])

    def index_state(self, with_cut: bool = True) -> IndexState:
        """The main index's size. Listing what is cut can be slow, so `with_cut` may skip it.

        Another tool's folder has no index that these limits apply to.
        """
        if self.owner.is_other:
            return IndexState(None, 0, 0, [])
        [(path, lines, units)] = self.rows("SELECT main_index, index_lines, index_units FROM state")
        cut = self.rows(in_index_order("path", _IS_CUT)) if with_cut else []
        return IndexState(path and path_of(path), lines, units, [path_of(row[0]) for row in cut])

    def has_list_of_files(self) -> bool:
        """Whether there is an index that entries can be missing from."""
        return bool(self.index_state(with_cut=False).path) and not self.is_index_all_prose()

    def is_index_all_prose(self) -> bool:
        """Whether the main index states facts and links to nothing, so is no list of files."""
        from memtend.folder.link_syntax import find_links

        index = self.index_state(with_cut=False).path
        if not index or self.rows("SELECT 1 FROM mentions LIMIT 1") or not self.prose(index):
            return False
        return all(link.kind == "mention" for link in find_links(self.body(index)))

    def hook_of(self, path: str) -> str | None:
        """What the file's own line in an index says of it, if it has one."""
        line = self.index_line(path)
        return line.hook if line and line.own else None

    def index_line(self, path: str) -> "Mention | None":
        """Where the file is named: in the main index, or else in another."""
        from memtend.folder.index import Mention

        for line, placement, section, hook, own, label in self.rows(
            "SELECT lines_before + line, placement, files.section, mentions.hook, own, files.label "
            "FROM files JOIN mentions ON piece = placed_by AND file = files.id "
            "JOIN pieces ON pieces.id = piece WHERE path = ?",
            stored_path(path),
        ):
            return Mention(path, line, placement == "loaded", section, hook, bool(own), label)
        return None

    def index_line_numbers(self) -> dict[str, int]:
        """The line of the main index that names each file."""
        rows = self.rows(
            "SELECT path, lines_before + line "
            "FROM files JOIN mentions ON piece = placed_by AND file = files.id "
            "JOIN pieces ON pieces.id = piece WHERE placement IN ('loaded', 'cut')"
        )
        return {path_of(path): line for path, line in rows}

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        """Run a query of the caller's own, again after a rebuild if the cache is damaged."""
        return self._read(lambda database: database.rows(sql, *parameters))

    @contextmanager
    def database(self) -> Iterator[Database]:
        """The database itself, for writes or several queries. Damage makes it start anew."""
        database = self._database
        try:
            yield database
        except DamagedDatabaseError as error:
            # The states that an update reads may come from another database.
            if error.path == database.path and database is self._database:
                database.close()
                self._start_again()
            raise

    def _read(self, query: Callable[[Database], T]) -> T:
        try:
            with self.database() as database:
                return query(database)
        except DamagedDatabaseError:
            if not self._refill:
                raise
            return query(self._database)

    def _start_again(self) -> None:
        self._database = new_cache(self.path)
        # Not while it is being refilled, or a failing disk would keep this going for ever.
        if refill := self._refill:
            self._refill = None
            try:
                refill(self)
            finally:
                self._refill = refill

    def _entries(self, clauses: str, *parameters: object) -> list[Entry]:
        rows = self.rows(f"SELECT {ENTRY_COLUMNS} FROM files {clauses}", *parameters)
        return [entry_of(row) for row in rows]

    def _text(self, column: str, path: str) -> str:
        select = f"SELECT {column} FROM files JOIN texts USING (id) WHERE path = ?"
        return "".join(text for (text,) in self.rows(select, stored_path(path)))


def _stamped(database: Database, ids: list[int]) -> list[tuple[int, int, Entry]]:
    """(id, stamp, entry) of each."""
    rows = database.rows(
        f"SELECT {ENTRY_COLUMNS}, id, stamp FROM files "
        "WHERE id IN (SELECT value FROM json_each(?))",
        json.dumps(ids),
    )
    # Types, kinds and placements repeat, and a copy for each entry would be a fifth of the list.
    same: dict[str, str] = {}
    return [
        (id, stamp, entry_of([same.setdefault(v, v) if isinstance(v, str) else v for v in row]))
        for *row, id, stamp in rows
    ]
