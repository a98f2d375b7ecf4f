"""The scripted agent of the demo."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from memtend.base.clock import DAY
from memtend.base.errors import MemtendError
from memtend.demo.data import read_toml
from memtend.store.store import Store

Step = dict[str, Any]

_SESSION = "demo"


def read_script() -> list[Step]:
    return list(read_toml("script.toml")["step"])


def perform(folder: Path, steps: Iterable[Step], stop: threading.Event) -> None:
    """Take each step after its pause, until there are no more or `stop` is set."""
    with Store.open(folder, actor="agent") as store:
        for step in steps:
            if stop.wait(step["pause"]):
                return
            # The person is free to prune or rewrite what a step is about.
            with suppress(MemtendError):
                _take(store, step)


def relive(store: Store, sessions: Iterable[Step]) -> None:
    """Record the use that earlier sessions made of the store."""
    for session in sessions:
        ago = session["days_ago"] * DAY
        _recall(store, session["prompt"], ago)
        for path in session["read"]:
            store.history.usage.note_read(_SESSION, path, ago)


def _recall(store: Store, prompt: str, ago: float = 0) -> None:
    reasons = {hit.path: hit.why for hit in store.recall(prompt)}
    store.history.usage.note_recalls(_SESSION, reasons, ago)


def _take(store: Store, step: Step) -> None:
    if "prompt" in step:
        _recall(store, step["prompt"])
        return
    if "add" in step:
        store.add(**step["add"])
        return
    path = store.entry(step["path"]).path
    text = store.read(path)
    store.save(path, text.replace(step["old"], step["new"]), base=text)
