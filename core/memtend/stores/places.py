"""Every store on the machine, under the name of its project. Looking opens none of them."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate, data_home
from memtend.folder.discovery import (
    claude_config_dir,
    codex_memory,
    gemini_home,
    project_root,
    repository_root,
)
from memtend.store.opening import StrPath, is_read_only, resolved
from memtend.store.registry import Registration, Registry
from memtend.store.store import Store
from memtend.stores.adoptions import adoptions
from memtend.stores.global_store import global_folder
from memtend.stores.origins import Origins, gemini_project, names_in
from memtend.stores.roles import ROLE_GROUPS, ROLE_SCOPES, is_role_subfolder

Kind = Literal["project", "role", "global", "home", "gemini", "codex", "folder"]

_HOME_FOLDERS = (".claude-memory", ".ai-memory")


class Place(NamedTuple):
    """Where a store is. It is `stranded` if no agent loads it any more, until it is `adopted`.

    `nested` has the subfolders that are stores in their own right, each with a final slash.
    """

    root: Path
    label: str
    kind: Kind
    project: Path | None = None
    role: str = ""
    read_only: bool = False
    stranded: bool = False
    nested: tuple[str, ...] = ()
    adopted: bool = False

    def owns(self, path: str) -> bool:
        """Whether a file in the folder is this store's, and not that of a store inside it."""
        return not path.startswith(self.nested)

    def is_nested(self, *paths: str) -> bool:
        """Whether one and the same store inside this one holds all of these files."""
        return any(all(path.startswith(inner) for path in paths) for inner in self.nested)


def find_places() -> list[Place]:
    """By label, each folder once. Those that are gone or throwaway are left out."""
    registry = Registry(data_home())
    with registry.database:
        registrations, listings = registry.all(), registry.listings()
    origins = Origins(each.project for each in registrations if each.project)
    usual = [*claude_places(origins), *_gemini_places()]
    projects = dict.fromkeys([*(p.project for p in usual if p.project), *origins.projects])
    live = [project for project in projects if os.path.isdir(project)]
    names = _project_names([*live, *(p.project for p in usual if p.project)])
    candidates = [
        *_home_places(),
        *(_named(place, names) for place in (*_configured_places(origins, live), *usual)),
        *(role for project in live for role in _scoped_roles(project, names[project])),
    ]
    places: dict[Path, Place] = {}
    # A folder that is stranded under one name may be in use under another.
    candidates.sort(key=lambda place: place.stranded)
    adopted = adoptions()
    others = (each for each in registrations if each.root not in places)
    for place in chain(candidates, map(_opened_place, others)):
        if place.root not in places and _is_listed(place, listings):
            is_adopted = place.stranded and adopted.get(place.root)
            marked = place._replace(stranded=False, adopted=True) if is_adopted else place
            for each in _with_subfolder_roles(marked):
                places.setdefault(each.root, each)
    return sorted(_with_nesting(places), key=lambda place: (place.label.casefold(), place.root))


def place_at(root: Path) -> Place:
    """The folder with the roles inside it, without a look at the rest of the machine."""
    place = Place(root, abbreviate(root), "folder", read_only=is_read_only(root))
    return next(_with_nesting({each.root: each for each in _with_subfolder_roles(place)}))


def open_place(place: Place) -> Store:
    """A store that belongs to no project does not take the working directory for its own."""
    registry = Registry(data_home())
    known = registry.register(place.root, place.project)
    project = known.project or repository_root(place.root) or place.root
    return Store(registry, known._replace(project=project))


def roles_of(store: Store) -> list[Place]:
    """The roles in the store's subfolders and in its project, but for the store itself."""
    name = _name_of(store.project)
    _, *inside = _with_subfolder_roles(Place(store.root, name, "project", store.project))
    roles = {role.root: role for role in (*inside, *_scoped_roles(store.project, name))}
    return [role for role in roles.values() if role.root != store.root]


def add_place(folder: StrPath, project: StrPath | None = None) -> Place:
    """Put one of the user's own folders on the list."""
    root = resolved(folder)
    if not root.is_dir():
        raise MemtendError(f"{root} is not a folder. `memtend init --dir {folder}` starts one.")
    with Store.open(root, project=project) as store:
        store.registry.set_listed(root, True)
    return _listed_at(root)


def remove_place(folder: StrPath) -> Place:
    """Take one of the user's own folders off the list. Its files and its history stay."""
    place = _listed_at(resolved(folder))
    if place.kind != "folder":
        raise MemtendError(
            f"{abbreviate(place.root)} is where an agent keeps memory, so it is listed for as "
            "long as it exists. Only a folder of your own can be taken off the list."
        )
    registry = Registry(data_home())
    with registry.database:
        registry.set_listed(place.root, False)
    return place


