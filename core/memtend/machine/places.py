"""A store as it is listed, and opening one or many of them."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate, data_home
from memtend.folder.discovery import (
    locate,
    project_root,
    repository_root,
)
from memtend.store.new_store import create_folder
from memtend.store.registry import Registry
from memtend.store.store import Store

Kind = Literal["project", "role", "global", "home", "gemini", "codex", "folder"]


T = TypeVar("T")
# Called for each store that had to be passed over, and why.
OnFailure = Callable[["Place", str], object]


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

    @property
    def is_tended(self) -> bool:
        """Whether an agent loads it and memtend may write to it."""
        return not (self.stranded or self.adopted or self.read_only)

    def is_nested(self, *paths: str) -> bool:
        """Whether one and the same store inside this one holds all of these files."""
        return any(all(path.startswith(inner) for path in paths) for inner in self.nested)


def open_place(place: Place) -> Store:
    """A store that belongs to no project gets its own folder as one, not the working directory."""
    registry = Registry(data_home())
    known = registry.register(place.root, place.project)
    project = known.project or repository_root(place.root) or place.root
    return Store(registry, known._replace(project=project))


def project_label(project: Path) -> str:
    return project.name if project.name and project != Path.home() else abbreviate(project)


def read_each(
    places: Iterable[Place], read: Callable[[Place, Store], T], on_failure: OnFailure | None = None
) -> Iterator[tuple[Place, T]]:
    """Open each store in turn, and yield what `read` returns. One that fails hides no other."""
    for place in places:
        try:
            with open_place(place) as store:
                result = read(place, store)
        except (MemtendError, OSError) as error:
            if on_failure:
                on_failure(place, str(error))
        else:
            yield place, result


def open_project(project: Path) -> Store:
    """The project's store, which is created if there is none."""
    if not project.is_dir():
        raise MemtendError(f"The project {project} is not a folder.")
    found = locate(project)
    if not found.folder:
        create_folder(found.default, "typed")
    return Store.open(found.folder or found.default, project=project_root(project))
