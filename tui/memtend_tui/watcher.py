"""The threads that keep stores level with the disk, and what they tell the app."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from textual.app import App
from textual.message import Message

from memtend.base.characters import printable
from memtend.base.database import on_lock_wait
from memtend.base.errors import MemtendError
from memtend.store.store import Store

_RETRY_SECONDS = 5
_PROGRESS_SECONDS = 0.1


@dataclass
class CaughtUp(Message):
    """What happened while memtend was closed has been read."""

    store: Store


class StoreChanged(Message):
    def can_replace(self, message: Message) -> bool:
        return isinstance(message, StoreChanged)


@dataclass
class Progressed(Message):
    done: int
    total: int
    store: Store | None = None
    verb: str = "reading"

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, Progressed)


class _StoppedError(Exception):
    """Ends a long catching up or a wait for the lock, which quitting would otherwise wait for."""


class _Reporter:
    """Catching up counts through the files twice: for history, then for the cache."""

    def __init__(self, store: Store, app: App[None], stop: threading.Event) -> None:
        self._store = store
        self._app = app
        self._stop = stop
        self._verb = ""
        self._due = 0.0

    def __call__(self, done: int, total: int) -> None:
        if self._stop.is_set():
            raise _StoppedError
        if done == 0:
            self._verb = "indexing" if self._verb else "reading"
        if (now := time.monotonic()) >= self._due:
            self._due = now + _PROGRESS_SECONDS
            self._app.post_message(Progressed(done, total, self._store, self._verb))


def keep_watching(
    what: str, changes: Callable[[], Iterator[None]], app: App[None], stop: threading.Event
) -> None:
    """Report `changes` until `stop` is set. Whatever ends them is told, and they start again."""

    def give_up_when_stopped(waiting: bool) -> None:
        if waiting and stop.is_set():
            raise _StoppedError

    on_lock_wait.set(give_up_when_stopped)
    complaint = ""
    while not stop.is_set():
        try:
            for _ in changes():
                app.post_message(StoreChanged())
                if complaint:
                    complaint = ""
                    app.notify(f"Watching {what} again.")
        except _StoppedError:
            return
        # Not just Exception: that leaves out a panic in the Rust half of watchfiles.
        except BaseException as error:
            cause = str(error) if isinstance(error, MemtendError | OSError) else repr(error)
            if cause != complaint:
                complaint = cause
                message = printable(f"Watching {what} has stopped, and will start again. {cause}")
                app.notify(message, severity="error", timeout=30, markup=False)
            stop.wait(_RETRY_SECONDS)


def store_changes(
    store: Store, app: App[None], stop: threading.Event, poll: Callable[[], list[str]] = list
) -> Iterator[None]:
    """Catch up with what happened while nobody watched, then yield at every change."""
    try:
        # The first frame lists only a screenful.
        app.post_message(StoreChanged())
        store.catch_up(progress=_Reporter(store, app, stop))
    finally:
        app.post_message(CaughtUp(store))
    from memtend.store.watcher import watch

    yield from watch(store, stop, poll)
