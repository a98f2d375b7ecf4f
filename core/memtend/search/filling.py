"""Putting changed files into the cache."""

import json
from collections.abc import Iterable

from memtend.base.database import Database
from memtend.base.text import decode
from memtend.folder.entry import Entry, FileState
from memtend.folder.layout import live_path, stem_of
from memtend.folder.parse import parse_entry
from memtend.search import placement
from memtend.search.graph import store_links
from memtend.search.names import key_of
from memtend.search.schema import stored_path, stored_text
from memtend.search.words import hidden_words


def fill(database: Database, states: Iterable[FileState], mark: str) -> None:
    # Losing the last update to a power cut does no harm: the mark is lost with it.
    database.run("PRAGMA synchronous = NORMAL")
    with database.transaction():
        update = _Update(database)
        for state in states:
            update.take(state)
        update.finish()
        database.run("UPDATE state SET mark = ?", mark)


def empty(database: Database) -> None:
    with database.transaction():
        database.run("INSERT INTO words (words) VALUES ('delete-all')")
        for table in ("files", "texts", "links", "mentions", "index_keys"):
            database.run(f"DELETE FROM {table}")
        placement.measure_main_index(database)
        database.run("UPDATE state SET mark = ''")


class _Update:
    """One transaction's worth of files, and what they leave to be done at the end."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # Files that are out of the full-text index until their hooks are known.
        self._unsearchable: set[int] = set()
        self._changed_indexes: set[int] = set()
        # The keys of files that came, went or changed their name.
        self._changed_keys: set[str] = set()
        # Files that may have another place in the indexes now.
        self._moved: set[int] = set()

    def take(self, state: FileState) -> None:
        known = self._database.rows(
            "SELECT id, name, stem_key, name_key FROM files WHERE path = ?", stored_path(state.path)
        )
        id, old_name, *old_keys = known[0] if known else (None, None)
        if id is not None:
            self._withdraw(id)
            self._database.run("DELETE FROM links WHERE source = ?", id)
        if state.data is None and not state.problem:
            if id is not None:
                self._remove(id)
                self._changed_keys.update(old_keys)
            return
        entry, body = parse_entry(state)
        keys = [key_of(stem_of(live_path(entry.path))), key_of(entry.name)]
        id = self._store(id, entry, keys)
        self._unsearchable.add(id)
        if stored_text(entry.name) != old_name:
            self._changed_keys.update(keys, old_keys)
        if entry.kind == "index":
            # Its header counts towards what the agent loads.
            text = stored_text(decode(state.data or b""))
            self._database.run("REPLACE INTO texts VALUES (?, '', '', ?)", id, text)
            self._changed_indexes.add(id)
        else:
            row = (id, hidden_words(body), stored_text(body))
            self._database.run("REPLACE INTO texts VALUES (?, ?, NULL, ?)", *row)
            store_links(self._database, id, body)

    def finish(self) -> None:
        database = self._database
        stale = self._changed_indexes | placement.indexes_using(database, self._changed_keys)
        for id in stale:
            self._withdraw(id)
            self._moved |= placement.read_index(database, id)
        if stale or self._changed_keys:
            self._moved |= placement.measure_main_index(database)
        for id, *place in placement.changed_places(database, self._moved):
            self._withdraw(id)
            database.run(
                "UPDATE files SET placement = ?, placed_by = ?, hook = ? WHERE id = ?", *place, id
            )
        database.run(
            "INSERT INTO words (rowid, title, hook, body, hidden_words) "
            "SELECT * FROM searchable WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id",
            json.dumps(list(self._unsearchable)),
        )

    def _withdraw(self, id: int) -> None:
        """FTS5 finds the words to remove in the row itself, so this comes before any change."""
        if id not in self._unsearchable:
            self._database.run("DELETE FROM words WHERE rowid = ?", id)
            self._unsearchable.add(id)

    def _remove(self, id: int) -> None:
        self._moved |= placement.forget_file(self._database, id)
        self._changed_indexes.discard(id)
        for table in ("files", "texts"):
            self._database.run(f"DELETE FROM {table} WHERE id = ?", id)

    def _store(self, id: int | None, entry: Entry, keys: list[str]) -> int:
        title = f"{live_path(entry.path)[:-3]} {entry.name} {entry.description}"
        values = entry._asdict() | {
            "path": stored_path(entry.path),
            "archived": entry.archived,
            "stem_key": keys[0],
            "name_key": keys[1],
            "title": "" if entry.kind == "index" else f"{title} {hidden_words(title)}",
        }
        del values["placement"]
        columns, marks = ", ".join(values), ", ".join("?" * len(values))
        row = [stored_text(value) if isinstance(value, str) else value for value in values.values()]
        if id is None:
            return self._database.run(f"INSERT INTO files ({columns}) VALUES ({marks})", *row)
        self._database.run(f"UPDATE files SET ({columns}) = ({marks}) WHERE id = ?", *row, id)
        return id
