"""The places of roles: in a project's `.claude` folder, and in subfolders of a store."""

import os
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from memtend.base.paths import abbreviate
from memtend.folder.discovery import repository_root
from memtend.machine.places import Place, project_label
from memtend.machine.projects import names_in
from memtend.machine.roles import ROLE_GROUPS, ROLE_SCOPES, is_role_subfolder, start_folder_of
from memtend.store.registry import is_read_only, resolved
from memtend.store.store import Store

# A search for the subfolders that sessions started in reads so many names, the shallowest first.
_NAMES_READ = 3_000
_NAMES_PER_FOLDER = 300
_NOT_SEARCHED = ("node_modules", "vendor", "venv", "target", "build", "dist", "__pycache__")


def place_at(root: Path) -> Place:
    """The folder with the roles inside it, without a look at the rest of the machine."""
    place = Place(root, abbreviate(root), "folder", read_only=is_read_only(root))
    return next(with_nesting({each.root: each for each in with_subfolder_roles(place)}))


def roles_of(store: Store) -> list[Place]:
    """The roles in the store's subfolders and in its project, except the store itself."""
    name = project_label(store.project)
    _, *inside = with_subfolder_roles(Place(store.root, name, "project", store.project))
    roles = {role.root: role for role in (*inside, *project_roles(store.project, name))}
    return [role for role in roles.values() if role.root != store.root]


def project_roles(project: Path, name: str, starts: Iterable[Path] = ()) -> Iterator[Place]:
    """Those at the project's top, then those of sessions that started in a subfolder of it.

    `starts` are folders in the project that are looked at even if the search does not get there.
    """
    below = {each for each in (*starts, *_search(project)) if project in each.parents}
    for folder in (project, *sorted(each for each in below if repository_root(each) == project)):
        where = [f"{folder.relative_to(project).as_posix()}/"] * (folder != project)
        for scope in ROLE_SCOPES:
            mark = ", ".join(where + ["local"] * scope.endswith("-local"))
            for role in roles_in(folder / ".claude" / scope, name, project):
                yield role._replace(label=f"{role.label} ({mark})") if mark else role


def start_folders(roots: Iterable[Path]) -> Iterator[Path]:
    """Where the sessions started that made these stores, for those that are a project's roles."""
    return (folder for folder in map(start_folder_of, roots) if folder and folder != Path.home())


def roles_in(folder: Path, owner: str, project: Path | None = None) -> Iterator[Place]:
    for role in _subfolders(folder):
        yield Place(resolved(role), f"{owner} › {role.name}", "role", project, role.name)


def with_subfolder_roles(place: Place) -> Iterator[Place]:
    """The place itself, then the roles in its subfolders."""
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


def with_nesting(places: dict[Path, Place]) -> Iterator[Place]:
    """The places, each with `nested` filled in from the others."""
    nested = defaultdict(list)
    for root in places:
        for outer in places.keys() & root.parents:
            nested[outer].append(f"{root.relative_to(outer).as_posix()}/")
    return (place._replace(nested=tuple(nested[root])) for root, place in places.items())


def _search(project: Path) -> Iterator[Path]:
    """The repository's folders that have a `.claude`. It follows no link."""
    # Idle panes repeat this search, and a Path for each name would be most of its cost.
    waiting = deque([str(project)] if os.path.exists(project / ".git") else [])
    left = _NAMES_READ
    while waiting and left > 0:
        folder = waiting.popleft()
        left -= 1
        if os.path.isdir(os.path.join(folder, ".claude")):
            yield Path(folder)
        with suppress(OSError), os.scandir(folder) as listing:
            for each in islice(listing, _NAMES_PER_FOLDER):
                left -= 1
                is_own = each.name[0] != "." and each.name not in _NOT_SEARCHED
                if is_own and each.is_dir(follow_symlinks=False):
                    waiting.append(each.path)


def _subfolders(folder: Path) -> list[Path]:
    names = (name for name in names_in(folder) if name[0] != "." and not name.endswith(".md"))
    return [folder / name for name in names if os.path.isdir(folder / name)]
