"""Putting changed files into the cache."""

import json
from collections.abc import Iterable

from memtend.base.characters import decode, encode
from memtend.base.database import Database
from memtend.folder.entry import Entry, FileState
from memtend.folder.layout import is_archived, kind_of, live_path, original_of
from memtend.folder.parser import parse_entry
from memtend.search.entities import remove_entity, store_entity
from memtend.search.entry_triggers import store_triggers
from memtend.search.graph import store_links
from memtend.search.names import keys_of
from memtend.search.placement import Placed, Placer
from memtend.search.schema import stored_path, stored_text
from memtend.text.diff import with_sides_named
from memtend.text.words import hidden_words

_VECTORS = ("vectors", "sketches", "sketch_signs")


def fill(database: Database, states: Iterable[FileState], mark: str) -> None:
    # Losing the last update to a power cut does no harm: the mark is lost with it.
    database.run("PRAGMA synchronous = NORMAL")
    with database.transaction():
        database.run("UPDATE state SET updates = updates + 1")
        update = _Update(database)
        for state in states:
            update.take(state)
        update.finish()
        database.run("UPDATE state SET mark = ?", mark)


def empty(database: Database, owner: str) -> None:
    with database.transaction():
        database.run("INSERT INTO words (words) VALUES ('delete-all')")
        tables = ("files", "texts", *_VECTORS, "links", "pieces", "mentions")
        for table in (*tables, "entities", "entity_names", "triggers"):
            database.run(f"DELETE FROM {table}")
        Placer(database).measure_main_index()
        database.run("UPDATE state SET mark = '', arrangement = random(), owner = ?", owner)


def _parsed(state: FileState) -> tuple[Entry, str]:
    """Whoever quotes the cache quotes a conflict as one, and never its markers."""
    entry, body = parse_entry(state)
    is_marked = False
    if state.data and b"<<<<<<<" in state.data:
        named = encode(with_sides_named(decode(state.data)))
        if is_marked := named != state.data:
            plain, body = parse_entry(state._replace(data=named))
            entry = plain._replace(problem=entry.problem)
    conflicted = is_marked or bool(original_of(state.path))
    return entry._replace(target=state.target, withheld=state.withheld, conflicted=conflicted), body


class _Update:
    """One transaction's worth of files, and what they leave to be done at the end."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # Files that are out of the full-text index until their hooks are known.
        self._unsearchable: set[int] = set()
        self._changed_indexes: set[bytes] = set()
        # The keys of files that came, went or changed their name.
        self._changed_keys: set[str] = set()

    def take(self, state: FileState) -> None:
        database, path = self._database, stored_path(state.path)
        select = "SELECT id, name, stem_key, name_key, tail_key FROM files WHERE path = ?"
        [(id, old_name, *old_keys)] = database.rows(select, path) or [(None, None)]
        # The archive's index holds lines as they were, which would lead to the wrong files.
        if kind_of(state.path) == "index" and not is_archived(state.path):
            self._changed_indexes.add(path)
        if id is not None:
            self._withdraw(id)
            database.run("DELETE FROM links WHERE source = ?", id)
            for table in _VECTORS:
                database.run(f"DELETE FROM {table} WHERE id = ?", id)
            database.run("DELETE FROM triggers WHERE file = ?", id)
            remove_entity(database, id)
        if state.data is None and not state.problem:
            database.run("DELETE FROM files WHERE id = ?", id)
            database.run("DELETE FROM texts WHERE id = ?", id)
            self._changed_keys.update(old_keys)
            return
        entry, body = _parsed(state)
        keys = keys_of(entry)
        id = self._store(id, entry, keys)
        self._unsearchable.add(id)
        if stored_text(entry.name) != old_name:
            self._changed_keys.update(keys, old_keys)
        if entry.kind == "index":
            # With its header, so that lines are numbered as in the file.
            text = (state.data or b"").decode(errors="replace").replace("\0", "")
            database.run("REPLACE INTO texts VALUES (?, '', '', ?)", id, text)
        else:
            database.run("REPLACE INTO texts VALUES (?, ?, NULL, ?)", id, hidden_words(body), body)
            store_links(database, id, body)
            store_triggers(database, id, entry, body)
            store_entity(database, id, entry, state.data or b"")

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

    def _store(self, id: int | None, entry: Entry, keys: tuple[str, str, str]) -> int:
        title = f"{live_path(entry.path).rpartition('.')[0]} {entry.name} {entry.description}"
        cues = "\n".join(entry.when)
        values = entry._asdict() | {
            "path": stored_path(entry.path),
            "archived": entry.archived,
            "when": cues,
            "cues": cues and f"{cues} {hidden_words(cues)}",
            "commands": "\n".join(entry.commands),
            "files": "\n".join(entry.files),
            "stem_key": keys[0],
            "name_key": keys[1],
            "tail_key": keys[2],
            "title": "" if entry.kind == "index" else f"{title} {hidden_words(title)}",
        }
        del values["placement"], values["label"], values["section"]
        columns, marks = ", ".join(f'"{key}"' for key in values), ", ".join("?" * len(values))
        row = [stored_text(value) if isinstance(value, str) else value for value in values.values()]
        if id is None:
            return self._database.run(f"INSERT INTO files ({columns}) VALUES ({marks})", *row)
        update = (
            f"UPDATE files SET ({columns}, stamp) = ({marks}, random()), "
            "edited = (SELECT updates FROM state) WHERE id = ?"
        )
        self._database.run(update, *row, id)
        return id
