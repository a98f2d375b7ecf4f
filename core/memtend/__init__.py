"""memtend: a terminal companion for an AI agent's file-based memory.

The names in `__all__` are the public interface; the modules behind them are internal.
"""

from importlib import import_module

# Not imported from `typing`, for which the quickest hooks have no time.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from memtend.base.errors import (
        AmbiguousEntryError,
        ConflictError,
        EntryNotFoundError,
        MemtendError,
        NewerFormatError,
        NoStoreError,
    )
    from memtend.folder.entry import Entry
    from memtend.history.records import Change, Operation
    from memtend.search.hits import Filter, Hit
    from memtend.sessions.archive import Sessions
    from memtend.store.store import Store

__all__ = [
    "AmbiguousEntryError",
    "Change",
    "ConflictError",
    "Entry",
    "EntryNotFoundError",
    "Filter",
    "Hit",
    "MemtendError",
    "NewerFormatError",
    "NoStoreError",
    "Operation",
    "Sessions",
    "Store",
]

_MODULES = {
    "Change": "history.records",
    "Entry": "folder.entry",
    "Filter": "search.hits",
    "Hit": "search.hits",
    "Operation": "history.records",
    "Sessions": "sessions.archive",
    "Store": "store.store",
}


def __getattr__(name: str) -> object:
    # Lazy, because a hook has only milliseconds for its imports.
    if name not in __all__:
        raise AttributeError(f"module 'memtend' has no attribute '{name}'")
    return getattr(import_module(f"memtend.{_MODULES.get(name, 'base.errors')}"), name)
