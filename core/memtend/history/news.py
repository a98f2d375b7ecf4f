"""What the person did that running sessions have to hear of, and how far each has heard.

A listener is a session, or one of its subagents.
"""

import time
from collections.abc import Iterable
from typing import Literal, NamedTuple

from memtend.base import news_token
from memtend.base.clock import DAY
from memtend.base.database import Database

Kind = Literal["change", "doubt", "trust", "lock", "unlock"]

# A client that is killed never says that its session has ended.
_SILENCE = DAY / 2
_RESUMABLE = 30 * DAY


class Notice(NamedTuple):
    """A `change` is an `operation` in the log. The other kinds are said of the entry at `path`."""

    id: int
    time: float
    kind: Kind
    path: str
    operation: int
    told: bool


class News:
    def __init__(self, database: Database) -> None:
        self._database = database

    def post(self, kind: Kind, path: str = "", operation: int = 0) -> None:
        with self._database.transaction():
            sql = "INSERT INTO notices VALUES (NULL, ?, ?, ?, ?, 0)"
            self._database.run(sql, time.time(), kind, path, operation)
            news_token.renew()

    def after(self, notice: int) -> list[Notice]:
        """Oldest first."""
        rows = self._database.rows("SELECT * FROM notices WHERE id > ? ORDER BY id", notice)
        return list(map(Notice._make, rows))

    def recent(self, limit: int) -> list[Notice]:
        """Newest first."""
        rows = self._database.rows("SELECT * FROM notices ORDER BY id DESC LIMIT ?", limit)
        return list(map(Notice._make, rows))

    def heard(self, listener: str, since: float) -> int:
        """The last notice that it need not hear. If it is new here, the last before `since`."""
        sql = """SELECT coalesce(
            (SELECT heard FROM listeners WHERE listener = ?),
            (SELECT id FROM notices WHERE time <= ? ORDER BY id DESC LIMIT 1), 0
        )"""
        return int(self._database.value(sql, listener, since))

    def listen(self, listener: str, heard: int | None = None) -> None:
        """Note that it is running, and has heard up to this notice, or else all."""
        self._database.run(
            "REPLACE INTO listeners SELECT ?, coalesce(?, max(id), 0), ?, 0 FROM notices",
            *(listener, heard, time.time()),
        )

    def mark_told(self, notices: Iterable[int]) -> None:
        self._database.run_many("UPDATE notices SET told = 1 WHERE id = ?", ((n,) for n in notices))

    def leave(self, listener: str) -> None:
        """Its place is kept for a while: a resumed session still believes what it did."""
        self._database.run("UPDATE listeners SET ended = 1 WHERE listener = ?", listener)
        self._database.run("DELETE FROM listeners WHERE active < ?", time.time() - _RESUMABLE)

    def places(self) -> set[int]:
        """The last notice that each running listener has heard."""
        sql = """SELECT heard FROM listeners LEFT JOIN visits ON session = listener
            WHERE NOT listeners.ended AND max(listeners.active, coalesce(visits.active, 0)) > ?"""
        return {heard for (heard,) in self._database.rows(sql, time.time() - _SILENCE)}

    def follow(self, old_path: str, new_path: str) -> None:
        sql = "UPDATE notices SET path = ? WHERE path = ? AND path != ''"
        self._database.run(sql, new_path, old_path)

    def erase(self, paths: Iterable[str]) -> None:
        self._database.run_many("DELETE FROM notices WHERE path = ?", ((path,) for path in paths))
