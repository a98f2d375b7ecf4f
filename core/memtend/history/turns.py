"""The prompts that led to writes, and the hunks of those writes that the person has decided on."""

import time
from collections.abc import Iterable
from typing import Literal, NamedTuple

from memtend.base.database import Database
from memtend.history.records import Change

Verdict = Literal["kept", "reverted"]
# The ids of the first and last of the changes that are reviewed as one.
Span = tuple[int, int]


class Prompt(NamedTuple):
    """Its session's changes above the id `after` are its turn's. `line` is masked, or empty."""

    id: int
    after: int
    line: str


class Turns:
    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, session: str, line: str) -> None:
        self.end(session)
        self._database.run(
            "INSERT INTO turns SELECT NULL, ?, ?, coalesce(max(id), 0), ? FROM changes",
            *(session, time.time(), line),
        )

    def end(self, session: str) -> None:
        """A prompt that led to no write is not kept."""
        self._database.run(
            """DELETE FROM turns WHERE id = (SELECT max(id) FROM turns WHERE session = ?1)
            AND NOT EXISTS (SELECT 1 FROM changes WHERE id > turns.after AND session = ?1)""",
            session,
        )

    def prompts(self, session: str) -> list[Prompt]:
        """Oldest first."""
        sql = "SELECT id, after, line FROM turns WHERE session = ? ORDER BY id"
        return list(map(Prompt._make, self._database.rows(sql, session)))

    def expire(self, horizon: float) -> None:
        """Erase the words of older prompts. Their writes stay grouped."""
        self._database.run("UPDATE turns SET line = '' WHERE time < ? AND line != ''", horizon)

    def erase_leading_to(self, changes: Iterable[Change]) -> None:
        """A prompt often says what the entry came to say."""
        self._database.run_many(
            "UPDATE turns SET line = '' "
            "WHERE id = (SELECT max(id) FROM turns WHERE session = ? AND after < ?)",
            ((change.session, change.id) for change in changes),
        )

    def decide(self, span: Span, hunk: int, reverted_by: int = 0) -> None:
        """Note that a hunk was kept, or reverted by that operation."""
        self._database.run("REPLACE INTO hunks VALUES (?, ?, ?, ?)", *span, hunk, reverted_by)

    def verdicts(self, oldest: int) -> dict[Span, dict[int, Verdict]]:
        """By the number of each hunk. One whose revert was undone is open again."""
        found: dict[Span, dict[int, Verdict]] = {}
        for first, last, number, reverted_by in self._database.rows(
            """SELECT * FROM hunks WHERE first >= ? AND (NOT reverted_by OR EXISTS (
                SELECT 1 FROM undo_steps WHERE operation = reverted_by AND state != 'undone'
            ))""",
            oldest,
        ):
            found.setdefault((first, last), {})[number] = "reverted" if reverted_by else "kept"
        return found
