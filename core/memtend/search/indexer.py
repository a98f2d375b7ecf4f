"""Putting changed files into the cache."""

import json
from collections.abc import Iterable
from contextlib import closing
from functools import cache

from memtend.base.database import Database
from memtend.base.workers import spread
from memtend.folder.entry import FileState
from memtend.folder.layout import is_archived, kind_of
from memtend.search.placement import Placed, Placer
from memtend.search.rows import KEYS, PARTS, Rows, rows_of, size_of
from memtend.search.schema import stored_path
from memtend.text.words import hidden_words

_VECTORS = ("vectors", "sketches", "sketch_signs")


def fill(database: Database, states: Iterable[FileState], mark: str) -> None:
    # Losing the last update to a power cut does no harm: the mark is lost with it.
    database.set_durable(False)
    with database.transaction(), closing(spread(rows_of, states, size_of)) as parsed:
        database.run("UPDATE state SET updates = updates + 1")
        update = _Update(database)
        for rows in parsed:
            update.take(rows)
        update.finish()
        database.run("UPDATE state SET mark = ?", mark)


def empty(database: Database, owner: str) -> None:
    with database.transaction():
        database.run("INSERT INTO words (words) VALUES ('delete-all')")
        for table in ("files", *PARTS, *_VECTORS, "pieces", "mentions"):
            database.run(f"DELETE FROM {table}")
        Placer(database).measure_main_index()
        database.run("UPDATE state SET mark = '', arrangement = random(), owner = ?", owner)


class _Update:
    """One transaction's worth of files, and what they leave to be done at the end."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # Files that are out of the full-text index until their hooks are known.
        self._unsearchable: set[int] = set()
        self._changed_indexes: set[bytes] = set()
        # The keys of files that came, went or changed their name.
        self._changed_keys: set[str] = set()

    def take(self, rows: Rows) -> None:
        database, path = self._database, stored_path(rows.path)
        select = "SELECT id, name, stem_key, name_key, tail_key FROM files WHERE path = ?"
        [(id, old_name, *old_keys)] = database.rows(select, path) or [(None, None)]
        # The archive's index holds lines as they were, which would lead to the wrong files.
        if kind_of(rows.path) == "index" and not is_archived(rows.path):
            self._changed_indexes.add(path)
        if id is not None:
            self._withdraw(id)
            for table in _VECTORS:
                database.run(f"DELETE FROM {table} WHERE id = ?", id)
            for table, (owner, *_) in PARTS.items():
                database.run(f"DELETE FROM {table} WHERE {owner} = ?", id)
        if not rows.file:
            database.run("DELETE FROM files WHERE id = ?", id)
            self._changed_keys.update(old_keys)
            return
        id = self._store(id, rows.file)
        self._unsearchable.add(id)
        if rows.file["name"] != old_name:
            self._changed_keys.update((str(rows.file[key]) for key in KEYS), old_keys)
        for table, part in rows.parts.items():
            if part:
                insert = f"INSERT OR IGNORE INTO {table} {_with_marks(PARTS[table], 'VALUES')}"
                database.run_many(insert, [(id, *row) for row in part])

    def finish(self) -> None:
        if self._changed_indexes or self._changed_keys:
            self._database.run("UPDATE state SET arrangement = random()")
        placer = Placer(self._database)
        for index in self._changed_indexes | placer.expire(self._changed_keys):
            self._set_prose(index, placer.read(index))
        if self._changed_indexes:
            placer.measure_main_index()
        for placed in placer.new_places():
            self._place(placed)
        self._database.run(
            "INSERT INTO words (rowid, title, hook, body, hidden_words, cues) "
            "SELECT * FROM searchable WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id",
            json.dumps(list(self._unsearchable)),
        )

    def _set_prose(self, index: bytes, prose: str) -> None:
        select = "SELECT id FROM files JOIN texts USING (id) WHERE path = ? AND prose != ?"
        if id := self._database.value(select, index, prose):
            self._withdraw(id)
            update = "UPDATE texts SET prose = ?, hidden_words = ? WHERE id = ?"
            self._database.run(update, prose, hidden_words(prose), id)

    def _place(self, placed: Placed) -> None:
        id, hook = placed.file, placed.hook
        select = "SELECT hook != ? FROM files WHERE id = ?"
        if id not in self._unsearchable and self._database.value(select, hook, id):
            self._withdraw(id)
        self._database.run(
            "UPDATE files SET (placement, placed_by, hook, label, section, stamp) "
            "= (?2, ?3, ?4, ?5, ?6, random()) WHERE id = ?1",
            *placed,
        )

    def _withdraw(self, id: int) -> None:
        """FTS5 finds the words to remove in the row itself, so this comes before any change."""
        if id not in self._unsearchable:
            self._database.run("DELETE FROM words WHERE rowid = ?", id)
            self._unsearchable.add(id)

    def _store(self, id: int | None, row: dict[str, object]) -> int:
        if id is None:
            insert = f"INSERT INTO files {_with_marks(tuple(row), 'VALUES')}"
            return self._database.run(insert, *row.values())
        update = (
            f"UPDATE files SET {_with_marks(tuple(row), '=')}, stamp = random(), "
            "edited = (SELECT updates FROM state) WHERE id = ?"
        )
        self._database.run(update, *row.values(), id)
        return id


@cache
def _with_marks(columns: tuple[str, ...], between: str) -> str:
    """Such as `("a", "b") VALUES (?, ?)`."""
    names, marks = ", ".join(f'"{column}"' for column in columns), ", ".join("?" * len(columns))
    return f"({names}) {between} ({marks})"
