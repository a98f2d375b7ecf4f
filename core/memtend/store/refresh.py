"""Bringing history and the catalog up to date with the folder, before anything is read.

Every file is always looked at. In a large folder, matching each with its head costs half as
much again, so a look that finds no change leaves a fingerprint for the next to compare instead.
"""

import json
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from memtend.folder.scan import (
    UNSURE,
    fingerprint,
    has_more_than,
    survey,
)
from memtend.history.history import History
from memtend.history.records import Change
from memtend.store.storage import MaybeChanged, Progress, Storage

# With fewer files than this, a fingerprint saves less than it takes to keep.
LARGE = 500
# And with fewer than this, taking it is quicker than starting a process to take it.
HUGE = 2_000


S = TypeVar("S", bound=Storage)
P = ParamSpec("P")
T = TypeVar("T")


# Quoted whole: `typing` would compile a quoted part, which costs a hook a millisecond.
def retried_on_cache_damage(
    function: "Callable[Concatenate[S, P], T]",
) -> "Callable[Concatenate[S, P], T]":
    """A catalog that finds itself damaged is made anew, so a second try works."""

    @wraps(function)
    def call(store: S, /, *arguments: P.args, **options: P.kwargs) -> T:
        with store.ignoring_cache_damage():
            return function(store, *arguments, **options)
        catch_up(store, ())
        return function(store, *arguments, **options)

    return call


def catch_up(
    store: Storage, paths: Collection[str] | None = None, progress: Progress | None = None
) -> list[Change]:
    # What the first look finds counts as seen, so it must not miss a file.
    if paths is None or (paths and store.history.fact("found") is None):
        return _take_in_whole(store, maybe_changed(store.root, store.history), progress)
    return _take_in(store, store.maybe_changed(paths), progress)


def catch_up_within(store: Storage, most: int) -> bool:
    room = most - store.backlog()
    # While a first index is due or under way, even looking at every file would take too long.
    if room < 0 or (not store.history.latest and has_more_than(store.root, room)):
        return False
    found = maybe_changed(store.root, store.history)
    if len(found) > room:
        return False
    _take_in_whole(store, found)
    return True


def read_caught_up(store: Storage, catch_up: Callable[[], object], read: Callable[[], T]) -> T:
    """What `read` gives after `catch_up`. It may be called twice, so it must leave no trace.

    A store that `may_fork` reads at once, while another core takes the fingerprint of a huge
    folder. That answer stands only if the fingerprint is the same.
    """
    last = _read(_note_of(store.history)) if store.may_fork else {}
    if last.get("is_huge") and last.get("fingerprint") and _awaits_only_a_look(store, last):
        from memtend.base.cores import fork_check

        folders, expected = last["folders"], last["fingerprint"]
        if is_unchanged := fork_check(lambda: fingerprint(store.root, folders) == expected):
            try:
                answer = read()
            finally:
                stands = is_unchanged()
            if stands:
                return answer
    catch_up()
    return read()


def maybe_changed(root: Path, history: History) -> MaybeChanged:
    """The files that may have changed, in the whole folder and among the instruction files."""
    followed = dict.fromkeys(history.instruction_files.maybe_changed(), True)
    return _maybe_changed_inside(root, history) | followed


def _maybe_changed_inside(root: Path, history: History) -> MaybeChanged:
    note = _note_of(history)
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
        look = {"mark": mark, "folders": folders, "fingerprint": proven}
        with suppress(OSError):
            note.write_text(json.dumps(look | {"is_huge": len(stamps) >= HUGE}))
    return {}


def _awaits_only_a_look(store: Storage, last: dict[str, Any]) -> bool:
    """Whether catching up would do nothing, if the folder is as it was at the last look."""
    history = store.history
    return last.get("mark") == history.mark and not (
        _has_work(store)
        or store.has_transfer_to_settle()
        or history.instruction_files.maybe_changed()
    )


def _has_work(store: Storage) -> bool:
    history = store.history
    return bool(store.backlog() or history.spool.names() or history.has_unfinished_work())


def _note_of(history: History) -> Path:
    return history.database.path.with_name("last-look.json")


def _read(note: Path) -> dict[str, Any]:
    """The note of the last look. It has no lock: a lost or torn one costs one slower look."""
    with suppress(OSError, ValueError):
        match json.loads(note.read_bytes()):
            case {"folders": list(folders)} as last if all(isinstance(f, str) for f in folders):
                return dict(last)
    return {}


def _take_in_whole(
    store: Storage, found: MaybeChanged, progress: Progress | None = None
) -> list[Change]:
    """Finding an empty folder is a first look too: what comes later is news."""
    changes = _take_in(store, found, progress)
    if not found and store.history.fact("found") is None and store.root.is_dir():
        store.history.set_fact("found", store.history.latest)
    return changes


@retried_on_cache_damage
def _take_in(store: Storage, found: MaybeChanged, progress: Progress | None = None) -> list[Change]:
    history = store.history
    if not (found or _has_work(store)):
        return []
    from memtend.store.outside_changes import record

    with store.lock.transaction():
        if history.has_unfinished_work():
            from memtend.store.forget import finish_forgetting
            from memtend.store.intents import take_back

            take_back(store.root, history)
            finish_forgetting(store)
            found = maybe_changed(store.root, history)
        changes = record(store, found, progress)
        store.update_catalog(progress)
    return changes
