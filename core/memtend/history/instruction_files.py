"""Which instruction files a store follows. Their versions are in the log, under their real paths.

Only `machine.instruction_history` adds to this list. Nothing outside it is ever read or written.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from memtend.base.database import Database
from memtend.base.errors import ConflictError
from memtend.base.paths import abbreviate
from memtend.folder.layout import is_instruction_file, name_problem
from memtend.folder.scan import UNSURE, is_own_name, quick_stamp
from memtend.history.records import Head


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
        if name_problem(path):  # SQLite cannot even be asked about some of these.
            return None
        rows = self._database.rows("SELECT * FROM instruction_files WHERE path = ?", path)
        return Followed(*rows[0]) if rows else None

    def require_writable(self, path: str) -> None:
        """Passes any path in the folder. It is a conflict, so that undo can go on past it."""
        if not is_instruction_file(path):
            return
        name = abbreviate(Path(path))
        if not (followed := self.get(path)):
            raise ConflictError(f"No client loads {name} here, so memtend does not write it.")
        if followed.read_only:
            raise ConflictError(f"{name} is read-only. {followed.read_only}")

    def put(self, files: Iterable[Followed]) -> None:
        self._database.run_many("REPLACE INTO instruction_files VALUES (?, ?, ?)", files)

    def drop(self, paths: Iterable[str]) -> None:
        sql = "DELETE FROM instruction_files WHERE path = ?"
        self._database.run_many(sql, ((path,) for path in paths))

    def present(self) -> list[Head]:
        """The heads of those that were there at the last catch-up."""
        rows = self._database.rows(
            f"SELECT {', '.join(Head._fields)} FROM instruction_files JOIN heads USING (path) "
            "WHERE blob NOT NULL OR problem != '' ORDER BY path"
        )
        return [Head(*row) for row in rows]

    def maybe_changed(self) -> list[str]:
        """Those that may differ from history. Every hook asks, so each costs one look."""
        rows = self._database.rows(
            "SELECT path, start, stamp, blob NOT NULL OR problem != '' "
            "FROM instruction_files LEFT JOIN heads USING (path)"
        )
        return [path for path, *known in rows if _may_differ(path, *known)]


def _may_differ(path: str, start: str, known: int | None, was_there: bool | None) -> bool:
    stamp = quick_stamp(path)
    if not was_there:
        return stamp != UNSURE and is_own_name(path)
    # A file that went with its whole project, or worktree, was not deleted from it.
    return os.path.isdir(start) if stamp == UNSURE else stamp != known
