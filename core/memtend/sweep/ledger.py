"""The lasting record of one sweep, and taking back what it holds."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from memtend.base.errors import ConflictError, MemtendError
from memtend.history.records import Operation
from memtend.history.sweeps import Step
from memtend.history.undo_stack import UndoStack, UndoStep
from memtend.inbox.inbox import Inbox
from memtend.store.draft import Draft
from memtend.store.revert import reverse
from memtend.store.store import Store
from memtend.store.undo import undo_step
from memtend.sweep.acting import Result
from memtend.sweep.summary import Figures

# The `review` of a step with this outcome is the id of the candidate.
REJECTED = "rejected"


class Ledger:
    """The steps of the unfinished sweep. If there is none, one begins with these `figures`."""

    def __init__(self, store: Store, figures: Figures) -> None:
        self._store = store
        self._sweeps = store.history.sweeps
        self._stack = UndoStack(store.history.database, store.actor)
        with store.history.database.transaction():
            self._id, before = self._sweeps.unfinished() or (self._sweeps.start(figures), figures)
            self._reload()
            if not self.steps:
                self._sweeps.restart(self._id, before := figures)
        self.before = Figures._make(before)

    def add(self, steps: Iterable[Step]) -> None:
        with self._store.history.database.transaction():
            self._sweeps.add(self._id, steps)
        self._reload()

    def finish(self) -> None:
        self._sweeps.finish(self._id)

    def undo(self, last: Step) -> Operation | None:
        """Take back a step, and all that were part of the same decision."""
        step = self._stack.in_effect(last.operation)
        operation = undo_step(self._store, step) if step else None
        self._drop([each for each in self.steps if each.turn == last.turn])
        return operation

    def undo_all(self) -> Result:
        """Take back every step. One that a later change builds on stays, and is reported."""
        operations = sorted({step.operation for step in self.steps}, reverse=True)
        in_effect = list(filter(None, map(self._stack.in_effect, operations)))
        across = [step for step in in_effect if self._stack.pairing(step)]
        stuck = self._undo_singly(across)
        blocked: dict[int, str] = {}

        def plan(draft: Draft) -> None:
            blocked.clear()
            blocked.update(stuck | _reverse_each(draft, (s for s in in_effect if s not in across)))
            draft.summary = "undo the sweep"

        operation = self._store.perform("undo", plan)
        staying = {step.subject.path for step in self.steps if step.operation in blocked} - {""}
        self._drop([step for step in self.steps if step.operation not in blocked])
        return Result(operation if operation.id else None, sorted(staying), (), [*blocked.values()])

    def _undo_singly(self, steps: Iterable[UndoStep]) -> dict[int, str]:
        """A step that reached into another store cannot be part of a larger operation."""
        blocked = {}
        for step in steps:
            try:
                undo_step(self._store, step)
            except ConflictError as error:
                blocked[step.operation] = f"Cannot undo '{step.summary}'. {error}"
        return blocked

    def _drop(self, steps: Sequence[Step]) -> None:
        with self._store.history.database.transaction():
            reviews = (step.review for step in steps if step.outcome != REJECTED)
            self._store.history.reviews.withdraw(reviews)
            for step in steps:
                if step.outcome == REJECTED:
                    # It may have been accepted or erased since.
                    with suppress(MemtendError):
                        Inbox(self._store).reopen(step.review)
            self._sweeps.remove(steps)
            self._sweeps.reopen(self._id)
        self._reload()

    def _reload(self) -> None:
        """A step whose operation was undone from elsewhere no longer counts."""
        steps = self._sweeps.steps(self._id)
        operations = {step.operation for step in steps} - {0}
        undone = {each for each in operations if not self._stack.in_effect(each)}
        self.steps = [step for step in steps if step.operation not in undone]


def _reverse_each(draft: Draft, steps: Iterable[UndoStep]) -> dict[int, str]:
    blocked = {}
    for step in steps:
        try:
            with draft.all_or_nothing():
                reverse(draft, draft.history.of_operation(step.latest))
        except ConflictError as error:
            blocked[step.operation] = f"Cannot undo '{step.summary}'. {error}"
    return blocked
