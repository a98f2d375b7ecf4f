"""Looking at a folder, which changes nothing in it."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from memtend.base.errors import MemtendError
from memtend.base.paths import real_path
from memtend.folder.layout import (
    extensions_in,
    is_instruction_file,
    is_memory_file,
    is_memory_folder,
)

MAX_FILE_BYTES = 10 * 1024 * 1024
MAX_FILES = 500_000

# The stamp of a file that has to be read to know whether it changed.
UNSURE = 0

_NS_PER_SECOND = 1_000_000_000
_REPLACEMENT = "\ufffd"
# Clocks differ, but an mtime further ahead than this is wrong.
_MOST_AHEAD_NS = 24 * 3600 * _NS_PER_SECOND
_MARKDOWN = (".md", ".markdown", ".mdc")
# How the problem of a link that may be followed starts. History stores it, so it never changes.
_LINK = "It is a symbolic link to "
_LINK_OUT = "It is a symbolic link out of the folder, to "
# A listing on Windows gives no inode, and the stamp must not depend on who asked.
_identity = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns", *["st_ino"] * (os.name != "nt"))

_Stamper = Callable[["os.DirEntry[str]"], int]


class Reading(NamedTuple):
    """A file as it is on disk. `data` is None if `problem` kept it unread."""

    data: bytes | None
    problem: str = ""
    stamp: int = UNSURE
    modified_ns: int = 0
    changed: float = 0.0


def survey(root: Path) -> tuple[dict[str, int], list[str]]:
    """The stamp of each memory file or unlistable subfolder, and the folders gone through."""
    return _scan(root, stamp_of)


def fingerprint(root: Path, folders: Iterable[str]) -> int | None:
    """A number that differs once any name or stamp in these folders has. None if unsure."""
    if sys.platform == "win32":
        return None  # There a listing brings the stamps along, so `survey` is quicker.
    parts = []
    try:
        for folder in folders:
            with _opened(root / folder) as opened:
                names = os.listdir(opened)
                # As a number, since the hash of a text differs from run to run.
                parts.append(int.from_bytes(os.fsencode("/".join(names))))
                parts += [hash(_identity(os.stat(name, dir_fd=opened))) for name in names]
    except OSError:
        return None
    return hash(tuple(parts))


def has_more_than(root: Path, count: int) -> bool:
    """Whether the top folder alone has more memory files. It reads no further than it must."""
    with suppress(OSError), os.scandir(root) as items:
        files = (item for item in items if is_memory_file(item.name))
        return any(islice(files, count, None))
    return False


def modification_times(root: Path) -> dict[str, int]:
    """The mtime of each memory file in nanoseconds, or 0 where it cannot be read."""
    return _scan(root, _modified_ns)[0]


def stamp_of(file: "Path | os.DirEntry[str]") -> int:
    """A number that differs once the file has changed, even if its mtime was kept."""
    try:
        stamp = hash(_identity(file.stat()))
        return _of_link(stamp) if file.is_symlink() else stamp
    except OSError:
        return UNSURE


def quick_stamp(path: str) -> int:
    """`stamp_of` an ordinary file, by one call to the system. For a link, it is the link's own."""
    try:
        return hash(_identity(os.lstat(path)))
    except OSError:
        return UNSURE


def is_own_name(path: str) -> bool:
    """Whether no part of this absolute path is a symbolic link."""
    return real_path(path) == Path(path)


def link_in(problem: str) -> str:
    """Where the file leads, if its only problem is that it is a link to a Markdown file."""
    start = _LINK_OUT if leads_out(problem) else _LINK
    return problem.removeprefix(start) if problem.startswith(start) else ""


def leads_out(problem: str) -> bool:
    return problem.startswith(_LINK_OUT)


def read_target(problem: str) -> bytes:
    """The text behind the link that has this problem. Empty if another link has taken its place."""
    target = Path(link_in(problem))
    if not target.name or os.path.realpath(target) != str(target):
        return b""
    reading = read_file(target.parent, target.name)
    return (reading and reading.data) or b""


