"""Choosing the folder that a store is opened on."""

import os
from pathlib import Path

from memtend.base.errors import MemtendError, NoStoreError
from memtend.base.filenames import as_on_disk
from memtend.base.paths import abbreviate
from memtend.store.registry import Registration, Registry

StrPath = str | os.PathLike[str]


def choose(
    registry: Registry, path: StrPath | None, project: StrPath | None, cwd: Path | None = None
) -> Registration:
    """Register the folder to open. A known one that is gone counts, so that it can be restored."""
    project_root = resolved(project) if project else None
    if project_root and not project_root.is_dir():
        raise MemtendError(f"The project {project_root} is not a folder.")
    if path := path or os.environ.get("MEMTEND_DIR"):
        root = resolved(path)
        if root.exists() and not root.is_dir():
            raise MemtendError(f"{root} is a file. Give the folder that holds the memory.")
        if not root.exists() and not registry.find(root):
            raise NoStoreError([abbreviate(root)], default=root)
        return registry.register(root, project_root)

    from memtend.folder.discovery import locate

    location = locate(project_root or cwd or Path.cwd())
    for root in map(resolved, location.looked):
        if root.is_dir() or registry.find(root):
            return registry.register(root, location.project)
    raise NoStoreError([abbreviate(folder) for folder in location.looked], location.default)


def is_read_only(root: Path) -> bool:
    from memtend.folder.discovery import codex_memory

    return root.is_relative_to(codex_memory())


def require_writable(root: Path) -> None:
    if is_read_only(root):
        raise MemtendError(
            f"{abbreviate(root)} is read-only: Codex generates it, and would overwrite any "
            "change. Tell Codex what to remember, or keep the entry in another store."
        )


def resolved(path: StrPath) -> Path:
    """One path for each file, so that a folder never gets two histories and two locks."""
    return as_on_disk(Path(os.path.realpath(os.path.expanduser(path))))
