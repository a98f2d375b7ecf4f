"""Where a role keeps its memory. Hooks use this, so it only looks at a few paths."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from memtend.base.errors import MemtendError, NoStoreError
from memtend.base.paths import abbreviate
from memtend.folder.layout import AUDIT, HANDOFF, INDEX, main_index
from memtend.store.opening import StrPath, resolved
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.store.creating import Layout

ROLE_VARIABLE = "MEMTEND_ROLE"

_LONGEST_NAME = 100
# These sort one agent's entries by subject, with or without an index.
_ORDINARY = {"projects", "people", "ideas", "patterns", "team", "archive", "logs", AUDIT}


def role_folder(project: Path, name: str, parent: StrPath | None = None) -> Path | None:
    """The role's store, if it has one. `parent` is a memory folder named in place of the usual."""
    if not _is_name(name):
        return None
    return next(_existing(project, _folder_name(name), parent), None)


def create_role(
    project: Path, name: str, parent: StrPath | None = None, layout: "Layout" = "typed"
) -> Store:
    """The role's store, started if need be."""
    from memtend.store.creating import create_folder

    folder = role_folder(project, name, parent) or _new_folder(project, name, parent)
    create_folder(folder, layout)
    return open_role(project, name, parent)


def open_role(project: Path, name: str, parent: StrPath | None = None) -> Store:
    from memtend.folder.discovery import project_root

    return Store.open(required_role_folder(project, name, parent), project=project_root(project))


def required_role_folder(project: Path, name: str, parent: StrPath | None = None) -> Path:
    if folder := role_folder(project, name, parent):
        return folder
    default = _new_folder(project, name, parent)
    raise NoStoreError([abbreviate(default)], default)


def role_subfolders(store: Store) -> tuple[str, ...]:
    """The prefixes, such as `reviewer/`, of paths that the store's own agent is not served.

    A folder with no index of its own has no agent either: it is a view of all its roles.
    """
    indexes = [each.path for each in store.catalog.documents() if each.kind == "index"]
    if not main_index(indexes):
        return ()
    folders = {path.partition("/")[0] for path in indexes if path.count("/") == 1}
    return tuple(f"{name}/" for name in sorted(folders) if is_role_subfolder(store.root / name))


def is_role_subfolder(folder: Path) -> bool:
    """`index.md` may only list a topic, so it takes a handoff too, or a parent with no index."""
    if folder.name.lower() in _ORDINARY or not _is_name(folder.name) or folder.is_symlink():
        return False
    names = _names_in(folder)
    if not main_index(names):
        return False
    return INDEX.lower() in names or HANDOFF in names or not main_index(_names_in(folder.parent))


def _existing(project: Path, name: str, parent: StrPath | None) -> Iterator[Path]:
    """The most particular first."""
    from memtend.folder.discovery import checkout_of, claude_config_dir, locate, project_root

    named = _named_folder(parent)
    if named and is_role_subfolder(named / name):
        yield named / name
    for top in dict.fromkeys([project, checkout_of(project), project_root(project)]):
        scopes = (top / ".claude" / scope for scope in ("agent-memory-local", "agent-memory"))
        yield from (resolved(scope / name) for scope in scopes if os.path.isdir(scope / name))
    if not named and (usual := locate(project).folder) and is_role_subfolder(usual / name):
        yield resolved(usual / name)
    if os.path.isdir(everywhere := claude_config_dir() / "agent-memory" / name):
        yield resolved(everywhere)


def _new_folder(project: Path, name: str, parent: StrPath | None) -> Path:
    from memtend.folder.discovery import project_root

    if not _is_name(name):
        raise MemtendError(
            f"{name!r} cannot name a role. Use up to {_LONGEST_NAME} letters, digits, spaces, "
            "dashes and underscores, starting with a letter or digit."
        )
    if not (named := _named_folder(parent)):
        return project_root(project) / ".claude" / "agent-memory" / _folder_name(name)
    if name.lower() in _ORDINARY:
        raise MemtendError(f"{name}/ is an ordinary subfolder. Give the role another name.")
    return named / _folder_name(name)


def _named_folder(parent: StrPath | None) -> Path | None:
    chosen = parent or os.environ.get("MEMTEND_DIR")
    return resolved(chosen) if chosen else None


def _is_name(name: str) -> bool:
    is_plain = all(letter.isalnum() or letter in "-_:. " for letter in name)
    return is_plain and name[:1].isalnum() and len(name) <= _LONGEST_NAME


def _folder_name(name: str) -> str:
    """A plugin's agent is called `plugin:agent`, and Windows allows no colon."""
    return name.replace(":", "-")


def _names_in(folder: Path) -> Collection[str]:
    try:
        return {name.lower() for name in os.listdir(folder)}
    except OSError:
        return ()
