"""Keeping the catalog up to date with history."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from memtend.base.database import Lock
from memtend.base.errors import DamagedDatabaseError
from memtend.folder.entry import FileState
from memtend.folder.layout import name_problem
from memtend.folder.scan import link_in, read_target
from memtend.history.heads import Head
from memtend.history.history import History
from memtend.search.catalog import Catalog
from memtend.search.filters import Filter
from memtend.search.hits import Hit
from memtend.store.symlinks import is_withheld

if TYPE_CHECKING:
    from memtend.store.store import Store

# Called with how many files are done, and how many there are.
Progress = Callable[[int, int], None]


def backlog(catalog: Catalog, history: History) -> int:
    """How many files the catalog is behind; at least one if it is behind at all."""
    if catalog.mark == history.mark:
        return 0
    return history.heads.count_since(_revision_held(catalog, history)) or 1


def update(catalog: Catalog, history: History, progress: Progress | None = None) -> None:
    """Give the catalog what changed since it was last fed. The caller holds the store's lock."""
    if catalog.mark == (mark := history.mark):
        return
    if not (revision := _revision_held(catalog, history)):
        catalog.reset()
    catalog.update(_states(history, history.heads.since(revision), progress), mark)


def refill(lock: Lock, history: History, catalog: Catalog) -> None:
    with lock.transaction():
        update(catalog, history)


@contextmanager
def ignoring_damage(catalog: Catalog) -> Iterator[None]:
    """Go on if the catalog turns out to be damaged: it has then rebuilt itself already."""
    try:
        yield
    except DamagedDatabaseError as error:
        if error.path != catalog.path:
            raise


def state_of(history: History, head: Head, *, withheld: bool) -> FileState:
    problem = head.problem or name_problem(head.path)
    state = FileState(head.path, None, head.created, head.modified_ns / 1e9, problem)
    if link := link_in(head.problem):
        data = b"" if withheld else read_target(head.problem)
        return state._replace(data=data, problem="", target=link, withheld=withheld)
    if head.blob is None or head.problem:
        return state
    return state._replace(data=history.blobs.get(head.blob))


def _revision_held(catalog: Catalog, history: History) -> int:
    """The revision of history that the catalog holds; 0 if this history never had that state."""
    epoch, _, revision = catalog.mark.partition(":")
    is_ours = epoch == history.fact("epoch") and int(revision) <= history.heads.revision
    return int(revision) if is_ours else 0


def _states(history: History, heads: list[Head], progress: Progress | None) -> Iterator[FileState]:
    for done, head in enumerate(heads):
        yield state_of(history, head, withheld=is_withheld(history, head))
        if progress:
            progress(done, len(heads))


def search_withheld(store: "Store", text: str, limit: int, where: Filter) -> list[Hit]:
    """Search, for the person, the targets that the agent's cache does not hold yet."""
    from tempfile import TemporaryDirectory

    from memtend.search.fulltext import search

    heads = (store.history.heads.get(entry.path) for entry in store.catalog.withheld())
    with (
        TemporaryDirectory(prefix="memtend-") as folder,
        closing(Catalog(Path(folder, "cache.db"))) as own,
    ):
        own.update((state_of(store.history, h, withheld=False) for h in heads), "")
        return search(own, text, limit, where)
