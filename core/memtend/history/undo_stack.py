"""Which operations undo and redo take next. Each actor has a stack of its own."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

from memtend.base.database import Database
from memtend.history.records import Actor, Operation

# A blocked step met someone else's later change. It is tried again, but no longer holds up
# the steps below it.
State = Literal["done", "blocked", "undone"]


class Pairing(NamedTuple):
    """Ties a step to the one with the same `id` in the store at `partner`."""

    id: str
    partner: Path
    receives: bool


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

    def push(self, operation: Operation, pairing: Pairing | None = None) -> None:
        self._database.run(
            "DELETE FROM undo_steps WHERE actor = ? AND state = 'undone'", self._actor
        )
        self._database.run(
            "INSERT INTO undo_steps VALUES (?1, ?2, ?3, 'done', ?1, ?4, ?5, ?6)",
            operation.id,
            self._actor,
            operation.summary,
            *((pairing.id, bytes(pairing.partner), pairing.receives) if pairing else [None] * 3),
        )

    def pairing(self, step: UndoStep) -> Pairing | None:
        sql = "SELECT pair, partner, receives FROM undo_steps WHERE operation = ? AND pair NOT NULL"
        for pair, partner, receives in self._database.rows(sql, step.operation):
            return Pairing(pair, Path(os.fsdecode(partner)), bool(receives))
        return None

    def paired(self, pair: str) -> UndoStep | None:
        return next(iter(self._select("pair = ?2", pair)), None)

    def drop(self, step: UndoStep) -> None:
        self._database.run("DELETE FROM undo_steps WHERE operation = ?", step.operation)

    def to_undo(self) -> list[UndoStep]:
        """The newest step that is done, after any blocked ones above it."""
        return self._select(
            """state != 'undone' AND operation >= coalesce(
                (SELECT max(operation) FROM undo_steps WHERE actor = ?1 AND state = 'done'), 0
            ) ORDER BY operation DESC"""
        )

    def in_effect(self, operation: int) -> UndoStep | None:
        """The operation's step, unless it was undone or forgotten."""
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

    def _select(self, condition: str, *parameters: int | str) -> list[UndoStep]:
        sql = "SELECT operation, summary, state, latest FROM undo_steps WHERE actor = ?1 AND "
        rows = self._database.rows(sql + condition, self._actor, *parameters)
        return [UndoStep(*row) for row in rows]
