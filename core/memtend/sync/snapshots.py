"""A store at one moment, in the form in which two machines compare it."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from memtend.base.errors import MemtendError
from memtend.base.filenames import any_case
from memtend.folder.atomic import Write, check_writable
from memtend.history.history import History


class File(NamedTuple):
    """An age of 0 is unknown."""

    text: str
    modified_ns: int = 0
    created: int = 0


Files = dict[str, File]


def files_in(history: History) -> Files:
    """The folder's readable files, as of the last catch-up."""
    return {
        head.path: File(history.text(head.blob), head.modified_ns, int(head.created))
        for head in history.heads.since(0)
        if head.blob is not None and not head.problem
    }


def texts_of(files: Files) -> dict[str, str]:
    return {path: file.text for path, file in files.items()}


def with_earliest_ages(file: File, twin: File) -> File:
    """Copying a file makes it look new, so of two ages for one text the earlier is the true one."""
    return File(
        file.text,
        earliest(file.modified_ns, twin.modified_ns),
        earliest(file.created, twin.created),
    )


def earliest(*times: int) -> int:
    return min(filter(None, times), default=0)


def out_of_reach(root: Path, history: History, paths: Iterable[str]) -> dict[str, str]:
    """The paths that cannot be read or written here, and why. They do not count as deleted."""
    problems = {head.path: head.problem for head in history.heads.since(0) if head.problem}
    found = dict(problems)
    for path in paths:
        try:
            check_writable(root, Write(path, None, None))
        except MemtendError as error:
            found.setdefault(path, str(error))
        except OSError as error:
            found.setdefault(path, f"It cannot be reached: {error.strerror}.")
        for folder in problems.keys() & _folders_of(path):
            found[path] = problems[folder]
    return found


class CompatiblePaths:
    """Paths that one disk can hold together, even if it ignores letter case and Unicode form."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._files: dict[str, str] = {}
        self._folders: dict[str, str] = {}
        for path in paths:
            self._add(path)

    def admit(self, path: str) -> str:
        """Add the path, or else say why it cannot be added."""
        key = any_case(path)
        rivals = (self._folders.get(key), *map(self._files.get, (key, *_folders_of(key))))
        if rival := next(filter(None, rivals), None):
            return f"Some disks cannot hold both it and {rival}. Rename one of them."
        self._add(path)
        return ""

    def _add(self, path: str) -> None:
        key = any_case(path)
        self._files[key] = path
        self._folders.update(dict.fromkeys(_folders_of(key), path))


def _folders_of(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]
