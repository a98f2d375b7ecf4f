"""Where a role keeps its memory. Hooks use this, so it only looks at a few paths."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from memtend.base.errors import MemtendError, NoStoreError
from memtend.base.paths import abbreviate
from memtend.folder.entry import Entry
from memtend.folder.layout import AUDIT, HANDOFF, INDEX, JOURNAL, Kind, kind_of, main_index
from memtend.store.registry import StrPath, resolved
from memtend.store.store import Store

_LONGEST_NAME = 100
# In ~/.ai-memory, it holds a handoff for each project.
_NEXT_CONTEXT = "next-context"
# These sort one agent's entries by subject, with or without an index.
_ORDINARY = {
    *("archive", "archived", "old", AUDIT, "logs", "team", _NEXT_CONTEXT),
    *("projects", "people", "ideas", "patterns", "skills", "experiences"),
    *("user", "feedback", "project", "reference", "topics"),
}
# Subfolders that hold a store for each role or context.
ROLE_GROUPS = ("agents", "contexts", "roles")
# Claude Code's folders for the memory of subagents, the most particular first.
ROLE_SCOPES = ("agent-memory-local", "agent-memory")


def role_folder(project: Path, name: str, parent: StrPath | None = None) -> Path | None:
    """The role's store, if it has one. `parent` is a memory folder named in place of the usual."""
    if not _is_name(name):
        return None
    return next(_existing_folders(project, _folder_name(name), parent), None)


def open_role(project: Path, name: str, parent: StrPath | None = None) -> Store:
    from memtend.folder.discovery import project_root

    return Store.open(required_role_folder(project, name, parent), project=project_root(project))


def project_store_of(store: Store) -> Store | None:
    """If `store` is a role's, the store whose pinned rules it follows."""
    from memtend.folder.discovery import locate

    folder, named = store.root, _named_folder(None)
    if folder.parent.name not in ROLE_SCOPES:
        outer = _outer_store(folder)
        return store.beside(outer) if outer and store.registry.find(outer) else None
    usual = named or locate(store.project).folder
    return store.beside(resolved(usual)) if usual and usual.is_dir() else None


def is_role_store(folder: Path) -> bool:
    """Whether the folder is a role's store, in either of the places where roles keep one."""
    return folder.parent.name in ROLE_SCOPES or bool(_outer_store(folder))


def start_folder_of(root: Path) -> Path | None:
    """For `web/.claude/agent-memory/reviewer` it is `web`: the client goes by where it started."""
    is_scoped = root.parent.name in ROLE_SCOPES and root.parent.parent.name == ".claude"
    return root.parents[2] if is_scoped else None


def other_parts_of(store: Store) -> list[Path]:
    """Where else in the project this role has memory: further up, or in a store that is on record.

    One that this store has adopted is left out.
    """
    start = start_folder_of(store.root)
    if not (start and start.is_relative_to(store.project)):
        return []
    from memtend.folder.discovery import repository_root

    known = (start_folder_of(each.root) for each in store.registry.all())
    folders = {each for each in (*start.parents, *known) if each and each != start}
    adopted = {
        old for old, each in store.registry.adoptions().items() if each.adopter == store.root
    }
    roots = (
        folder / ".claude" / scope / store.root.name
        for folder in sorted(folders)
        if folder.is_relative_to(store.project) and repository_root(folder) == store.project
        for scope in ROLE_SCOPES
    )
    return [
        root
        for root in roots
        if root not in adopted and any(name.endswith(".md") for name in _lowercase_names(root))
    ]


def required_role_folder(project: Path, name: str, parent: StrPath | None = None) -> Path:
    """The role's store, or a `NoStoreError` that says how to create it."""
    if folder := role_folder(project, name, parent):
        return folder
    from shlex import join

    default = _new_folder(project, name, parent)
    command = join(["memtend", "init", "--role", name, *(["--dir", str(parent)] if parent else [])])
    way_out = f"`{command}` creates it, and `memtend stores` lists the roles that have one."
    raise NoStoreError([abbreviate(default)], default, way_out)


