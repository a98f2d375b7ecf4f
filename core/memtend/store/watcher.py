"""Following a folder as it is written to."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import watchfiles

from memtend.folder.layout import is_memory_file, is_memory_folder, name_problem
from memtend.store.store import Store

_QUIET_MS = 20
_LONGEST_BATCH_MS = 200
_TICK_MS = 300


def watch(
    store: Store, stop: threading.Event, poll: Callable[[], Iterable[str]] = tuple
) -> Iterator[None]:
    """Keep the store caught up until `stop`, yielding whenever there is something new to show.

    That includes what other memtend processes add to history. At each tick, `poll` names any files
    outside the folder that are worth a look.
    """
    last_state = None
    for paths in _paths_to_check(store, stop):
        outside = poll()
        store.catch_up(None if paths is None else paths.union(outside))
        state = (store.catalog.mark, store.history.database.value("PRAGMA data_version"))
        if state != last_state:
            last_state = state
            yield


def changed_files(
    folders: Iterable[Path], stop: threading.Event, quiet_ms: int, longest_ms: int, tick_ms: int
) -> Iterator[set[Path]]:
    """Batches of changed files, each ended by a lull or by its age. Idle ticks are empty."""
    batches = watchfiles.watch(
        *folders,
        watch_filter=None,
        step=quiet_ms,
        debounce=longest_ms,
        rust_timeout=tick_ms,
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=True,
    )
    for batch in batches:
        yield {Path(file) for _, file in batch}


def _paths_to_check(store: Store, stop: threading.Event) -> Iterator[set[str] | None]:
    """The paths worth a look, or None for all of them. Outlives the folder itself."""
    while not stop.is_set():
        yield None
        # watchfiles gives up with a RuntimeError at a name that is not UTF-8, or when the system
        # has no watcher to spare. Starting again each tick then amounts to polling.
        with suppress(FileNotFoundError, RuntimeError):
            yield from _paths_to_check_while_folder_lasts(store, stop)
            continue
        stop.wait(_TICK_MS / 1000)


def _paths_to_check_while_folder_lasts(
    store: Store, stop: threading.Event
) -> Iterator[set[str] | None]:
    """A watch goes silent when its folder is replaced, so this ends when that happens."""
    identity = store.root.stat()
    batches = changed_files([store.root], stop, _QUIET_MS, _LONGEST_BATCH_MS, _TICK_MS)
    for number, files in enumerate(batches):
        if store.root in files or not os.path.samestat(identity, store.root.stat()):
            return
        # The first full look covers what was written while the watch was being set up.
        yield _memory_paths(store, files) if number else None


def _memory_paths(store: Store, files: Iterable[Path]) -> set[str] | None:
    paths = set()
    for file in files:
        if not file.is_relative_to(store.root) or file.parent.resolve() != file.parent:
            continue
        path = file.relative_to(store.root).as_posix()
        if name_problem(path) or store.history.heads.any_under(path):
            return None
        # Files can appear in a new folder before it is being watched.
        if is_memory_folder(path) and file.is_dir():
            return None
        if is_memory_file(path):
            paths.add(path)
    return paths
