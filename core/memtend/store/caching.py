"""Keeping the catalog level with history."""

from collections.abc import Iterator
from contextlib import contextmanager

from memtend.base.database import Database
from memtend.base.errors import DamagedDatabaseError
from memtend.folder.entry import FileState
from memtend.history.heads import Head
from memtend.history.history import History
from memtend.search.catalog import Catalog
from memtend.store.observing import Progress


def backlog(catalog: Catalog, history: History) -> int:
    """How many files the catalog is behind; at least one if it is behind at all."""
    if catalog.mark == history.mark:
        return 0
    return history.heads.count_since(_revision_held(catalog, history)) or 1


def level(catalog: Catalog, history: History, progress: Progress | None = None) -> None:
    """Give the catalog what changed since it was last fed. The caller holds the store's lock."""
    if catalog.mark == history.mark:
        return
    if not (revision := _revision_held(catalog, history)):
        catalog.reset()
    catalog.update(_states(history, history.heads.since(revision), progress), history.mark)


def refill(lock: Database, history: History, catalog: Catalog) -> None:
    with lock.transaction():
        level(catalog, history)


@contextmanager
def unless_rebuilt(catalog: Catalog) -> Iterator[None]:
    """For upkeep that a catalog no longer needs once it has found itself damaged."""
    try:
        yield
    except DamagedDatabaseError as error:
        if error.path != catalog.path:
            raise


def _revision_held(catalog: Catalog, history: History) -> int:
    """0 if the catalog was filled from another history, or from a later state of this one."""
    epoch, _, revision = catalog.mark.partition(":")
    is_ours = epoch == history.fact("epoch") and int(revision) <= history.heads.revision
    return int(revision) if is_ours else 0


def _states(history: History, heads: list[Head], progress: Progress | None) -> Iterator[FileState]:
    for done, head in enumerate(heads):
        data = None if head.blob is None or head.problem else history.blobs.get(head.blob)
        yield FileState(head.path, data, head.created, head.modified_ns / 1e9, head.problem)
        if progress:
            progress(done, len(heads))
