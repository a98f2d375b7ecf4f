"""Sweeps and what was done in each, so that one can be resumed, summed up or undone."""

import json
import time
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from memtend.base.database import Database
from memtend.history.decisions import Subject


class Step(NamedTuple):
    """What became of one finding. Those settled by one decision share their `turn`.

    `operation` changed the folder and `review` is a keep or a snooze; each is 0 for none.
    """

    card: int
    outcome: str
    severity: str
    subject: Subject
    operation: int = 0
    review: int = 0
    turn: int = 0


class Sweeps:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def last_finished(self) -> float | None:
        moment: float | None = self._database.value("SELECT max(finished) FROM sweeps")
        return moment

    def unfinished(self) -> tuple[int, Sequence[Any]] | None:
        """Its id, and the figures that it was started with."""
        rows = self._database.rows("SELECT id, figures FROM sweeps WHERE finished IS NULL")
        return (rows[-1][0], json.loads(rows[-1][1])) if rows else None

    def start(self, figures: Sequence[float]) -> int:
        return self._database.run("INSERT INTO sweeps VALUES (NULL, NULL, ?)", json.dumps(figures))

    def restart(self, sweep: int, figures: Sequence[float]) -> None:
        self._database.run("UPDATE sweeps SET figures = ? WHERE id = ?", json.dumps(figures), sweep)

    def finish(self, sweep: int) -> None:
        self._database.run("UPDATE sweeps SET finished = ? WHERE id = ?", time.time(), sweep)

    def reopen(self, sweep: int) -> None:
        self._database.run("UPDATE sweeps SET finished = NULL WHERE id = ?", sweep)

    def steps(self, sweep: int) -> list[Step]:
        """Oldest first."""
        rows = self._database.rows(
            """SELECT card, outcome, severity, path, rule, other, mark, operation, review, turn
            FROM sweep_steps WHERE sweep = ? ORDER BY turn, rowid""",
            sweep,
        )
        return [Step._make((*row[:3], Subject(*row[3:7]), *row[7:])) for row in rows]

    def add(self, sweep: int, steps: Iterable[Step]) -> None:
        """Store the steps of one decision."""
        turn = 1 + (self._database.value("SELECT max(turn) FROM sweep_steps") or 0)
        self._database.run_many(
            f"INSERT INTO sweep_steps VALUES (?{', ?' * 10})",
            ((sweep, turn, *step[:3], *step.subject, *step[4:6]) for step in steps),
        )

    def remove(self, steps: Iterable[Step]) -> None:
        """Delete the decisions that these steps belong to."""
        turns = {(step.turn,) for step in steps}
        self._database.run_many("DELETE FROM sweep_steps WHERE turn = ?", turns)

    def erase(self, paths: Collection[str]) -> None:
        sql = "DELETE FROM sweep_steps WHERE ? IN (path, other)"
        self._database.run_many(sql, ((path,) for path in paths))
