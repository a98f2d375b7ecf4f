"""The entries that the person has locked, each with the text and the index line that hold."""

from collections.abc import Iterable
from typing import NamedTuple

from memtend.base.database import Database


class Lock(NamedTuple):
    """`line` is its own line in `index_path`, or empty. `since` is the last change before it.

    `blob` is None once the person has pruned the entry, so that an undo brings the lock back too.
    """

    path: str
    since: int
    blob: int | None
    index_path: str = ""
    line: str = ""


class Locks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, dormant: bool = False) -> dict[str, Lock]:
        rows = self._database.rows("SELECT * FROM locks WHERE ? OR blob NOT NULL", dormant)
        return {row[0]: Lock(*row) for row in rows}

    def put(self, lock: Lock) -> None:
        self._database.run("REPLACE INTO locks VALUES (?, ?, ?, ?, ?)", *lock)

    def remove(self, paths: Iterable[str]) -> None:
        self._database.run_many("DELETE FROM locks WHERE path = ?", ((path,) for path in paths))
