"""Replacing one file at a stroke, and only if it is still the version that was planned on."""

import os
import stat
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from memtend.base.errors import MemtendError
from memtend.folder.layout import is_archived, is_memory_file
from memtend.folder.scan import MAX_FILE_BYTES

MAX_NAME_BYTES = 255

_identity = attrgetter("st_ino", "st_size", "st_mtime_ns")


class Write(NamedTuple):
    """None stands for no file. `source` is where the file is being moved from."""

    path: str
    before: bytes | None
    after: bytes | None
    modified_ns: int | None = None
    source: str = ""


class OvertakenError(Exception):
    """Another program wrote the file first."""


def check_writable(root: Path, write: Write) -> None:
    """Refuse what would leave the folder, replace a link, or not be read back."""
    path = write.path
    parts = path.split("/")
    file = root / path
    if "" in parts or not path.isprintable() or "\\" in path or not is_memory_file(path):
        raise MemtendError(f"{path!r} is not the name of a Markdown file inside the folder.")
    if max(len(part.encode()) for part in parts) > MAX_NAME_BYTES:
        raise MemtendError(f"A file name can be at most {MAX_NAME_BYTES} bytes long.")
    if file.is_symlink() or not file.is_relative_to(root) or _has_linked_parent(root, parts):
        raise MemtendError(f"{path} is behind a symbolic link, and memtend writes through none.")
    if len(write.after or b"") > MAX_FILE_BYTES:
        raise MemtendError(f"{path} would be larger than the limit of {MAX_FILE_BYTES >> 20} MB.")


def staging_file(root: Path, path: str, number: int) -> Path:
    """Hidden and not `.md`, so that the client never takes it for an entry."""
    return (root / path).with_name(f".memtend-{number}.tmp")


def stage(root: Path, write: Write, staged: Path) -> None:
    """Do all that is slow or can run out of space, short of touching the real file."""
    if write.after is None:
        return
    staged.parent.mkdir(parents=True, exist_ok=True)
    staged.unlink(missing_ok=True)
    with staged.open("xb") as file:
        with suppress(FileNotFoundError):
            staged.chmod(stat.S_IMODE((root / (write.source or write.path)).stat().st_mode))
        file.write(write.after)
        file.flush()
        os.fsync(file.fileno())
    if write.modified_ns is not None:
        os.utime(staged, ns=(write.modified_ns, write.modified_ns))


def put_in_place(root: Path, write: Write, staged: Path) -> None:
    file = root / write.path
    if write.before is None:
        _create(file, staged, write.path)
        return
    # Paths are made text beforehand, to leave as little time as can be after the last look.
    source, target = str(staged), str(file)
    try:
        version = _identity(os.stat(target))
        # Looking again catches a save that landed while we were reading.
        if file.read_bytes() != write.before or _identity(os.stat(target)) != version:
            raise OvertakenError(write.path)
    except FileNotFoundError:
        raise OvertakenError(write.path) from None
    if write.after is None:
        with suppress(FileNotFoundError):
            os.unlink(target)
    else:
        os.replace(source, target)


def remove_empty_archive_folders(root: Path, path: str) -> None:
    if is_archived(path):
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (root / parent).rmdir()


def _create(file: Path, staged: Path, path: str) -> None:
    """Unlike a rename, a link fails if the name has just been taken."""
    try:
        file.hardlink_to(staged)
    except OSError:
        if os.path.lexists(file):
            raise OvertakenError(path) from None
        staged.replace(file)  # This file system has no links.
    staged.unlink(missing_ok=True)


def _has_linked_parent(root: Path, parts: list[str]) -> bool:
    return any(root.joinpath(*parts[:depth]).is_symlink() for depth in range(1, len(parts)))
