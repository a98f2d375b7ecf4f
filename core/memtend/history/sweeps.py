"""Sweeps and what was done in each, so that one can be resumed, summed up or undone."""

import json
import time
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from memtend.base.database import Database


class Step(NamedTuple):
    """What became of one finding. It holds no text of the entry.

    `operation` changed the folder and `review` is a keep or a snooze; each is 0 for none.
    """

    card: int
    outcome: str
    rule: str
    severity: str
    path: str
    other: str
    key: str
    operation: int = 0
    review: int = 0
    id: int = 0


class Sweeps:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def last_finished(self) -> float | None:
        moment: float | None = self._database.value("SELECT max(finished) FROM sweeps")
        return moment

    def unfinished(self) -> tuple[int, list[int]] | None:
        """Its id, and the figures that it was started with."""
        rows = self._database.rows("SELECT id, figures FROM sweeps WHERE finished IS NULL")
        return (rows[-1][0], json.loads(rows[-1][1])) if rows else None

    def start(self, figures: Sequence[int]) -> int:
        return self._database.run("INSERT INTO sweeps VALUES (NULL, NULL, ?)", json.dumps(figures))

    def finish(self, sweep: int) -> None:
        self._database.run("UPDATE sweeps SET finished = ? WHERE id = ?", time.time(), sweep)

    def reopen(self, sweep: int) -> None:
        self._database.run("UPDATE sweeps SET finished = NULL WHERE id = ?", sweep)

    def discard(self, sweep: int) -> None:
        self._database.run("DELETE FROM sweep_steps WHERE sweep = ?", sweep)
        self._database.run("DELETE FROM sweeps WHERE id = ?", sweep)

    def steps(self, sweep: int) -> list[Step]:
        """Oldest first."""
        sql = f"SELECT {', '.join(Step._fields)} FROM sweep_steps WHERE sweep = ? ORDER BY id"
        return list(map(Step._make, self._database.rows(sql, sweep)))

    def add(self, sweep: int, steps: Iterable[Step]) -> None:
        self._database.run_many(
            f"INSERT INTO sweep_steps VALUES (NULL, ?{', ?' * (len(Step._fields) - 1)})",
            ((sweep, *step[:-1]) for step in steps),
        )

    def remove(self, steps: Iterable[Step]) -> None:
        self._database.run_many("DELETE FROM sweep_steps WHERE id = ?", ((s.id,) for s in steps))

    def erase(self, paths: Collection[str]) -> None:
        sql = "DELETE FROM sweep_steps WHERE ? IN (path, other)"
        self._database.run_many(sql, ((path,) for path in paths))
