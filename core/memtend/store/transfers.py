"""One operation over two stores: a step in each history, paired by one id.

The store that gains text is written first, so at least one always has it. While the transfer
lasts, both histories hold a note of it. A process that finds such a note after a
kill undoes the first step if the second was not taken.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memtend.base.errors import ConflictError, MemtendError
from memtend.base.paths import abbreviate
from memtend.history.history import TRANSFERRING
from memtend.history.records import Operation
from memtend.history.undo_stack import Pairing, State, UndoStep
from memtend.store.draft import Draft
from memtend.store.operations import Plan, carry_out, undo_stack
from memtend.store.refresh import catch_up
from memtend.store.revert import reversal
from memtend.store.storage import Storage


def perform_across(here: Storage, there: Storage, action: str, plan: Plan) -> Operation:
    """Do what `plan` drafts for `there`, and then the rest of it `here`."""
    pair = os.urandom(8).hex()
    there.actor, there.session = here.actor, here.session
    with _locked(here, there):
        planned = _drafted(here, plan)

        def receive(draft: Draft) -> None:
            for part in planned.second_store_plans:
                part.plan(draft)
            draft.summary = planned.summary

        def give(draft: Draft) -> None:
            plan(draft)
            if _main_writes(draft) != _main_writes(planned):
                raise ConflictError("Another program changed it meanwhile. Nothing was changed.")

        if not planned.plan() and not _drafted(there, receive).plan():
            return Operation(0, action, "nothing to change", ())
        with _transfer(pair, there, here):
            theirs, ours = Pairing(pair, here.root, True), Pairing(pair, there.root, False)
            arrived = _step(
                there, action, receive, lambda done: undo_stack(there).push(done, theirs)
            )
            left = _step(here, action, give, lambda done: undo_stack(here).push(done, ours))
    return left._replace(paths=left.paths or arrived.paths)


def reverse_across(here: Storage, pairing: Pairing, action: str, state: State) -> Operation:
    """Undo or redo both steps, or raise ConflictError and leave both as they are."""
    with here.beside(pairing.partner) as there, _locked(here, there):
        steps = {store: undo_stack(store).paired(pairing.id) for store in (here, there)}
        for store, step in steps.items():
            if not step or (step.state == "undone") == (state == "undone"):
                raise ConflictError(f"{abbreviate(store.root)} has moved on since.")
            try:
                _drafted(store, reversal(step, action)).plan()
            except ConflictError as error:
                raise ConflictError(f"In {abbreviate(store.root)}: {error}") from error
        gains_here = pairing.receives == (state == "done")
        order = (here, there) if gains_here else (there, here)
        with _transfer(pairing.id, *order):
            done = {
                store: _reverse(store, step, action, state)
                for store in order
                if (step := steps[store])
            }
    return done[here]._replace(paths=done[here].paths or done[there].paths)


def recover(store: Storage) -> None:
    """Settle a transfer whose process was killed. One that is still going on is waited for."""
    if note := store.history.fact(TRANSFERRING):
        pair, actor, *roots = json.loads(note)
        with store.beside(Path(roots[0])) as first, store.beside(Path(roots[1])) as second:
            first.actor = second.actor = actor
            with _locked(first, second, recovering=True):
                if store.history.fact(TRANSFERRING) == note:
                    _settle(pair, first, second)


@contextmanager
def _locked(one: Storage, other: Storage, recovering: bool = False) -> Iterator[None]:
    """Both locks, always in one order, so that two opposite transfers cannot deadlock."""
    first, second = sorted((one, other), key=lambda store: store.id)
    if not recovering:
        recover(first)
        recover(second)
    with first.lock.transaction(), second.lock.transaction():
        yield


@contextmanager
def _transfer(pair: str, first: Storage, second: Storage) -> Iterator[None]:
    note = json.dumps([pair, first.actor, str(first.root), str(second.root)])
    for store in (first, second):
        store.history.set_fact(TRANSFERRING, note)
    try:
        yield
    finally:
        _settle(pair, first, second)


def _settle(pair: str, first: Storage, second: Storage) -> None:
    """Undo the first store's step if the second's is missing, and clear the notes."""
    ahead, behind = (undo_stack(store).paired(pair) for store in (first, second))
    if ahead and (not behind or (ahead.state == "undone") != (behind.state == "undone")):
        # The second must have its text back before the first gives it up.
        catch_up(second)
        # If someone has built on the lone step, both stores keep the entry.
        with suppress(ConflictError):
            _reverse(first, ahead, "undo", behind.state if behind else "undone")
        if not behind:
            undo_stack(first).drop(ahead)
    # It is settled, so it must not be reported as failed. The next open clears a note that stays.
    with suppress(MemtendError):
        for store in (first, second):
            if pair in (store.history.fact(TRANSFERRING) or ""):
                store.history.set_fact(TRANSFERRING, "")


def _reverse(store: Storage, step: UndoStep, action: str, state: State) -> Operation:
    stack = undo_stack(store)
    return _step(store, action, reversal(step, action), lambda o: stack.update(step, state, o.id))


def _step(
    store: Storage, action: str, plan: Plan, remember: Callable[[Operation], None]
) -> Operation:
    """Carry out one side. A copy's source has nothing to write, yet gets an undo step."""
    operation, draft = carry_out(store, action, plan, remember)
    if not operation.id:
        with store.history.database.transaction():
            operation = Operation(store.history.reserve_id(), action, draft.summary, ())
            remember(operation)
    return operation


def _drafted(store: Storage, plan: Plan) -> Draft:
    catch_up(store)
    draft = Draft(store)
    plan(draft)
    return draft


def _main_writes(draft: Draft) -> list[object]:
    return [step.write for step in draft.plan() if not step.incidental]
