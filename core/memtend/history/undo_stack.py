"""Which operations undo and redo take next. Each actor has a stack of its own."""

from typing import Literal, NamedTuple

from memtend.base.database import Database
from memtend.history.records import Actor, Operation

# A blocked step met someone else's later change. It is tried again, but no longer holds up
# the steps below it.
State = Literal["done", "blocked", "undone"]


class UndoStep(NamedTuple):
    """`latest` is the operation itself, or its last undo or redo: the one to reverse next."""

    operation: int
    summary: str
    state: State
    latest: int


class UndoStack:
    def __init__(self, database: Database, actor: Actor) -> None:
        self._database = database
        self._actor = actor

    def push(self, operation: Operation) -> None:
        self._database.run(
            "DELETE FROM undo_steps WHERE actor = ? AND state = 'undone'", self._actor
        )
        self._database.run(
            "INSERT INTO undo_steps VALUES (?1, ?2, ?3, 'done', ?1)",
            operation.id,
            self._actor,
            operation.summary,
        )

    def to_undo(self) -> list[UndoStep]:
        """The newest step that is done, after any blocked ones above it."""
        return self._select(
            """state != 'undone' AND operation >= coalesce(
                (SELECT max(operation) FROM undo_steps WHERE actor = ?1 AND state = 'done'), 0
            ) ORDER BY operation DESC"""
        )

    def in_effect(self, operation: int) -> UndoStep | None:
        """Its step, unless it was undone or forgotten."""
        return next(iter(self._select("state != 'undone' AND operation = ?2", operation)), None)

    def to_redo(self) -> UndoStep | None:
        return next(iter(self._select("state = 'undone' ORDER BY latest DESC LIMIT 1")), None)

    def update(self, step: UndoStep, state: State, latest: int = 0) -> None:
        self._database.run(
            "UPDATE undo_steps SET state = ?, latest = ? WHERE operation = ?",
            state,
            latest or step.latest,
            step.operation,
        )

    def _select(self, condition: str, *parameters: int) -> list[UndoStep]:
        sql = "SELECT operation, summary, state, latest FROM undo_steps WHERE actor = ?1 AND "
        rows = self._database.rows(sql + condition, self._actor, *parameters)
        return [UndoStep(*row) for row in rows]