def read_file(root: Path, path: str) -> Reading | None:
    """None if there is no such file. A link is never followed: see `read_target`."""
    file = root / path
    # A link that has taken an instruction file's place leads to another, followed by itself.
    if is_instruction_file(path) and not is_own_name(path):
        return None
    try:
        status = file.lstat()
        if stat.S_ISLNK(status.st_mode):
            return _read_link(root, file, status)
        if problem := _reason_not_to_read(status):
            return _reading(status, None, problem)
        return _reading(status, file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        if _REPLACEMENT in path and path in survey(root)[0]:
            return Reading(None, "Its file name is not UTF-8. Rename it.")
        return None
    except OSError as error:
        return Reading(None, f"It cannot be read: {error.strerror}.")


def _scan(root: Path, stamp: _Stamper) -> tuple[dict[str, int], list[str]]:
    stamps: dict[str, int] = {}
    folders = [""]
    for prefix in folders:
        try:
            folders += _scan_one_folder(root, prefix, stamps, stamp)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            if not prefix:
                raise MemtendError(f"Cannot list {root}: {error.strerror}.") from error
            stamps[_storable(prefix.rstrip("/"))] = UNSURE
    return stamps, folders


def _modified_ns(file: "os.DirEntry[str]") -> int:
    try:
        return _believable_ns(file.stat())
    except OSError:
        return 0


def _believable_ns(status: os.stat_result) -> int:
    now = time.time_ns()
    is_wrong = status.st_mtime_ns > now + _MOST_AHEAD_NS
    return max(min(status.st_ctime_ns, now) if is_wrong else status.st_mtime_ns, 0)


def _scan_one_folder(root: Path, prefix: str, stamps: dict[str, int], stamp: _Stamper) -> list[str]:
    """Every command and hook runs this loop over every file, hence the shortcuts."""
    subfolders = []
    extensions = extensions_in(prefix)
    with _listing(root / prefix) as items:
        for item in items:
            name = item.name
            path = prefix + name
            if item.is_dir(follow_symlinks=False):
                if is_memory_folder(path):
                    subfolders.append(path + "/")
            elif name[0] != "." and name.lower().endswith(extensions):
                stamps[path if path.isascii() else _storable(path)] = stamp(item)
                if len(stamps) > MAX_FILES:
                    raise MemtendError(
                        f"{root} holds over {MAX_FILES:,} Markdown files. Is it the right folder?"
                    )
    return subfolders


@contextmanager
def _listing(folder: Path) -> Iterator[Iterable["os.DirEntry[str]"]]:
    """Through a descriptor where the platform can, so that each stat skips the walk from `/`."""
    with ExitStack() as stack:
        target: Path | int = folder
        if sys.platform != "win32":
            target = stack.enter_context(_opened(folder))
        yield stack.enter_context(os.scandir(target))


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | getattr(os, "O_DIRECTORY", 0))
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _storable(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")


def _reading(status: os.stat_result, data: bytes | None, problem: str = "") -> Reading:
    # A second write within the same tick of the file system's clock would not move the stamp.
    changed_ns = _changed_ns(status)
    tick = 2.0 if changed_ns % _NS_PER_SECOND == 0 else 0.02
    settled = abs(time.time() - changed_ns / _NS_PER_SECOND) > tick
    stamp = hash(_identity(status)) if settled else UNSURE
    return Reading(data, problem, stamp, _believable_ns(status), changed_ns / _NS_PER_SECOND)


def _changed_ns(status: os.stat_result) -> int:
    """On Windows and on FAT, ctime is when the file was created, so a later mtime counts."""
    is_plausible = status.st_mtime_ns <= time.time_ns()
    return max(status.st_ctime_ns, status.st_mtime_ns if is_plausible else 0)


def _read_link(root: Path, file: Path, own: os.stat_result) -> Reading:
    target = real_path(file)
    if not os.path.exists(target):
        return _reading(own, None, "It is a symbolic link that leads nowhere.")
    status = target.stat()
    if target.suffix.lower() not in _MARKDOWN:
        problem = "It is a symbolic link, and what it leads to is not a Markdown file."
    elif not os.access(target, os.R_OK) or not str(target).isprintable():
        problem = "It is a symbolic link, and what it leads to cannot be read."
    else:
        start = _LINK if target.is_relative_to(root) else _LINK_OUT
        problem = _reason_not_to_read(status) or f"{start}{target}"
    reading = _reading(status, None, problem)
    return reading._replace(stamp=reading.stamp and _of_link(reading.stamp))


def _of_link(stamp: int) -> int:
    """A file that was moved away, and linked to, must not pass for unchanged."""
    return hash((stamp, stat.S_IFLNK))


def _reason_not_to_read(status: os.stat_result) -> str:
    if stat.S_ISDIR(status.st_mode):
        return "It is a folder that cannot be read."
    if not stat.S_ISREG(status.st_mode):
        return "It is not an ordinary file."
    if status.st_size > MAX_FILE_BYTES:
        return f"It is larger than the {MAX_FILE_BYTES >> 20} MB that memtend reads."
    return ""
