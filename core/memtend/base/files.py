"""Replacing a file so that neither a kill nor a full disk leaves half of it.

Entries, which the agent may write at the same moment, need the checks of `folder.atomic` too.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

_AT_FDCWD = -100
_RENAME_EXCHANGE = 2


def exchange(one: Path, other: Path) -> bool:
    """False if nothing was done: a file is gone, or this platform or file system cannot swap."""
    if (renameat2 := _renameat2()) is None:
        return False
    sys.audit("memtend.exchange", one, other)  # As `os.rename` does.
    names = (_AT_FDCWD, os.fsencode(one), _AT_FDCWD, os.fsencode(other))
    return not renameat2(*names, _RENAME_EXCHANGE)


def replace_file(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Write `path` atomically. Hold a lock: all writers in a folder share one temporary name."""
    with staged_file(path.with_name(".memtend.tmp"), data, mode) as staged:
        staged.replace(path)


@contextmanager
def staged_file(staged: Path, data: bytes, mode: int = 0o666) -> Iterator[Path]:
    """A temporary file that holds `data`, and is deleted unless the caller renames it."""
    try:
        with new_file(staged, mode) as file:
            file.write(data)
        yield staged
    finally:
        staged.unlink(missing_ok=True)


@contextmanager
def new_file(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Open a file in place of any that a killed process left, and sync it to disk on leaving."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def remove_folder(folder: Path) -> None:
    """As much of it as can be. Windows deletes no read-only file, and git makes many."""
    import shutil

    if sys.platform == "win32":
        for file in folder.rglob("*"):
            with suppress(OSError):
                file.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


@cache
def _renameat2() -> Callable[..., int] | None:
    # Slow to import, and most who import this module only read.
    import ctypes

    return getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
