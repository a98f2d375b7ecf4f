"""Bringing history and the catalog up to date with the folder, before anything is read.

`comparing` finds the files that may have changed, `observing` records them in history, and
`caching` passes them on to the catalog.
"""

import time
from collections.abc import Callable, Collection
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from memtend.base.errors import DamagedDatabaseError
from memtend.folder.scan import has_more_than, stamp_of
from memtend.history.records import Change
from memtend.store import caching
from memtend.store.caching import Progress
from memtend.store.comparing import Suspects, find_suspects

if TYPE_CHECKING:
    from memtend.store.store import Store

P = ParamSpec("P")
T = TypeVar("T")

_SLOW_LOOK_SECONDS = 0.005
_TRUSTED_SECONDS = 1.0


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
    return _take_in(store, find_suspects(store.root, store.history, paths), progress)


def catch_up_within(store: "Store", most: int) -> bool:
    room = most - caching.backlog(store.catalog, store.history)
    # While a first index is due or under way, even looking at every file would take too long.
    if room < 0 or (not store.history.latest and has_more_than(store.root, room)):
        return False
    suspects = find_suspects(store.root, store.history)
    if len(suspects) > room:
        return False
    _take_in(store, suspects)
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
def _take_in(store: "Store", suspects: Suspects, progress: Progress | None = None) -> list[Change]:
    history = store.history
    is_behind = suspects or caching.backlog(store.catalog, history) or history.spool.names()
    if not (is_behind or history.has_unfinished_work()):
        return []
    from memtend.store.observing import record

    with store.lock.transaction():
        if history.has_unfinished_work():
            from memtend.store.applying import take_back
            from memtend.store.forgetting import finish_forgetting

            take_back(store.root, history)
            finish_forgetting(store)
            suspects = find_suspects(store.root, history)
        changes = record(store.root, history, suspects, progress)
        caching.update(store.catalog, history, progress)
    return changes
