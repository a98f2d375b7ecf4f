"""Whether a session may have news, told from two small files and without opening any store.

The token changes whenever the person decides something in any store. Each listener has a file with
the token as it was when it last got its news. The quickest hooks ask, so no `pathlib`.
"""

import os
import time
from contextlib import suppress

from memtend.base.environment import data_folder

_TOKEN_FILE = ".bell"
_KEPT_SECONDS = 30 * 24 * 3600


def may_have_news(listener: str) -> bool:
    """True also for a listener that is not known yet."""
    return _read(_file_of(listener)) != current()


def current() -> bytes:
    return _read(os.path.join(_folder(), _TOKEN_FILE)) or b""


def renew() -> None:
    """Call it inside the transaction that stores the news: its readers wait for that."""
    with suppress(FileNotFoundError):  # No session has ever listened.
        _write(os.path.join(_folder(), _TOKEN_FILE), os.urandom(8).hex().encode())


def mark_heard(listener: str, token: bytes) -> None:
    from memtend.base.paths import data_home, make_private

    make_private(data_home())
    os.makedirs(_folder(), exist_ok=True)
    _write(_file_of(listener), token)


def last_heard(listener: str) -> float:
    """Now, for a listener that is not known yet."""
    try:
        return os.path.getmtime(_file_of(listener))
    except FileNotFoundError:
        return time.time()


def drop_listener(listener: str) -> None:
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
