"""Narrowing thousands of files down to the few that a name or a link could mean."""

import json
import posixpath
import re
from collections.abc import Iterable

from memtend.base.database import Database
from memtend.folder.entry import TYPES, Entry
from memtend.folder.layout import live_path, stem_of
from memtend.search.schema import path_of
from memtend.text.words import fold


def key_of(name: str) -> str:
    """A key that is equal for every spelling of a path, stem or name of one file.

    It only picks candidates, so it may be too loose but never too strict.
    """
    last = fold(name).replace("\\", "/").rstrip("/ ").rpartition("/")[2]
    letters = re.sub(r"\.mdc?\b|\.markdown\b|~\d+|[\W_]", "", last)
    return re.sub(f"^(?:{'|'.join(TYPES)})+", "", letters)


def tail_key_of(file_name: str) -> str:
    """A key from the end alone: prose does not show where a name with spaces or CJK begins."""
    stem = fold(file_name).removesuffix(".md")
    length = len(re.split(r"[^a-z0-9_.-]", stem[::-1], maxsplit=1)[0])
    return key_of(stem[-max(length, 1) :])


def keys_of(entry: Entry) -> tuple[str, str, str]:
    """The entry's stem key, name key and tail key."""
    file_name = posixpath.basename(live_path(entry.path))
    return key_of(file_name), key_of(entry.name), tail_key_of(file_name)


def live_names(database: Database, keys: Iterable[str] | None = None) -> list[tuple[str, str]]:
    """(path, name) of the files outside the archive: those with one of these keys, or all."""
    select = "SELECT path, name FROM files WHERE NOT archived"
    if keys is None:
        rows = database.rows(select)
    else:
        rows = database.rows(
            f"WITH keys AS (SELECT value FROM json_each(?)) {select} "
            "AND (stem_key IN keys OR name_key IN keys OR tail_key IN keys)",
            json.dumps(list(keys)),
        )
    return [(path_of(path), name) for path, name in rows]


def closest(reference: str, candidates: list[Entry]) -> list[Entry]:
    """The best matches: live before archived, exact case before any, then path, stem, name."""

    def distance(entry: Entry) -> tuple[bool, int]:
        path = live_path(entry.path)
        file_name = posixpath.basename(path)
        levels = [
            (path, posixpath.splitext(path)[0]) if "/" in reference else (path,),
            (file_name, stem_of(path), stem_of(entry.path)),
            (entry.name,),
        ]
        exact = [reference in spellings for spellings in levels]
        loose = [fold(reference) in map(fold, spellings) for spellings in levels]
        return entry.archived, [*exact, *loose, True].index(True)

    no_match = 6
    matches = [(distance(entry), entry) for entry in candidates if distance(entry)[1] < no_match]
    best = min((found for found, _ in matches), default=None)
    return [entry for found, entry in matches if found == best]
