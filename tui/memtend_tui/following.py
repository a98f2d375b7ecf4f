"""The thread that keeps the store level with the disk, and what it tells the app."""

import threading
import time
from dataclasses import dataclass

from textual.app import App
from textual.message import Message

from memtend.base.errors import MemtendError
from memtend.base.text import printable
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

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, Progressed)


def follow(store: Store, app: App[None], stop: threading.Event) -> None:
    """Catch up, then report every change until `stop` is set. Outlives a failing disk."""
    from memtend.store.watcher import watch

    next_report = 0.0

    def report_progress(done: int, total: int) -> None:
        nonlocal next_report
        if (now := time.monotonic()) >= next_report:
            next_report = now + _PROGRESS_SECONDS
            app.post_message(Progressed(done, total, store))

    complaint = ""
    while not stop.is_set():
        try:
            try:
                # The first frame has only the start of the list. The catalog keeps what is read here.
                store.catalog.entries()
                app.post_message(StoreChanged())
                store.catch_up(progress=report_progress)
            finally:
                app.post_message(CaughtUp(store))
            for _ in watch(store, stop):
                app.post_message(StoreChanged())
        except (MemtendError, OSError) as error:
            if str(error) != complaint:
                complaint = str(error)
                app.notify(printable(complaint), severity="error", timeout=30, markup=False)
            stop.wait(_RETRY_SECONDS)
