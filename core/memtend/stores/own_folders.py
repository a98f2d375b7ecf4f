"""Putting the user's own folders on the list of stores, and taking them off."""

from pathlib import Path

from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate
from memtend.store.opening import StrPath, resolved
from memtend.store.registry import open_registry
from memtend.store.store import Store
from memtend.stores.finding import find_places
from memtend.stores.places import Place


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
    with open_registry() as registry:
        registry.set_listed(place.root, False)
    return place


def _listed_at(root: Path) -> Place:
    for place in find_places():
        if place.root == root:
            return place
    raise MemtendError(f"{abbreviate(root)} is not on the list that `memtend stores` shows.")
