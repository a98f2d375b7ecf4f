"""Swapping two files atomically, which the standard library has no call for."""

import ctypes
import os
import sys
from pathlib import Path

_AT_FDCWD = -100
_RENAME_EXCHANGE = 2

_renameat2 = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None


def exchange(one: Path, other: Path) -> bool:
    """False if nothing was done: a file is gone, or this platform or file system cannot swap."""
    if _renameat2 is None:
        return False
    sys.audit("memtend.exchange", one, other)  # As `os.rename` does.
    names = (_AT_FDCWD, os.fsencode(one), _AT_FDCWD, os.fsencode(other))
    return not _renameat2(*names, _RENAME_EXCHANGE)
