"""An operation: planned, written wholly or not at all, logged, and planned again after a race.

The intent goes into history first. Whoever next holds the lock and finds an intent takes back
what was done of it. No step overwrites a file that has changed since it was planned.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memtend.base.characters import decode, encode
from memtend.base.errors import ConflictError, DamagedDatabaseError, MemtendError
from memtend.base.filenames import is_respelling
from memtend.folder import atomic
from memtend.folder.atomic import OvertakenError, Write
from memtend.folder.scan import read_file
from memtend.history.heads import Head
from memtend.history.history import History
from memtend.history.records import Change, Operation
from memtend.history.undo_stack import UndoStack
from memtend.store import refresh
from memtend.store.draft import Draft, Planned, SecondStorePlan
from memtend.store.edits import merge_versions
from memtend.store.registry import require_writable

if TYPE_CHECKING:
    from memtend.store.store import Store

# How often to start again when another program gets to a file first.
ATTEMPTS = 50


Plan = Callable[[Draft], object]


def apply(root: Path, history: History, writes: Sequence[Write]) -> None:
    """Make the writes. The intent stays in history until the caller logs them and concludes."""
    writes = _in_order(root, writes)
    _declare(history, writes)
    staged = [(write, atomic.staging_file(root, write.path, n)) for n, write in enumerate(writes)]
    begun = 0
    try:
        for write, file in staged:
            atomic.stage(root, write, file)
        for write, file in staged:
            begun += 1
            atomic.put_in_place(root, write, file)
            atomic.remove_empty_archive_folders(root, write.path)
    except OvertakenError:
        take_back(root, history, begun - 1)
        raise
    except OSError as error:
        take_back(root, history, begun)
        raise MemtendError(
            f"Cannot write {write.path} in {root}: {error.strerror}. Nothing was changed. "
            "Check the free space and permissions there."
        ) from error


def conclude(history: History) -> None:
    history.database.run("DELETE FROM intents")


def take_back(root: Path, history: History, landed: int | None = None) -> None:
    """Undo an unfinished operation: its first `landed` writes, or whichever reached the disk."""
    intents = history.database.rows("SELECT * FROM intents ORDER BY number DESC")
    try:
        for number, path, *_ in intents:
            with suppress(FileNotFoundError, NotADirectoryError):
                # Looking first, since a read-only disk refuses even to unlink what is not there.
                if (staged := atomic.staging_file(root, path, number)).exists():
                    staged.unlink()
        for number, path, *blobs, modified_ns in intents:
            if landed is None or number < landed:
                before, after = (blob and history.blobs.get(blob) for blob in blobs)
                _take_back_one(root, Write(path, after, before, modified_ns or None), number)
            atomic.remove_empty_archive_folders(root, path)
    except OSError as error:
        raise MemtendError(
            f"An unfinished change to {root} cannot be taken back yet: {error.strerror}. "
            "Nothing is lost. Check the free space and permissions there, and run any command."
        ) from error
    conclude(history)


def _in_order(root: Path, writes: Sequence[Write]) -> list[Write]:
    """New files first and removals last, so that a moved text is always in at least one place.

    The exception is a rename that changes only letter case, on a disk that ignores it.
    """
    moves = (write for write in writes if write.source)
    early = {move.source for move in moves if is_respelling(root / move.path, root / move.source)}
    return sorted(
        writes,
        key=lambda write: (write.path not in early, write.after is None, write.before is not None),
    )


def _declare(history: History, writes: Sequence[Write]) -> None:
    with history.database.transaction():
        for number, write in enumerate(writes):
            head = history.heads.get(write.path)
            base = history.heads.get(write.source).blob if write.source else head.blob
            history.database.run(
                "INSERT INTO intents VALUES (?, ?, ?, ?, ?)",
                number,
                write.path,
                head.blob,
                None if write.after is None else history.blobs.put(write.after, base),
                head.modified_ns,
            )


def _take_back_one(root: Path, reverse: Write, number: int) -> None:
    staged = atomic.staging_file(root, reverse.path, number)
    for _ in range(ATTEMPTS):
        reading = read_file(root, reverse.path)
        current = reading.data if reading else None
        write = reverse if current == reverse.before else _keeping_later_changes(reverse, current)
        if write.after == current or (reading and reading.problem):
            return
        atomic.stage(root, write, staged)
        try:
            atomic.put_in_place(root, write, staged)
            return
        except OvertakenError:
            staged.unlink(missing_ok=True)


def _keeping_later_changes(reverse: Write, current: bytes | None) -> Write:
    """A write that takes ours out of what someone wrote on top, or else changes nothing."""
    if current is not None and reverse.before is not None and reverse.after not in (None, current):
        texts = (decode(data or b"") for data in (reverse.before, reverse.after, current))
        merged = merge_versions(reverse.path, *texts)
        if not merged.conflicted:
            return Write(reverse.path, current, encode(merged.text))
    return Write(reverse.path, current, current)


class _NeedsSecondStoreError(Exception):
    """The plan needs a second store. The lock is let go, so that both can be taken in order."""

    def __init__(self, errand: SecondStorePlan) -> None:
        self.errand = errand


def perform(
    store: "Store", action: str, plan: Plan, remember: Callable[[Operation], None] | None = None
) -> Operation:
    """Do what `plan` drafts. `remember` gets the result, and by default adds an undo step."""
    require_writable(store.root)
    remember = remember or UndoStack(store.history.database, store.actor).push

    def plan_alone(draft: Draft) -> None:
        plan(draft)
        if draft.second_store_plans:
            raise _NeedsSecondStoreError(draft.second_store_plans[0])

    store.settle_transfer()
    try:
        return carry_out(store, action, plan_alone, remember)[0]
    except _NeedsSecondStoreError as error:
        open_store = error.errand.open_store
    from memtend.store.transfers import perform_across

    with open_store() as there:
        return perform_across(store, there, action, plan)


def carry_out(
    store: "Store", action: str, plan: Plan, remember: Callable[[Operation], None]
) -> tuple[Operation, Draft]:
    """Carry out the part of `plan` that is in this store."""
    contested = "the folder"
    with store.lock.transaction():
        for _ in range(ATTEMPTS):
            store.catch_up()
            draft = Draft(store.root, store.history, store.catalog)
            try:
                plan(draft)
            except DamagedDatabaseError as error:
                if error.path != store.catalog.path:
                    raise
                continue  # The cache has emptied itself, and catching up fills it again.
            if not (steps := draft.plan()):
                return Operation(0, action, "nothing to change", ()), draft
            try:
                apply(store.root, store.history, [step.write for step in steps])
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
                refresh.update(store.catalog, store.history)
            return operation, draft
    raise ConflictError(f"Another program keeps writing {contested}. Nothing was changed.")


def _log(store: "Store", action: str, draft: Draft, steps: Sequence[Planned]) -> Operation:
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


def _head_after(store: "Store", write: Write, old: Head, now: float) -> Head:
    """The new head has no stamp, so the next look reads the file and sees any later write."""
    if write.after is None:
        return Head(write.path, created=old.created)
    blob = store.history.blobs.find(write.after)
    return Head(write.path, blob, 0, old.created or now, write.modified_ns or int(now * 1e9))
