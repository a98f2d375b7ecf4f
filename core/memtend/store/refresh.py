"""Bringing history and the catalog up to date with the folder, before anything is read.

Every file is always looked at. In a large folder, matching each with its head costs half as
much again, so a look that finds no change leaves a fingerprint for the next to compare instead.

`comparing` finds the files that may have changed, `observing` records them in history, and
`caching` passes them on to the catalog.
"""

import json
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from memtend.base.database import Lock
from memtend.base.errors import DamagedDatabaseError
from memtend.base.filenames import may_be_misspelled
from memtend.folder.entry import FileState
from memtend.folder.layout import name_problem
from memtend.folder.scan import (
    UNSURE,
    fingerprint,
    has_more_than,
    link_in,
    read_target,
    stamp_of,
    survey,
)
from memtend.history.heads import Head
from memtend.history.history import History
from memtend.history.records import Change
from memtend.search.catalog import Catalog
from memtend.search.hits import Filter, Hit
from memtend.store.symlinks import is_withheld

if TYPE_CHECKING:
    from memtend.store.store import Store

# Called with how many files are done, and how many there are.
Progress = Callable[[int, int], None]


# With fewer files than this, a fingerprint saves less than it takes to keep.
LARGE = 500

# Paths that may differ from history, each with whether a file there surely has that very spelling.
MaybeChanged = dict[str, bool]


P = ParamSpec("P")
T = TypeVar("T")

_SLOW_LOOK_SECONDS = 0.005
_TRUSTED_SECONDS = 1.0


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


def maybe_changed(
    root: Path, history: History, paths: Collection[str] | None = None
) -> MaybeChanged:
    """The files that may have changed, among `paths` or in the whole folder."""
    if paths is None:
        return _in_whole_folder(root, history)
    stamps = {path: stamp_of(root / path) for path in paths}
    unsure = {path for path in paths if may_be_misspelled(root / path)}
    return {
        path: path not in unsure
        for path, stamp in stamps.items()
        if path in unsure or stamp == UNSURE or stamp != history.heads.get(path).stamp
    }


def _in_whole_folder(root: Path, history: History) -> MaybeChanged:
    note = history.database.path.with_name("last-look.json")
    mark, last = history.mark, _read(note)
    # Not on the first look after a change, so that a run of writes never pays for one.
    seen = fingerprint(root, last["folders"]) if last.get("mark") == mark else None
    if seen is not None and seen == last.get("fingerprint"):
        return {}
    stamps, folders = survey(root)
    known = history.heads.stamps()
    if stamps != known or UNSURE in stamps.values():
        changed = (
            path for path, stamp in stamps.items() if stamp == UNSURE or stamp != known.get(path)
        )
        return dict.fromkeys(changed, True) | dict.fromkeys(known.keys() - stamps.keys(), False)
    if len(stamps) >= LARGE:
        proven = seen if folders == last.get("folders") else None
        with suppress(OSError):
            note.write_text(json.dumps({"mark": mark, "folders": folders, "fingerprint": proven}))
    return {}


def _read(note: Path) -> dict[str, Any]:
    """The note of the last look. It has no lock: a lost or torn one costs one slower look."""
    with suppress(OSError, ValueError):
        match json.loads(note.read_bytes()):
            case {"folders": list(folders)} as last if all(isinstance(f, str) for f in folders):
                return dict(last)
    return {}


# Quoted whole: `typing` would compile a quoted part, which costs a hook a millisecond.
def retried_on_cache_damage(
    function: "Callable[Concatenate[Store, P], T]",
) -> "Callable[Concatenate[Store, P], T]":
    """A catalog that finds itself damaged is made anew, so a second try works."""

    @wraps(function)
    def call(store: "Store", /, *arguments: P.args, **options: P.kwargs) -> T:
        try:
            return function(store, *arguments, **options)
        except DamagedDatabaseError as error:
            if error.path != store.catalog.path:
                raise
            store.catch_up(())
            return function(store, *arguments, **options)

    return call


def catch_up(
    store: "Store", paths: Collection[str] | None, progress: Progress | None
) -> list[Change]:
    return _take_in(store, maybe_changed(store.root, store.history, paths), progress)


def catch_up_within(store: "Store", most: int) -> bool:
    room = most - backlog(store.catalog, store.history)
    # While a first index is due or under way, even looking at every file would take too long.
    if room < 0 or (not store.history.latest and has_more_than(store.root, room)):
        return False
    candidates = maybe_changed(store.root, store.history)
    if len(candidates) > room:
        return False
    _take_in(store, candidates)
    return True


class LastLook:
    """Spares a run of searches in a large folder from looking at every file each time.

    Most programs save by replacing a file, which changes the folder's own stamp. So only an
    edit in place or in a subfolder can be missed, and only for a second.
    """

    def __init__(self) -> None:
        self._trusted = (0.0, 0)  # Until when, and for which stamp of the folder.

    def renew(self, store: "Store") -> None:
        """Catch up, unless a slow look has just found nothing new."""
        started, stamp = time.monotonic(), stamp_of(store.root)
        until, trusted_stamp = self._trusted
        if started > until or stamp != trusted_stamp:
            changed = store.catch_up()
            is_slow = time.monotonic() - started > _SLOW_LOOK_SECONDS and not changed
            self._trusted = (time.monotonic() + _TRUSTED_SECONDS if is_slow else 0.0, stamp)


@retried_on_cache_damage
def _take_in(
    store: "Store", candidates: MaybeChanged, progress: Progress | None = None
) -> list[Change]:
    history = store.history
    is_behind = candidates or backlog(store.catalog, history) or history.spool.names()
    if not (is_behind or history.has_unfinished_work()):
        return []
    from memtend.store.outside_changes import record

    with store.lock.transaction():
        if history.has_unfinished_work():
            from memtend.store.forget import finish_forgetting
            from memtend.store.operations import take_back

            take_back(store.root, history)
            finish_forgetting(store)
            candidates = maybe_changed(store.root, history)
        changes = record(store.root, history, candidates, progress)
        update(store.catalog, history, progress)
    return changes
