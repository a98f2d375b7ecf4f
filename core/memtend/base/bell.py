"""Whether a session may have news, told from two small files and without opening any store.

The bell rings, with a new token, whenever the person decides something in any store. Each listener
has a file with the last token that it has answered.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from memtend.base.paths import data_home, make_private

_BELL = ".bell"
_KEPT_SECONDS = 30 * 24 * 3600


def may_have_news(listener: str) -> bool:
    """True also for a listener that is not known yet."""
    return _read(_file_of(listener)) != last_ring()


def last_ring() -> bytes:
    return _read(_folder() / _BELL) or b""


def ring() -> None:
    """Call it inside the transaction that stores the news: whoever answers waits for that."""
    with suppress(FileNotFoundError):  # No session has ever listened.
        (_folder() / _BELL).write_bytes(os.urandom(8).hex().encode())


def answer(listener: str, token: bytes) -> None:
    make_private(_folder().parent)
    _folder().mkdir(exist_ok=True)
    _file_of(listener).write_bytes(token)


def last_answered(listener: str) -> float:
    """Now, for a listener that is not known yet."""
    try:
        return _file_of(listener).stat().st_mtime
    except FileNotFoundError:
        return time.time()


def hang_up(listener: str) -> None:
    """Remove its file, and those of the listeners that never said that they had ended."""
    _file_of(listener).unlink(missing_ok=True)
    for file in _folder().glob("[!.]*"):
        with suppress(FileNotFoundError):
            if time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                file.unlink()


def _folder() -> Path:
    return data_home() / "listeners"


def _file_of(listener: str) -> Path:
    return _folder() / f"_{listener.encode(errors='replace')[-100:].hex()}"


def _read(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except OSError:
        return None
