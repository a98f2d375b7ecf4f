"""The scripted agent of the demo."""

import threading
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from memtend.base.errors import MemtendError
from memtend.store.store import Store

Step = dict[str, Any]


def read_script() -> list[Step]:
    text = Path(__file__).with_name("script.toml").read_text(encoding="utf-8")
    return list(tomllib.loads(text)["step"])


def perform(folder: Path, steps: Iterable[Step], stop: threading.Event) -> None:
    """Take each step after its pause, until there are no more or `stop` is set."""
    with Store.open(folder, actor="agent") as store:
        for step in steps:
            if stop.wait(step["pause"]):
                return
            # The person is free to prune or rewrite what a step is about.
            with suppress(MemtendError):
                _take(store, step)


def _take(store: Store, step: Step) -> None:
    if "add" in step:
        store.add(**step["add"])
        return
    path = store.entry(step["path"]).path
    text = store.read(path)
    store.save(path, text.replace(step["old"], step["new"]), base=text)
