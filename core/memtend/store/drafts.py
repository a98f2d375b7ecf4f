"""Text that was typed but could not be saved, or was not."""

import shlex

from memtend.store.store import Store


def set_aside(store: Store, path: str, text: str) -> str:
    """Keep `text` in history, and return a sentence that says how to get it back."""
    store.keep_draft(path, text)
    draft = next(change for change in store.log(path) if change.action == "draft")
    command = shlex.join(["memtend", "show", path, "--version", str(draft.id)])
    return f"Your text is kept as a draft in history: {command}"