def role_subfolders(store: Store, *, for_role: bool = False) -> tuple[str, ...]:
    """The prefixes, such as `reviewer/`, of paths that the store's own agent is not served.

    A folder with no index of its own has no agent either: it is a view of all its roles.
    A role is never given that view.
    """
    indexes = [each.path for each in store.catalog.documents() if each.kind == "index"]
    if not (for_role or main_index(indexes)):
        return ()
    folders = {path.rpartition("/")[0] for path in indexes} - {""}
    nearby = (each for each in folders if each.rpartition("/")[0].lower() in ("", *ROLE_GROUPS))
    return tuple(f"{name}/" for name in sorted(nearby) if is_role_subfolder(store.root / name))


def kind_within(root: Path, path: str) -> Kind:
    """Like `kind_of`, but it also knows the handoffs and journals of roles and contexts."""
    folder, _, name = path.rpartition("/")
    if folder and name.lower() in (HANDOFF, JOURNAL) and is_role_subfolder(root / folder):
        return kind_of(name)
    kind = kind_of(path)
    return "handoff" if folder == _NEXT_CONTEXT and kind == "entry" else kind


def unindexed_paths(store: Store) -> list[str]:
    """The entries that lack a line. A role's handoff or journal needs none."""
    from memtend.store.index_lines import lacking_a_line

    entries = store.entries()
    unindexed = lacking_a_line(store.catalog, entries)
    return [entry.path for entry in without_role_notes(store.root, unindexed)]


def without_role_notes(root: Path, entries: Iterable[Entry]) -> list[Entry]:
    """The entries, less the handoffs and journals in the subfolders of roles."""
    return [entry for entry in entries if kind_within(root, entry.path) == "entry"]


def count_entries(store: Store) -> int:
    return len(without_role_notes(store.root, store.entries()))


def is_role_subfolder(folder: Path) -> bool:
    """Whether a subfolder is a role's own store, which takes an index of its own.

    An `index.md` may only list a topic. It counts with a handoff beside it, inside one of the
    `ROLE_GROUPS`, or below a folder that has no index.
    """
    if folder.name.lower().lstrip("_") in (*_ORDINARY, *ROLE_GROUPS):
        return False
    names = _lowercase_names(folder)
    if not main_index(names):
        return False
    is_evident = INDEX.lower() in names or HANDOFF in names or folder.parent.name in ROLE_GROUPS
    return is_evident or not main_index(_lowercase_names(folder.parent))


def role_inside(memory: Path, name: str) -> Path | None:
    """The subfolder of `memory` that is this role's store, if there is one."""
    return next(_inside(memory, _folder_name(name)), None) if _is_name(name) else None


def _outer_store(folder: Path) -> Path | None:
    """The indexed folder of which this one is a role subfolder."""
    outer = folder.parent.parent if folder.parent.name in ROLE_GROUPS else folder.parent
    return outer if main_index(_lowercase_names(outer)) and is_role_subfolder(folder) else None


def _existing_folders(project: Path, name: str, parent: StrPath | None) -> Iterator[Path]:
    """The folders that could be the role's store, the most particular first."""
    from memtend.folder.discovery import checkout_of, claude_config_dir, locate, project_root

    named = _named_folder(parent)
    yield from _inside(named, name)
    for top in dict.fromkeys([project, checkout_of(project), project_root(project)]):
        scopes = (top / ".claude" / scope for scope in ROLE_SCOPES)
        yield from (resolved(scope / name) for scope in scopes if os.path.isdir(scope / name))
    if not named:
        yield from _inside(locate(project).folder, name)
    if os.path.isdir(everywhere := claude_config_dir() / "agent-memory" / name):
        yield resolved(everywhere)


def _inside(memory: Path | None, name: str) -> Iterator[Path]:
    folders = (memory / group / name for group in ("", *ROLE_GROUPS)) if memory else ()
    return map(resolved, filter(is_role_subfolder, folders))


def _new_folder(project: Path, name: str, parent: StrPath | None) -> Path:
    from memtend.folder.discovery import project_root

    if not _is_name(name):
        raise MemtendError(
            f"{name!r} cannot name a role. Use up to {_LONGEST_NAME} letters, digits, spaces, "
            "dashes and underscores, starting with a letter or digit."
        )
    if not (named := _named_folder(parent)):
        return project_root(project) / ".claude" / "agent-memory" / _folder_name(name)
    if name.lower() in (*_ORDINARY, *ROLE_GROUPS):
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


def _lowercase_names(folder: Path) -> Collection[str]:
    try:
        return {name.lower() for name in os.listdir(folder)}
    except OSError:
        return ()
