"""Writing several files wholly or not at all.

The intent goes into history first. Whoever next holds the lock and finds an intent takes back
what was done of it. No step overwrites a file that has changed since it was planned.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memtend.base.characters import decode, encode
from memtend.base.errors import MemtendError
from memtend.base.filenames import is_respelling
from memtend.folder import atomic
from memtend.folder.atomic import OvertakenError, Write
from memtend.folder.scan import read_file
from memtend.history.history import History
from memtend.store.edits import merge_versions

# How often to start again when another program gets to a file first.
ATTEMPTS = 50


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
