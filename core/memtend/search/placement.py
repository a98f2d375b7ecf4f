"""Which index names each file, and whether the agent reads that far."""

import json
from collections.abc import Iterable, Iterator

from memtend.base.database import Database
from memtend.folder.entry import Placement
from memtend.folder.index import Mention, measure, mentions
from memtend.folder.layout import is_archived, main_index
from memtend.folder.links import Link, Resolver
from memtend.search.graph import key_of_link
from memtend.search.names import live_names
from memtend.search.schema import path_of, stored_path, stored_text
from memtend.search.words import hidden_words


class _NotingResolver(Resolver):
    """Notes the keys that an index asks for, so that it is read again only when one changes."""

    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        super().__init__(entries)
        self.keys: set[str] = set()

    def resolve(self, link: Link, source_path: str) -> str | None:
        self.keys.add(key_of_link(link))
        return super().resolve(link, source_path)


def indexes_using(database: Database, keys: set[str]) -> set[int]:
    """The indexes whose links may lead elsewhere, now that files with these keys have changed."""
    rows = database.rows("SELECT source, keys FROM index_keys") if keys else []
    return {source for source, asked in rows if not keys.isdisjoint(asked.split(" "))}


def read_index(database: Database, id: int) -> set[int]:
    """Store what an index names. Returns the files for which that has changed."""
    [(stored, text)] = database.rows(
        "SELECT path, body FROM files JOIN texts USING (id) WHERE id = ?", id
    )
    path = path_of(stored)
    if is_archived(path):
        return set()
    resolver = _NotingResolver(live_names(database))
    found = mentions(text, path, resolver)
    database.run("REPLACE INTO index_keys VALUES (?, ?)", id, " ".join(resolver.keys))
    prose = _prose(text, found)
    database.run(
        "UPDATE texts SET prose = ?, hidden_words = ? WHERE id = ?", prose, hidden_words(prose), id
    )
    ids = {path_of(path): file for path, file in database.rows("SELECT path, id FROM files")}
    new = {ids[mention.path]: mention[1:] for mention in reversed(found) if mention.path != path}
    select = "SELECT file, line, loaded, section, hook FROM mentions WHERE source = ?"
    old = {row[0]: row[1:] for row in database.rows(select, id)}
    gone = old.keys() - new.keys()
    changed = {file for file, mention in new.items() if old.get(file) != mention}
    database.run_many(
        "DELETE FROM mentions WHERE source = ? AND file = ?", ((id, file) for file in gone)
    )
    database.run_many(
        "REPLACE INTO mentions VALUES (?, ?, ?, ?, ?, ?)",
        ((id, file, *new[file]) for file in changed),
    )
    return gone | {file for file in changed if old.get(file, ())[1:] != new[file][1:]}


def forget_file(database: Database, id: int) -> set[int]:
    """Drop what names a file and what it names. Returns the files that it named."""
    named = _named_by(database, "?", id)
    database.run("DELETE FROM mentions WHERE source = ?1 OR file = ?1", id)
    database.run("DELETE FROM index_keys WHERE source = ?", id)
    return named


def measure_main_index(database: Database) -> set[int]:
    """Store which index is the main one, and its size. Returns the files that a switch moves."""
    indexes = database.rows("SELECT path FROM files WHERE kind = 'index'")
    path = main_index(path_of(stored) for (stored,) in indexes)
    main = path and stored_path(path)
    previous = database.value("SELECT main_index FROM state")
    text = database.value("SELECT body FROM files JOIN texts USING (id) WHERE path = ?", main)
    extent = measure(text or "")
    database.run(
        "UPDATE state SET (main_index, index_lines, index_units) = (?, ?, ?)",
        *(main, extent.lines, extent.units),
    )
    if main == previous:
        return set()
    return _named_by(database, "SELECT id FROM files WHERE path IN (?, ?)", main, previous)


def changed_places(
    database: Database, files: set[int]
) -> Iterator[tuple[int, Placement, int | None, str]]:
    """(file, placement, the index that decides it, the hook as words), where they are outdated."""
    rows = database.rows(
        """
        SELECT files.id, source, indexes.path = main_index, loaded, mentions.hook,
            files.placement, files.placed_by, files.hook
        FROM files LEFT JOIN mentions ON file = files.id
            LEFT JOIN files AS indexes ON indexes.id = source, state
        WHERE files.id IN (SELECT value FROM json_each(?))
        ORDER BY indexes.path IS main_index, indexes.path DESC
        """,
        json.dumps(list(files)),
    )
    # The last row of each file is that of the index which counts.
    for id, source, in_main, loaded, hook, *stored in {row[0]: row for row in rows}.values():
        hook = stored_text(f"{hook} {hidden_words(hook)}") if hook else ""
        placement: Placement = "loaded" if loaded else "cut"
        if not in_main:
            placement = "unindexed" if source is None else "secondary"
        if stored != [placement, source, hook]:
            yield id, placement, source, hook


def _named_by(database: Database, sources: str, *parameters: object) -> set[int]:
    rows = database.rows(f"SELECT file FROM mentions WHERE source IN ({sources})", *parameters)
    return {file for (file,) in rows}


def _prose(text: str, found: list[Mention]) -> str:
    """The lines that are a memory of their own, being no heading and no pointer to another."""
    pointers = {mention.line for mention in found}
    return "\n".join(
        line
        for number, line in enumerate(text.split("\n"), start=1)
        if number not in pointers and "](" not in line and not line.startswith("#")
    ).strip()
