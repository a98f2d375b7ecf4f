"""The thread that keeps the store level with the disk, and what it tells the app."""

import threading
from dataclasses import dataclass

from textual.app import App
from textual.message import Message

from memtend.base.errors import MemtendError
from memtend.base.text import printable
from memtend.store.store import Store

_RETRY_SECONDS = 5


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

    def report_progress(done: int, total: int) -> None:
        app.post_message(Progressed(done, total, store))

    complaint = ""
    while not stop.is_set():
        try:
            try:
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
