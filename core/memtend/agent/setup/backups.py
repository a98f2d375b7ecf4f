"""Numbered copies of a settings file, made before it is changed."""

from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path

from memtend.base.files import replace_file
from memtend.base.paths import data_home, make_private
from memtend.folder.discovery import repository_root, slug


def backups_of(path: Path) -> list[Path]:
    """Oldest first."""
    return list(takewhile(Path.exists, _names(path)))


def back_up(path: Path, content: bytes) -> Path:
    backup = next(name for name in _names(path) if not name.exists())
    if backup.parent != path.parent:
        make_private(data_home())
    replace_file(backup, content, 0o600)
    return backup


def _names(path: Path) -> Iterator[Path]:
    # Settings can hold keys, and a copy inside a repository could be committed.
    in_repository = repository_root(path.parent)
    folder = data_home() / "backups" / slug(path.parent) if in_repository else path.parent
    return (folder / f"{path.name}.memtend-{number}.bak" for number in count(1))
