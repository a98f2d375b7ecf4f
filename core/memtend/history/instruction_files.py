"""Which instruction files a store follows. Their versions are in the log, under their real paths.

Only `machine.following` adds to this list, and nothing outside it is ever read or written.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from memtend.base.database import Database
from memtend.folder.scan import UNSURE, is_own_name, stamp_of


class Followed(NamedTuple):
    """`start` is the folder whose sessions load it. `read_only` says why it is, if it is."""

    path: str
    start: str
    read_only: str = ""


class InstructionFiles:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Followed]:
        return [Followed(*row) for row in self._database.rows("SELECT * FROM instruction_files")]

    def get(self, path: str) -> Followed | None:
        rows = self._database.rows("SELECT * FROM instruction_files WHERE path = ?", path)
        return Followed(*rows[0]) if rows else None

    def put(self, files: Iterable[Followed]) -> None:
        self._database.run_many("REPLACE INTO instruction_files VALUES (?, ?, ?)", files)

    def drop(self, paths: Iterable[str]) -> None:
        sql = "DELETE FROM instruction_files WHERE path = ?"
        self._database.run_many(sql, ((path,) for path in paths))

    def maybe_changed(self) -> list[str]:
        """Those that may differ from history. Every hook asks, so each costs one look."""
        rows = self._database.rows(
            "SELECT path, start, stamp, blob NOT NULL OR problem != '' "
            "FROM instruction_files LEFT JOIN heads USING (path)"
        )
        return [path for path, *known in rows if _may_differ(path, *known)]


def _may_differ(path: str, start: str, known: int | None, was_there: bool | None) -> bool:
    stamp = stamp_of(Path(path))
    if not was_there:
        return stamp != UNSURE and is_own_name(path)
    # A file that went with its whole project, or worktree, was not deleted from it.
    return os.path.isdir(start) if stamp == UNSURE else stamp != known
