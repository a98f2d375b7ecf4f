"""An operation: planned, written, logged, and planned again after a race."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from memtend.base.errors import ConflictError, DamagedDatabaseError, MemtendError
from memtend.folder.atomic import OvertakenError, Write
from memtend.folder.layout import is_instruction_file
from memtend.history.records import Change, Head, Operation
from memtend.history.undo_stack import UndoStack
from memtend.store import refresh
from memtend.store.draft import Draft, Planned, SecondStorePlan
from memtend.store.intents import ATTEMPTS, apply, conclude, take_back
from memtend.store.registry import require_writable
from memtend.store.storage import Storage

Plan = Callable[[Draft], object]


class NeedsSecondStoreError(Exception):
    """The plan needs a second store. The lock is let go, so that both can be taken in order."""

    def __init__(self, plan: SecondStorePlan) -> None:
        self.open_store = plan.open_store


def perform(
    store: Storage, action: str, plan: Plan, remember: Callable[[Operation], None] | None = None
) -> Operation:
    """Do what `plan` drafts. `remember` gets the result, and by default adds an undo step."""
    require_writable(store.root)

    def plan_alone(draft: Draft) -> None:
        plan(draft)
        if draft.second_store_plans:
            raise NeedsSecondStoreError(draft.second_store_plans[0])

    return carry_out(store, action, plan_alone, remember or undo_stack(store).push)[0]


def undo_stack(store: Storage) -> UndoStack:
    return UndoStack(store.history.database, store.actor)


def carry_out(
    store: Storage, action: str, plan: Plan, remember: Callable[[Operation], None]
) -> tuple[Operation, Draft]:
    """Carry out the part of `plan` that is in this store."""
    contested = "the folder"
    with store.lock.transaction():
        for _ in range(ATTEMPTS):
            refresh.catch_up(store)
            draft = Draft(store)
            try:
                plan(draft)
            except DamagedDatabaseError as error:
                if error.path != store.catalog.path:
                    raise
                continue  # The cache has emptied itself, and catching up fills it again.
            if not (steps := draft.plan()):
                return Operation(0, action, "nothing to change", ()), draft
            writes = [step.write for step in steps]
            if draft.lock_heirs or store.history.locks.all(pruned=True):
                from memtend.store.locks import uphold

                uphold(store, action, draft, writes)
            _answer_for(store, [write for write in writes if is_instruction_file(write.path)])
            try:
                apply(store.root, store.history, writes)
            except OvertakenError as error:
                contested = str(error)
                continue
            try:
                with store.history.database.transaction():
                    operation = _log(store, action, draft, steps)
                    for note in (remember, *draft.when_logged):
                        note(operation)
                    conclude(store.history)
            except MemtendError:
                take_back(store.root, store.history)
                raise
            # It is done, so it must not be reported as failed. The next read fills the cache.
            with suppress(MemtendError):
                store.update_catalog()
            return operation, draft
    raise ConflictError(f"Another program keeps writing {contested}. Nothing was changed.")


def _answer_for(store: Storage, outside: Sequence[Write]) -> None:
    """Only the person writes outside the folder."""
    if not outside:
        return
    if store.actor != "you":
        raise MemtendError(
            f"{outside[0].path} is an instruction file: memtend changes one only for the user."
        )
    from memtend.store.instruction_files import sign

    sign(store, outside)


def _log(store: Storage, action: str, draft: Draft, steps: Sequence[Planned]) -> Operation:
    history = store.history
    now = time.time()
    removed = {step.write.path for step in steps if step.write.after is None}
    changes: dict[str, Change] = {}
    heads = []
    for write, incidental in sorted(steps, key=lambda step: step.incidental):
        moved = write.before is None and write.after is not None and write.source in removed
        old = history.heads.get(write.source if moved else write.path)
        heads.append(new := _head_after(store, write, old, now))
        changes[write.path] = Change(
            id=0,
            operation=0,
            time=now,
            actor=store.actor,
            action=action,
            path=write.path,
            before=old.blob,
            after=new.blob,
            moved_from=write.source if moved else "",
            session=store.session,
            incidental=incidental,
            seen=store.actor == "you",
            before_modified_ns=old.modified_ns,
            after_modified_ns=new.modified_ns,
            by_memtend=True,
        )
    sources = {change.moved_from for change in changes.values()}
    logged = history.append([c for c in changes.values() if c.path not in sources], together=True)
    history.heads.put(heads)
    paths = tuple(change.path for change in logged)
    if not draft.summary:
        draft.describe(action, [change.path for change in logged if not change.incidental] or paths)
    return Operation(logged[0].operation, action, draft.summary, paths)


def _head_after(store: Storage, write: Write, old: Head, now: float) -> Head:
    """The new head has no stamp, so the next look reads the file and sees any later write."""
    if write.after is None:
        return Head(write.path, created=old.created)
    blob = store.history.blobs.find(write.after)
    modified_ns = write.modified_ns or (
        old.modified_ns if store.history.says_the_same(old.blob, blob) else int(now * 1e9)
    )
    return Head(write.path, blob, 0, old.created or now, modified_ns)
