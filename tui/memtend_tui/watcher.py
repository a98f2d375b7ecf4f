"""The thread that keeps the store level with the disk, and what it tells the app."""

import threading
import time
from dataclasses import dataclass

from textual.app import App
from textual.message import Message

from memtend.base.characters import printable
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
    """Ends a long catching up, which quitting would otherwise wait for."""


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


def follow(store: Store, app: App[None], stop: threading.Event) -> None:
    """Catch up, then report every change until `stop` is set. Outlives a failing disk."""
    from memtend.store.watcher import watch

    complaint = ""
    while not stop.is_set():
        try:
            try:
                # The first frame lists only a screenful. The catalog keeps what is read here.
                store.catalog.entries()
                app.post_message(StoreChanged())
                store.catch_up(progress=_Reporter(store, app, stop))
            finally:
                app.post_message(CaughtUp(store))
            for _ in watch(store, stop):
                app.post_message(StoreChanged())
                # Read while Live is being drawn, so that the Index finds it ready.
                store.catalog.entries()
        except _StoppedError:
            return
        except (MemtendError, OSError) as error:
            if str(error) != complaint:
                complaint = str(error)
                app.notify(printable(complaint), severity="error", timeout=30, markup=False)
            stop.wait(_RETRY_SECONDS)
