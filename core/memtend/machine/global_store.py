"""The one store for what is true in every project."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from memtend.base.errors import MemtendError, NoStoreError
from memtend.base.settings import GLOBAL_DIR
from memtend.folder.entry import Entry
from memtend.folder.layout import GLOBAL_MARK
from memtend.store.registry import resolved
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.store.new_store import Layout

# Before a path, it tells the agent that the entry is the global store's.
GLOBAL_PREFIX = "global:"

# Seconds to wait for another memtend's lock, and files to take in, on the way to an answer.
_PATIENCE = 0.5
_BACKLOG = 2_000


def global_folder() -> Path:
    """Where the global store is, or would be."""
    return Path(GLOBAL_DIR.read()).expanduser()


def global_root() -> Path | None:
    """The global store, if it is there. While the settings cannot say where, there is none."""
    try:
        folder = global_folder()
    except MemtendError:
        return None
    return resolved(folder) if os.path.isdir(folder) else None


def create_global(layout: "Layout" = "typed") -> Path:
    """Create the global store, marked so that no project takes it for its own memory.

    A folder that is there already may be some project's only memory, so it gets no mark.
    """
    from memtend.store.new_store import create_folder

    if not os.path.isdir(folder := global_folder()):
        create_folder(folder, layout)
        (folder / GLOBAL_MARK).touch()
    return folder


def open_global(project: Path | None = None, *, create: bool = False) -> Store:
    try:
        return Store.open(create_global() if create else global_folder(), project=project)
    except NoStoreError as error:
        error.way_out = "`memtend init --global` creates it."
        raise


def is_global(store: Store) -> bool:
    return store.root == global_root()


def prefix_of(store: Store) -> str:
    """What the agent is given before the paths of this store."""
    return GLOBAL_PREFIX if is_global(store) else ""


@contextmanager
def global_beside(store: Store) -> Iterator[Store | None]:
    """The global store, caught up. None if it is missing, fails to open, or is `store` itself."""
    try:
        other = _beside(store)
    except MemtendError:
        other = None
    try:
        yield other
    finally:
        if other:
            other.close()


def is_copied(shared: Store, entry: Entry, own: Store | None) -> bool:
    """Whether `own` has this global entry too, and will serve it itself."""
    twin = own.catalog.entry(entry.path) if own else None
    if not own or not twin or (twin.description, twin.tier) != (entry.description, entry.tier):
        return False
    return own.catalog.body(twin.path) == shared.catalog.body(entry.path)


def _beside(store: Store) -> Store | None:
    if not (root := global_root()) or root == store.root:
        return None
    other = store.beside(root, _PATIENCE)
    other.catch_up_within(_BACKLOG)
    return other
