"""What the cache holds of one file. It is worked out from that file alone, so on any core."""

from collections.abc import Sequence
from typing import NamedTuple

from memtend.base.characters import decode, encode
from memtend.folder.entry import Entry, FileState
from memtend.folder.layout import live_path, original_of
from memtend.folder.parser import parse_entry
from memtend.search.entities import entity_rows
from memtend.search.entry_triggers import trigger_rows
from memtend.search.graph import link_rows
from memtend.search.names import keys_of
from memtend.search.schema import stored_path, stored_text
from memtend.text.diff import with_sides_named
from memtend.text.words import hidden_words

Row = Sequence[object]

# The tables that hold parts of a file. Each has the column for its id, then those of a `Row`.
PARTS = {
    "texts": ("id", "hidden_words", "prose", "body"),
    "links": ("source", "position", "key", "link"),
    "triggers": ("file", "key", "kind", "pattern", "needle", "weight"),
    "entities": ("id", "name", "kind", "aliases"),
    "entity_names": ("id", "first_word", "key", "common"),
}
KEYS = ("stem_key", "name_key", "tail_key")
# An index gives these, and not the file.
_PLACED = ("placement", "label", "section")
# Parsing even an empty file takes as long as this many bytes of text.
_OVERHEAD = 1_000


class Rows(NamedTuple):
    """`file` is its row in `files`, by column, or empty if it is gone. `parts` is by table."""

    path: str
    file: dict[str, object]
    parts: dict[str, Sequence[Row]]


def rows_of(state: FileState) -> Rows:
    if state.data is None and not state.problem:
        return Rows(state.path, {}, {})
    entry, body = _parsed(state)
    data = state.data or b""
    if entry.kind == "index":
        # With its header, so that lines are numbered as in the file.
        text = data.decode(errors="replace").replace("\0", "")
        return Rows(state.path, _file_row(entry), {"texts": [("", "", text)]})
    entities, names = entity_rows(entry, data)
    parts: dict[str, Sequence[Row]] = {
        "texts": [(hidden_words(body), None, body)],
        "links": link_rows(body),
        "triggers": trigger_rows(entry, body),
        "entities": entities,
        "entity_names": names,
    }
    return Rows(state.path, _file_row(entry), parts)


def size_of(state: FileState) -> int:
    return _OVERHEAD + len(state.data or b"")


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


def _file_row(entry: Entry) -> dict[str, object]:
    title = f"{live_path(entry.path).rpartition('.')[0]} {entry.name} {entry.description}"
    cues = "\n".join(entry.when)
    values = entry._asdict() | {
        "path": stored_path(entry.path),
        "archived": entry.archived,
        "when": cues,
        "cues": cues and f"{cues} {hidden_words(cues)}",
        "commands": "\n".join(entry.commands),
        "files": "\n".join(entry.files),
        "title": "" if entry.kind == "index" else f"{title} {hidden_words(title)}",
    }
    values.update(zip(KEYS, keys_of(entry), strict=True))
    return {
        column: stored_text(value) if isinstance(value, str) else value
        for column, value in values.items()
        if column not in _PLACED
    }
