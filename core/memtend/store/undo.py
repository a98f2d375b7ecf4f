"""Undo and redo of one's own operations, across restarts."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext

from memtend.base.errors import ConflictError, MemtendError
from memtend.history.records import Operation
from memtend.history.undo_stack import State, UndoStack, UndoStep
from memtend.store.operations import perform, undo_stack
from memtend.store.revert import reversal
from memtend.store.storage import Storage
from memtend.store.transfers import recover, reverse_across


def undo(store: Storage) -> Operation:
    stack = undo_stack(store)
    with _lock_for(store, stack, stack.to_undo()):
        for step in stack.to_undo():
            try:
                return _reverse(store, stack, step, "undo", "undone")
            except ConflictError as error:
                if step.state == "done":
                    stack.update(step, "blocked")
                    raise ConflictError(
                        f"Cannot undo '{step.summary}'. {error} Its history has every version; "
                        "undo again to go on to your action before it."
                    ) from error
    raise MemtendError("There is nothing to undo.")


def undo_step(store: Storage, step: UndoStep) -> Operation:
    """Undo this step, although later ones stay done."""
    if store.has_transfer_to_settle():
        recover(store)
    return _reverse(store, undo_stack(store), step, "undo", "undone")


def redo(store: Storage) -> Operation:
    stack = undo_stack(store)
    with _lock_for(store, stack, filter(None, [stack.to_redo()])):
        if not (step := stack.to_redo()):
            raise MemtendError("There is nothing to redo.")
        try:
            return _reverse(store, stack, step, "redo", "done")
        except ConflictError as error:
            raise ConflictError(f"Cannot redo '{step.summary}'. {error}") from error


def _lock_for(
    store: Storage, stack: UndoStack, steps: Iterable[UndoStep]
) -> AbstractContextManager[None]:
    """The store's lock, unless a step spans two stores: it takes both locks itself, in order."""
    return nullcontext() if any(map(stack.pairing, steps)) else store.lock.transaction()


def _reverse(
    store: Storage, stack: UndoStack, step: UndoStep, action: str, state: State
) -> Operation:
    if pairing := stack.pairing(step):
        return reverse_across(store, pairing, action, state)

    plan = reversal(step, action)
    operation = perform(store, action, plan, lambda done: stack.update(step, state, done.id))
    if not operation.id:
        # Someone else has already put things that way.
        stack.update(step, state)
    return operation
