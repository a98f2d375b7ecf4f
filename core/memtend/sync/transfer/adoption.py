"""Merging in a memory folder that was left behind, which stays as it is."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate, data_home
from memtend.folder.scan import modification_times
from memtend.history.records import Operation
from memtend.machine.global_store import is_global
from memtend.machine.stores import find_places
from memtend.sessions.archive import Sessions
from memtend.store.registry import Adoption, Registry, StrPath, resolved
from memtend.store.store import Store
from memtend.sync.changes import after_the_merge
from memtend.sync.transfer.bundle import Bundle, bundle_of, memory_in, read_tree, require_memory
from memtend.sync.transfer.merge import Preview, merge, merge_preview


def adopt_preview(store: Store, old_dir: StrPath) -> Preview:
    old = _old_folder(old_dir, store)
    with _bundle_at(old) as bundle:
        return merge_preview(store, bundle)._replace(sessions=len(_orphaned_sessions(old, store)))


def adopt(store: Store, old_dir: StrPath) -> Operation:
    old = _old_folder(old_dir, store)
    newest_ns = max(modification_times(old).values(), default=0)
    with _bundle_at(old) as bundle:
        operation = merge(store, bundle, "adopt", abbreviate(old))
    with after_the_merge():
        if sessions := _orphaned_sessions(old, store):
            with Sessions.open() as archive:
                archive.set_project(sessions, store.project)
        earlier = store.registry.adoptions().get(old)
        # A repeat that changes nothing is no step for undo: the earlier one still decides.
        step = operation.id or (
            earlier.operation if earlier and earlier.adopter == store.root else 0
        )
        store.registry.set_adopted(old, Adoption(store.root, step, newest_ns))
    return operation


def _old_folder(folder: StrPath, store: Store) -> Path:
    given = resolved(folder)
    if given.is_file():
        raise MemtendError(f"{given} is a file. For a tar file, use `memtend import`.")
    if not given.is_dir():
        raise MemtendError(f"{given} is not a folder. `memtend stores` lists the memory folders.")
    old = resolved(memory_in(given))
    if old.is_relative_to(store.root) or store.root.is_relative_to(old):
        raise MemtendError(
            f"{abbreviate(old)} is this store, lies in it or holds it. Give the old memory folder."
        )
    return old


def _orphaned_sessions(old: Path, adopter: Store) -> list[str]:
    """The kept sessions of the old folder's project, if that project is gone."""
    if is_global(adopter) or not Sessions.exists():
        return []
    project = next((place.project for place in find_places() if place.root == old), None)
    if project is None or project.exists():
        return []
    with Sessions.open() as archive:
        return [info.session for info in archive.list(project=project)]


@contextmanager
def _bundle_at(old: Path) -> Iterator[Bundle]:
    registry = Registry(data_home())
    with registry.database, ExitStack() as stack:
        if known := registry.find(old):
            bundle = bundle_of(stack.enter_context(Store(registry, known)), with_past=True)
        else:
            bundle = Bundle(read_tree(old), {})
        if not (bundle.past and bundle.past.logs):
            require_memory(bundle.tree, abbreviate(old))
        yield bundle
