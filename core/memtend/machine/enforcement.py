"""Whether any store on this machine has something that can stop a tool call."""

import os
from contextlib import suppress
from typing import Literal

from memtend.base.errors import MemtendError
from memtend.base.paths import data_home
from memtend.history.history import History
from memtend.store.registry import open_registry

# The most far-reaching that there is. Whatever sees a guarded call also sees a locked file.
Enforced = Literal["guards", "locks", ""]


def enforced_anywhere() -> Enforced:
    """One that rests counts too, since an undo wakes it."""
    if not data_home().is_dir():
        return ""
    with open_registry() as registry:
        homes = [registry.home_of(each) for each in registry.all() if os.path.isdir(each.root)]
    found: Enforced = ""
    for file in filter(os.path.exists, (home / "history.db" for home in homes)):
        with suppress(MemtendError), (history := History(file)).database:
            if history.guards.any():
                return "guards"
            if history.locks.all(pruned=True):
                found = "locks"
    return found
