"""Copying the files that history does not keep, such as pictures, over nothing that is there."""

import filecmp
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from memtend.base.errors import MemtendError
from memtend.folder.atomic import staging_file
from memtend.folder.layout import free_path


def plan_copies(files: Mapping[str, Path], root: Path) -> dict[str, str]:
    """The path under `root` for each of the files that it does not hold yet."""
    copies = {}
    for path, file in files.items():
        _require_plain_folders(root, Path(path).parents[:-1])

        def is_anothers(candidate: str, path: str = path, file: Path = file) -> bool:
            there = root / candidate
            if there.is_file() and filecmp.cmp(file, there, shallow=False):
                return False
            return os.path.lexists(there) or (candidate != path and candidate in files)

        if not (root / (place := free_path(path, is_anothers))).exists():
            copies[path] = place
    return copies


def copy_files(files: Mapping[str, Path], root: Path, copies: Mapping[str, str]) -> None:
    """Copy the files with their mtimes, but not their modes: nothing arrives executable."""
    for path, place in copies.items():
        staged = staging_file(root, place, 0)
        staged.parent.mkdir(parents=True, exist_ok=True)
        staged.unlink(missing_ok=True)
        try:
            shutil.copyfile(files[path], staged)
            modified_ns = files[path].stat().st_mtime_ns
            os.utime(staged, ns=(modified_ns, modified_ns))
            staged.replace(root / free_path(place, lambda each: os.path.lexists(root / each)))
        finally:
            staged.unlink(missing_ok=True)


def make_folders(root: Path, folders: Iterable[str]) -> None:
    """Create the missing folders. Each must be listed after the one that holds it."""
    for folder in (root / path for path in folders):
        if Path(os.path.realpath(folder)) == folder and not folder.exists():
            folder.mkdir()


def _require_plain_folders(root: Path, folders: Iterable[Path]) -> None:
    for folder in (root / path for path in folders):
        if folder.is_symlink() or folder.is_file():
            raise MemtendError(
                f"{folder} is a link or a file, and a folder of that name is coming. Rename it."
            )