def claude_places(origins: Origins) -> Iterator[Place]:
    """The folders that Claude Code names after a project's path."""
    top = claude_config_dir() / "projects"
    for name in names_in(top):
        if not os.path.isdir(root := top / name / "memory"):
            continue
        root = resolved(root)
        if (origin := origins.of(top / name)) is None:
            yield Place(root, name, "project")
            continue
        project = origin.project if origin.is_certain else None
        stranded = project is None or not _is_loaded(origins, root, project)
        if names_in(root) or not stranded:
            yield Place(root, _name_of(origin.project), "project", project, stranded=stranded)


def _is_loaded(origins: Origins, root: Path, project: Path) -> bool:
    if not os.path.isdir(project):
        return False
    if configured := origins.configured_folder(project):
        return resolved(configured) == root
    return project_root(project) == project


def _configured_places(origins: Origins, projects: Iterable[Path]) -> Iterator[Place]:
    users = defaultdict(set)
    for project in projects:
        if folder := origins.configured_folder(project):
            users[resolved(folder)].add(project_root(project))
    for root, (project, *others) in users.items():
        if others:
            yield Place(root, abbreviate(root), "project")
        else:
            yield Place(root, _name_of(project), "project", project)


def _gemini_places() -> Iterator[Place]:
    top = gemini_home() / "tmp"
    for name in names_in(top):
        if os.path.isdir(root := top / name / "memory"):
            project = gemini_project(top / name)
            stranded = project is not None and not os.path.isdir(project)
            yield Place(resolved(root), f"{name} (Gemini)", "gemini", project, stranded=stranded)


def _home_places() -> Iterator[Place]:
    # `doctor` reports a config that cannot be read.
    with suppress(MemtendError):
        yield Place(resolved(global_folder()), "global", "global")
    for name in _HOME_FOLDERS:
        yield Place(resolved(Path.home() / name), f"~/{name}", "home")
    yield Place(codex_memory(), "Codex", "codex", read_only=True)
    yield from _roles_in(claude_config_dir() / "agent-memory", "all projects")


def _opened_place(known: Registration) -> Place:
    read_only = is_read_only(known.root)
    return Place(known.root, abbreviate(known.root), "folder", known.project, read_only=read_only)


def _scoped_roles(project: Path, name: str) -> Iterator[Place]:
    for scope in ROLE_SCOPES:
        mark = " (local)" * scope.endswith("-local")
        for role in _roles_in(project / ".claude" / scope, name, project):
            yield role._replace(label=role.label + mark)


def _roles_in(folder: Path, owner: str, project: Path | None = None) -> Iterator[Place]:
    for role in _subfolders(folder):
        yield Place(resolved(role), f"{owner} › {role.name}", "role", project, role.name)


def _with_subfolder_roles(place: Place) -> Iterator[Place]:
    yield place
    if place.read_only or place.kind == "role":
        return
    children = _subfolders(place.root)
    grouped = [
        each for child in children if child.name in ROLE_GROUPS for each in _subfolders(child)
    ]
    for folder in filter(is_role_subfolder, children + grouped):
        label = f"{place.label} › {folder.name}"
        yield place._replace(root=resolved(folder), label=label, kind="role", role=folder.name)


def _subfolders(folder: Path) -> list[Path]:
    names = (name for name in names_in(folder) if name[0] != "." and not name.endswith(".md"))
    return [folder / name for name in names if os.path.isdir(folder / name)]


def _with_nesting(places: dict[Path, Place]) -> Iterator[Place]:
    nested = defaultdict(list)
    for root in places:
        for outer in places.keys() & root.parents:
            nested[outer].append(f"{root.relative_to(outer).as_posix()}/")
    return (place._replace(nested=tuple(nested[root])) for root, place in places.items())


def _project_names(projects: Iterable[Path]) -> dict[Path, str]:
    """Projects of the same name are told apart by the folders above them."""
    names = {project: _name_of(project) for project in projects}
    for longer in (lambda project: f"{project.parent.name}/{project.name}", abbreviate):
        uses = Counter(names.values())
        names |= {project: longer(project) for project, name in names.items() if uses[name] > 1}
    return names


def _name_of(project: Path) -> str:
    return project.name if project.name and project != Path.home() else abbreviate(project)


def _named(place: Place, names: dict[Path, str]) -> Place:
    if place.project not in names:
        return place
    return place._replace(label=names[place.project] + " (Gemini)" * (place.kind == "gemini"))


def _is_listed(place: Place, listings: dict[Path, bool]) -> bool:
    chosen = listings.get(place.root) if place.kind == "folder" else None
    return os.path.isdir(place.root) and (not _is_throwaway(place) if chosen is None else chosen)


def _is_throwaway(place: Place) -> bool:
    """Under the system's temporary folder, unless memtend's own data is there as well."""
    from tempfile import gettempdir

    subject = place.root if place.kind == "folder" else place.project if place.stranded else None
    if subject is None:
        return False
    temporary = resolved(gettempdir())
    return subject.is_relative_to(temporary) and not resolved(data_home()).is_relative_to(temporary)


def _listed_at(root: Path) -> Place:
    for place in find_places():
        if place.root == root:
            return place
    raise MemtendError(f"{abbreviate(root)} is not on the list that `memtend stores` shows.")
