"""Merging in a memory folder that was left behind, which stays as it is."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate, data_home
from memtend.folder.layout import main_index
from memtend.history.records import Operation
from memtend.store.opening import StrPath, resolved
from memtend.store.registry import Registry
from memtend.store.store import Store
from memtend.sync.moving.cargo import Cargo, cargo_of, read_tree
from memtend.sync.moving.merge import Preview, merge, merge_preview


def adopt_preview(store: Store, old_dir: StrPath) -> Preview:
    with _opened(_memory_in(old_dir, store)) as cargo:
        return merge_preview(store, cargo)


def adopt(store: Store, old_dir: StrPath) -> Operation:
    old = _memory_in(old_dir, store)
    started = time.time()
    with _opened(old) as cargo:
        operation = merge(store, cargo, "adopt", abbreviate(old))
    store.registry.set_adopted(old, started)
    return operation


def _memory_in(folder: StrPath, store: Store) -> Path:
    """Also given the client's folder for a project, which holds the transcripts besides."""
    old = resolved(folder)
    if not old.is_dir():
        raise MemtendError(f"{old} is not a folder. `memtend stores` lists the memory folders.")
    if (old / "memory").is_dir() and not main_index(os.listdir(old)):
        old = resolved(old / "memory")
    if old.is_relative_to(store.root) or store.root.is_relative_to(old):
        raise MemtendError(
            f"{abbreviate(old)} is this store, lies in it or holds it. Give the old memory folder."
        )
    return old


@contextmanager
def _opened(old: Path) -> Iterator[Cargo]:
    registry = Registry(data_home())
    with registry.database, ExitStack() as stack:
        if known := registry.find(old):
            cargo = cargo_of(stack.enter_context(Store(registry, known)), with_past=True)
        else:
            cargo = Cargo(read_tree(old), {})
        if not cargo.tree.texts and not (cargo.past and cargo.past.logs):
            raise MemtendError(f"{abbreviate(old)} holds no memory. Is it the right folder?")
        yield cargo
