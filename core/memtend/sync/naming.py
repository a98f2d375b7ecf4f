"""Choosing a store's name on the remote. The user is told of a guess that merges two stores."""

import re
from collections.abc import Collection
from pathlib import Path

from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate
from memtend.history.syncs import SYNC_REPOSITORY, read_state
from memtend.machine.stores import find_places
from memtend.store.store import Store

_LONGEST = 100
_NAME = r"\w[\w-]*(?:\.[\w-]+)*(?<!\.lock)"


def check_name(name: str) -> None:
    if len(name) > _LONGEST or not re.fullmatch(_NAME, name):
        raise MemtendError(
            f"{name!r} cannot name a store. Use up to {_LONGEST} letters, digits, "
            "and - _ . between them."
        )


def takes_only_store(store: Store, names: Collection[str]) -> bool:
    return len(names) == 1 and not store.entries()


def choose_name(store: Store, remote: str, names: Collection[str], wanted: str) -> tuple[str, str]:
    """The name, and what the user should know about it, if anything. `names` are the remote's."""
    if not wanted and takes_only_store(store, names):
        (name,) = names
        check_name(name)
        return name, f"This store is empty, so it takes the remote's only store, {name}."
    name = wanted or "-".join(re.findall(r"\w+", _title(store)))[:_LONGEST] or "memory"
    if name not in names:
        others = f"{name} is new to the remote, which holds {', '.join(names)}. --name picks one."
        return name, others if names else ""
    if wanted or not store.entries():
        return name, ""
    if namesake := _namesake(store, remote, name):
        raise MemtendError(
            f"{abbreviate(namesake)} already syncs as {name} with this remote. Give this store "
            f"another name with `memtend sync REMOTE --name NAME`, or merge the two with "
            f"--name {name}. Nothing was changed."
        )
    return name, f"The remote already has a store named {name}, so this one is merged with it."


def _title(store: Store) -> str:
    """What the default name is made from. It tells a role's store from its project's."""
    place = next((place for place in find_places() if place.root == store.root), None)
    if place is None or place.kind in ("project", "folder"):
        return store.project.name
    return f"{place.project.name} {place.role}" if place.project and place.role else place.label


def _namesake(store: Store, remote: str, name: str) -> Path | None:
    """Another store on this machine that already syncs under this name, if there is one."""
    registry = store.registry
    for registration in registry.all():
        has_synced = (registry.home_of(registration) / SYNC_REPOSITORY).exists()
        if has_synced and registration.root != store.root:
            with Store(registry, registration) as other:
                state = read_state(other.history)
            if state and (state.remote, state.name) == (remote, name):
                return registration.root
    return None
