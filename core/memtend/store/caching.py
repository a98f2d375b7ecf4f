"""Keeping the catalog level with history."""

from collections.abc import Iterator

from memtend.folder.entry import FileState
from memtend.history.heads import Head
from memtend.history.history import History
from memtend.search.catalog import Catalog
from memtend.store.observing import Progress


def current_mark(history: History) -> str:
    return f"{history.fact('epoch')}:{history.heads.revision}"


def level(catalog: Catalog, history: History, progress: Progress | None = None) -> None:
    """Give the catalog what changed since it was last fed. The caller holds the store's lock."""
    mark = current_mark(history)
    if catalog.mark == mark:
        return
    epoch, _, revision = catalog.mark.partition(":")
    if epoch != history.fact("epoch") or int(revision) > history.heads.revision:
        catalog.reset()
        revision = "0"
    catalog.update(_states(history, history.heads.since(int(revision)), progress), mark)


def _states(history: History, heads: list[Head], progress: Progress | None) -> Iterator[FileState]:
    for done, head in enumerate(heads):
        data = None if head.blob is None or head.problem else history.blobs.get(head.blob)
        yield FileState(head.path, data, head.created, head.modified_ns / 1e9, head.problem)
        if progress:
            progress(done, len(heads))
