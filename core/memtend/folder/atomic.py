"""Replacing one file atomically, and only if it is still the version that was planned on."""

import os
import re
import stat
import time
import zlib
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from memtend.base.errors import MemtendError
from memtend.base.files import exchange, new_file
from memtend.folder.layout import (
    WINDOWS_DEVICES,
    is_archived,
    is_instruction_file,
    is_memory_file,
    name_problem,
)
from memtend.folder.scan import MAX_FILE_BYTES, is_own_name

MAX_NAME_BYTES = 255

_WINDOWS = os.name == "nt"
# A colon would name a hidden stream of another file, and a last dot or space is dropped.
_NOT_ON_WINDOWS = rf'(?i)[<>:"|?*]|[. ]$|^(?:{WINDOWS_DEVICES}) *(?:\.|$)'
_SECONDS_FOR_A_READER = 0.02

_identity = attrgetter("st_ino", "st_size", "st_mtime_ns")


class Write(NamedTuple):
    """A planned change of one file's bytes. None is no file; `source` is a move's old path."""

    path: str
    before: bytes | None
    after: bytes | None
    modified_ns: int | None = None
    source: str = ""


class OvertakenError(Exception):
    """Another program wrote the file first."""


def check_name(path: str) -> None:
    if problem := name_problem(path):
        raise MemtendError(f"{path!r} is left alone. {problem}")


def check_writable(root: Path, write: Write) -> None:
    """Refuse what would leave the folder, replace a link, or not be read back.

    Whether an instruction file may be written at all is for the draft to say.
    """
    path = write.path
    file = root / path
    check_name(path)
    if not is_instruction_file(path):
        _check_inside(root, path)
    elif not is_own_name(path):
        raise MemtendError(f"{path} is now behind a symbolic link. Name the file it leads to.")
    if _WINDOWS and file.exists() and not file.stat().st_mode & stat.S_IWRITE:
        raise MemtendError(f"{path} is marked read-only, so Windows lets nothing replace it.")
    if len(write.after or b"") > MAX_FILE_BYTES:
        raise MemtendError(f"{path} would be larger than the limit of {MAX_FILE_BYTES >> 20} MB.")


def _check_inside(root: Path, path: str) -> None:
    parts = path.split("/")
    file = root / path
    if "" in parts or not is_memory_file(path):
        raise MemtendError(f"{path!r} is not the name of a Markdown file inside the folder.")
    if max(len(part.encode()) for part in parts) > MAX_NAME_BYTES:
        raise MemtendError(f"A file name can be at most {MAX_NAME_BYTES} bytes long.")
    if _WINDOWS and any(re.search(_NOT_ON_WINDOWS, part) for part in parts):
        raise MemtendError(f"Windows allows no file to be called {path}. Choose another name.")
    if file.is_symlink() or not file.is_relative_to(root) or _has_linked_parent(root, parts):
        raise MemtendError(f"{path} is behind a symbolic link, and memtend writes through none.")


def staging_file(root: Path, path: str, number: int) -> Path:
    """Hidden and not `.md`, so that the client never takes it for an entry."""
    # Stores with different locks may share an instruction file.
    store = f"{zlib.crc32(bytes(root)):08x}-" if is_instruction_file(path) else ""
    return (root / path).with_name(f".memtend-{store}{number}.tmp")


def stage(root: Path, write: Write, staged: Path) -> None:
    """Write the new bytes to `staged`, so that a full disk shows before any real file changes."""
    if write.after is None:
        return
    with new_file(staged) as file:
        with suppress(FileNotFoundError):
            staged.chmod(stat.S_IMODE((root / (write.source or write.path)).stat().st_mode))
        file.write(write.after)
    if write.modified_ns is not None:
        os.utime(staged, ns=(write.modified_ns, write.modified_ns))


def put_in_place(root: Path, write: Write, staged: Path) -> None:
    """Carry out a staged write, or raise OvertakenError if the file is no longer as planned.

    The agent takes no lock, so the old file is moved to `staged` and compared once more there.
    """
    file = root / write.path
    try:
        if write.before is None:
            _create(file, staged)
        elif write.after is None:
            _remove(file, staged, write.before)
        else:
            _replace(file, staged, write.before, write.after)
    except (FileNotFoundError, OvertakenError):
        raise OvertakenError(write.path) from None
    staged.unlink(missing_ok=True)


def remove_empty_archive_folders(root: Path, path: str) -> None:
    if is_archived(path):
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (root / parent).rmdir()


def _create(file: Path, staged: Path) -> None:
    """Create by a hard link: unlike a rename, that fails if the name has just been taken."""
    try:
        file.hardlink_to(staged)
    except OSError:
        if os.path.lexists(file):
            raise OvertakenError from None
        staged.replace(file)  # This file system has no links.


def _remove(file: Path, staged: Path, before: bytes) -> None:
    _require_unchanged(file, before)
    _rename(file, staged)
    if staged.read_bytes() != before:
        _create(file, staged)
        raise OvertakenError


def _replace(file: Path, staged: Path, before: bytes, after: bytes) -> None:
    _require_unchanged(file, before)
    if not exchange(staged, file):
        _rename(staged, file)
    elif (displaced := staged.read_bytes()) != before:
        # A save landed after the last look. Swap it back, and likewise any that lands meanwhile.
        placed = after
        while exchange(staged, file) and (newer := staged.read_bytes()) != placed:
            placed, displaced = displaced, newer
        raise OvertakenError


def _rename(source: Path, target: Path) -> None:
    try:
        source.replace(target)
    except PermissionError:
        if not _WINDOWS:
            raise
        # Another program has the file open, and may be saving it: plan again.
        time.sleep(_SECONDS_FOR_A_READER)
        raise OvertakenError from None


def _require_unchanged(file: Path, before: bytes) -> None:
    version = _identity(file.stat())
    # Looking again catches a save that landed while we were reading.
    if file.read_bytes() != before or _identity(file.stat()) != version:
        raise OvertakenError


def _has_linked_parent(root: Path, parts: list[str]) -> bool:
    return any(root.joinpath(*parts[:depth]).is_symlink() for depth in range(1, len(parts)))
