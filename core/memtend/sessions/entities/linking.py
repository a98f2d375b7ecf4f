"""The memories that mention an entity."""

from collections.abc import Iterator

from memtend.folder.entry import Entry
from memtend.search.catalog import Catalog
from memtend.search.schema import ENTRY_COLUMNS, entry_of
from memtend.sessions.entities.mentions import Name, mentions, names_around
from memtend.text.words import is_cjk, phrase, query_terms


def linked(catalog: Catalog, path: str, most_read: int = -1) -> Iterator[Entry]:
    """The entries that mention an entity, latest first. An ambiguous name counts for nobody."""
    names = names_around(catalog, path)
    if not (own := own_names(names, path)):
        return
    rows = catalog.rows(
        f"SELECT {ENTRY_COLUMNS} FROM files WHERE +kind = 'entry' AND NOT archived "
        "AND id IN (SELECT rowid FROM words WHERE words MATCH ?) "
        "ORDER BY modified DESC, path LIMIT ?",
        *(name_query(own), most_read),
    )
    for entry in map(entry_of, rows):
        if entry.path != path and is_about(path, text_of(catalog, entry), names):
            yield entry


def own_names(names: list[Name], path: str) -> list[str]:
    """The names of the entity at `path` that fit nobody else."""
    shared = {" ".join(name.words) for name in names if name.path != path}
    return [
        ("" if is_cjk(name.words[0]) else " ").join(name.words)
        for name in names
        if name.path == path and " ".join(name.words) not in shared
    ]


def is_about(path: str, text: str, names: list[Name]) -> bool:
    return [path] in mentions(text, names).values()


def text_of(catalog: Catalog, entry: Entry) -> str:
    return f"{entry.description}\n{catalog.body(entry.path)}"


def name_query(names: list[str]) -> str:
    """An FTS5 query for any of these names. The index holds CJK as pairs of characters."""
    parts = (query_terms(name, or_stop_words=True) if is_cjk(name) else [name] for name in names)
    return " OR ".join(f"({' AND '.join(map(phrase, each))})" for each in parts)
