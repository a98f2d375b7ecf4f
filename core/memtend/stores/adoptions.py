"""Whether a folder that was merged into another store still counts as taken care of."""

import os
from pathlib import Path

from memtend.base.errors import MemtendError
from memtend.folder.scan import modification_times
from memtend.history.history import History
from memtend.store.registry import Adoption, Registry, open_registry
from memtend.store.store import Store


def adoptions() -> dict[Path, bool]:
    """For each folder that was ever adopted, whether that still holds.

    It ends when it is undone, when the heir is deleted, or when the old folder is written again.
    """
    with open_registry() as registry:
        return {root: _holds(registry, root, each) for root, each in registry.adoptions().items()}


def _holds(registry: Registry, root: Path, adoption: Adoption) -> bool:
    heir = registry.find(adoption.heir)
    if not (heir and os.path.isdir(heir.root)):
        return False
    try:
        if max(modification_times(root).values(), default=0) > adoption.newest_ns:
            return False
        with Store(registry, heir) as store:
            return not _is_undone(store.history, adoption.operation)
    except MemtendError:
        return False


def _is_undone(history: History, operation: int) -> bool:
    """Read from the log, since the undo stack drops an undone step at the next operation."""
    paths = [change.path for change in history.of_operation(operation) if not change.incidental]
    latest = (change for path in paths for change in history.of_entry(path, 1))
    return bool(paths) and all(each.action == "undo" and each.after is None for each in latest)
