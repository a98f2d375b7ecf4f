"""The places of roles: in a project's `.claude` folder, and in subfolders of a store."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from memtend.base.paths import abbreviate
from memtend.store.opening import is_read_only, resolved
from memtend.store.store import Store
from memtend.stores.origins import names_in
from memtend.stores.places import Place, project_label
from memtend.stores.roles import ROLE_GROUPS, ROLE_SCOPES, is_role_subfolder


def place_at(root: Path) -> Place:
    """The folder with the roles inside it, without a look at the rest of the machine."""
    place = Place(root, abbreviate(root), "folder", read_only=is_read_only(root))
    return next(with_nesting({each.root: each for each in with_subfolder_roles(place)}))


def roles_of(store: Store) -> list[Place]:
    """The roles in the store's subfolders and in its project, except the store itself."""
    name = project_label(store.project)
    _, *inside = with_subfolder_roles(Place(store.root, name, "project", store.project))
    roles = {role.root: role for role in (*inside, *scoped_roles(store.project, name))}
    return [role for role in roles.values() if role.root != store.root]


def scoped_roles(project: Path, name: str) -> Iterator[Place]:
    for scope in ROLE_SCOPES:
        mark = " (local)" * scope.endswith("-local")
        for role in roles_in(project / ".claude" / scope, name, project):
            yield role._replace(label=role.label + mark)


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


def _subfolders(folder: Path) -> list[Path]:
    names = (name for name in names_in(folder) if name[0] != "." and not name.endswith(".md"))
    return [folder / name for name in names if os.path.isdir(folder / name)]
