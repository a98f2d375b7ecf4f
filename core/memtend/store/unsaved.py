"""Keeping text that was typed but not saved, as a version in history."""

import shlex
import time

from memtend.base.characters import encode
from memtend.history.records import Change
from memtend.store.store import Store


def keep_draft(store: Store, path: str, text: str) -> None:
    history = store.history
    with history.database.transaction():
        current = history.heads.get(path).blob
        blob = history.blobs.put(encode(text), current)
        change = Change(0, 0, time.time(), store.actor, "draft", path, current, blob, seen=True)
        history.append([change], together=True)


def set_aside(store: Store, path: str, text: str) -> str:
    """Keep `text` in history, and return a sentence that says how to get it back."""
    store.keep_draft(path, text)
    draft = next(change for change in store.log(path) if change.action == "draft")
    command = shlex.join(["memtend", "show", path, "--version", str(draft.id)])
    return f"Your text is kept as a draft in history: {command}"
