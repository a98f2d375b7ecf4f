"""Following a folder as it is written to."""

import os
import platform
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import watchfiles

from memtend.folder.layout import is_memory_file, is_memory_folder, name_problem
from memtend.folder.scan import survey
from memtend.store.store import Store

# The watch also wakes this often while nothing happens, which is most of what idling costs.
_QUIET_MS = 30
_LONGEST_BATCH_MS = 200
_TICK_MS = 300
# The coarsest clock of a disk, in seconds. A save within one tick of the last may leave no trace.
_DISK_TICK = 2.0
_MOUNTS = Path("/proc/mounts")
# On any other, such as a network's, the kernel may not know of a write.
_LOCAL_DISKS = ("ext2", "ext3", "ext4", "btrfs", "xfs", "zfs", "f2fs", "tmpfs", "overlay")
# Every event of inotify's but opening, reading and closing unchanged.
_ANY_CHANGE = 0xFCE


class Tripwire:
    """Tells at once whether anything in a folder has changed since it was `set`.

    `watchfiles` passes events on through a thread, a little late. Linux queues one before the write
    returns, so that queue is asked directly. Where there is none, the wire is always tripped.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._queue = -1
        # The folder that is watched, until the wire is tripped.
        self._watched: os.stat_result | None = None

    def set(self) -> bool:
        """False if it cannot be."""
        self._watched = None
        if sys.platform == "linux":
            with suppress(OSError):
                if not _must_poll(self._root) and _kind_of_disk(self._root) in _LOCAL_DISKS:
                    self._watch()
        return self._watched is not None

    def is_tripped(self) -> bool:
        try:
            # No event tells of a folder further up that was moved, with another put in its place.
            if self._watched and os.path.samestat(self._watched, os.stat(self._root)):
                os.read(self._queue, 4096)
        except BlockingIOError:
            return False
        except OSError:
            pass
        self._watched = None
        return True

    def close(self) -> None:
        if self._queue >= 0:
            os.close(self._queue)
        self._queue, self._watched = -1, None

    def _watch(self) -> None:
        if sys.platform != "linux":
            return
        import ctypes

        system = ctypes.CDLL(None)
        if self._queue < 0:
            self._queue = system.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        with suppress(BlockingIOError):
            while os.read(self._queue, 1 << 16):
                pass
        root, folders = os.stat(self._root), [""]
        for prefix in folders:
            # Before it is listed, so that no new subfolder slips between.
            if system.inotify_add_watch(self._queue, bytes(self._root / prefix), _ANY_CHANGE) < 0:
                return
            with os.scandir(self._root / prefix) as items:
                inside = (prefix + it.name for it in items if it.is_dir(follow_symlinks=False))
                folders += [f"{path}/" for path in inside if is_memory_folder(path)]
        self._watched = root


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
    folders: Collection[Path], stop: threading.Event, quiet_ms: int, longest_ms: int, tick_ms: int
) -> Iterator[set[Path]]:
    """Batches of changed files, each ended by a lull or by its age. Idle ticks are empty."""
    if any(map(_must_poll, folders)):
        yield from _polled(folders, stop, tick_ms)
        return
    batches = watchfiles.watch(
        *folders,
        watch_filter=None,
        step=quiet_ms,
        debounce=longest_ms,
        rust_timeout=tick_ms,
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=True,
        # It would poll all over WSL, and compares only whole seconds when it does.
        force_polling=False,
    )
    for batch in batches:
        yield {Path(file) for _, file in batch}


def _must_poll(folder: Path) -> bool:
    """If the user asks for it, or on a disk of Windows seen from WSL, which reports no changes."""
    if asked := os.environ.get("WATCHFILES_FORCE_POLLING"):
        return asked.lower() not in ("false", "disable", "disabled")
    return "microsoft" in platform.release().lower() and _is_windows_disk(folder)


def _is_windows_disk(folder: Path, mounts: Path = _MOUNTS) -> bool:
    return _kind_of_disk(folder, mounts) in ("9p", "drvfs", "virtiofs")


def _kind_of_disk(folder: Path, mounts: Path = _MOUNTS) -> str:
    kinds = {}
    for line in os.fsdecode(mounts.read_bytes()).splitlines():
        _, place, kind, *_ = line.split(" ")
        kinds[Path(place.replace("\\040", " "))] = kind
    return next((kinds[each] for each in (folder, *folder.parents) if each in kinds), "")


def _polled(folders: Collection[Path], stop: threading.Event, tick_ms: int) -> Iterator[set[Path]]:
    """Compares size, inode and times. A file is named again until its disk's clock has moved."""
    before = [survey(folder)[0] for folder in folders]
    due: dict[Path, float] = {}
    while not stop.wait(tick_ms / 1000):
        after, now = [survey(folder)[0] for folder in folders], time.monotonic()
        for folder, old, new in zip(folders, before, after, strict=True):
            due |= {folder / path: now + _DISK_TICK for path, _ in old.items() ^ new.items()}
        yield set(due)
        before, due = after, {file: until for file, until in due.items() if until > now}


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
