"""Hooks fail in silence, so `doctor` reads here what went wrong, and whether they run at all."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from memtend.base.characters import printable
from memtend.base.errors import MemtendError
from memtend.base.paths import data_home, make_private

_KEPT = 50


class Failure(NamedTuple):
    time: float
    event: str
    message: str


@contextmanager
def logged(event: str) -> Iterator[None]:
    """Log any failure in the block, and carry on after it."""
    try:
        yield
    except Exception as error:
        is_expected = isinstance(error, MemtendError)
        record_failure(event, str(error) if is_expected else f"{type(error).__name__}: {error}")


def record_failure(event: str, message: str) -> None:
    failures = [*recent_failures(), Failure(time.time(), event, printable(message[:500]))]
    with suppress(OSError):
        make_private(data_home())
        _log().write_text(json.dumps(failures[-_KEPT:], indent=1), encoding="utf-8")


def recent_failures() -> list[Failure]:
    """Oldest first."""
    with suppress(OSError, ValueError, TypeError):
        return [Failure(*fields) for fields in json.loads(_log().read_bytes())]
    return []


def failures_stamp() -> int:
    """It differs once a failure has been logged."""
    with suppress(OSError):
        return _log().stat().st_mtime_ns
    return 0


def record_run() -> None:
    make_private(data_home())
    _heartbeat().touch()


def last_run() -> float | None:
    with suppress(OSError):
        return _heartbeat().stat().st_mtime
    return None


def _log() -> Path:
    return data_home() / "hook-failures.json"


def _heartbeat() -> Path:
    return data_home() / "hook-ran"
