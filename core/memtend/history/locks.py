"""The entries that the person has locked, each with the text and the index line that hold."""

from collections.abc import Iterable
from typing import NamedTuple

from memtend.base.database import Database


class Lock(NamedTuple):
    """`line` is its own line in `index_path`, or empty.

    A lock is kept once the person has `pruned` the entry, so that an undo brings it back too.
    `repair` is the last step for undo that found it breached: undoing that is a breach again.
    `origin` is the step that handed it on from another entry: undoing that lays it aside too.
    """

    path: str
    blob: int
    index_path: str = ""
    line: str = ""
    pruned: bool = False
    repair: int = 0
    origin: int = 0

    @property
    def listing(self) -> tuple[str, str]:
        return self.index_path, self.line


class Locks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, pruned: bool = False) -> dict[str, Lock]:
        """By path. One whose text was lost to damage holds nothing."""
        sql = "SELECT * FROM locks WHERE (? OR NOT pruned) AND blob IN (SELECT id FROM blobs)"
        return {row[0]: Lock(*row) for row in self._database.rows(sql, pruned)}

    def put(self, lock: Lock) -> None:
        self._database.run("REPLACE INTO locks VALUES (?, ?, ?, ?, ?, ?, ?)", *lock)

    def remove(self, paths: Iterable[str]) -> None:
        self._database.run_many("DELETE FROM locks WHERE path = ?", ((path,) for path in paths))
