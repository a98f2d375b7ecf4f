"""Whether a session may have news, told from two small files and without opening any store.

The bell rings, with a new token, whenever the person decides something in any store. Each listener
has a file with the last token that it has answered. The quickest hooks ask, so no `pathlib`.
"""

import os
import time
from contextlib import suppress

from memtend.base.environment import data_folder

_BELL = ".bell"
_KEPT_SECONDS = 30 * 24 * 3600


def may_have_news(listener: str) -> bool:
    """True also for a listener that is not known yet."""
    return _read(_file_of(listener)) != last_ring()


def last_ring() -> bytes:
    return _read(os.path.join(_folder(), _BELL)) or b""


def ring() -> None:
    """Call it inside the transaction that stores the news: whoever answers waits for that."""
    with suppress(FileNotFoundError):  # No session has ever listened.
        _write(os.path.join(_folder(), _BELL), os.urandom(8).hex().encode())


def answer(listener: str, token: bytes) -> None:
    from memtend.base.paths import data_home, make_private

    make_private(data_home())
    os.makedirs(_folder(), exist_ok=True)
    _write(_file_of(listener), token)


def last_answered(listener: str) -> float:
    """Now, for a listener that is not known yet."""
    try:
        return os.path.getmtime(_file_of(listener))
    except FileNotFoundError:
        return time.time()


def hang_up(listener: str) -> None:
    """Remove its file, and those of the listeners that never said that they had ended."""
    from pathlib import Path

    Path(_file_of(listener)).unlink(missing_ok=True)
    for file in Path(_folder()).glob("[!.]*"):
        with suppress(FileNotFoundError):
            if time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                file.unlink()


def _folder() -> str:
    return os.path.join(data_folder(), "listeners")


def _file_of(listener: str) -> str:
    return os.path.join(_folder(), f"_{listener.encode(errors='replace')[-100:].hex()}")


def _read(path: str) -> bytes | None:
    with suppress(OSError), open(path, "rb") as file:
        return file.read()
    return None


def _write(path: str, token: bytes) -> None:
    with open(path, "wb") as file:
        file.write(token)
