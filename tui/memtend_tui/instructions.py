"""The project's instruction files: keeping up with which load, and reading what they cost."""

import threading
import time
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memtend.store.store import Store
from memtend_tui.snapshot import FileLoad, InstructionLoads

if TYPE_CHECKING:
    from memtend.machine.instruction_files import Instructions

# Looking takes one part in this many of a processor, however many files there are.
_IDLE_SHARE = 1_000
_LONGEST_REST = 5.0


class InstructionReader:
    """All but `is_stale` belongs off the event loop. Its imports wait for the first frame."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.is_stale = True
        self._versions: object = None
        self._loading = InstructionLoads()
        self._reading = threading.Lock()
        self._due = 0.0

    def poll(self) -> list[str]:
        """The files that may have changed. Only their own paths are looked at, never a tree."""
        from memtend.machine.instruction_history import follow_if_changed

        if time.monotonic() < self._due:
            return []
        began = time.thread_time()
        is_relisted = follow_if_changed(self._store, self._start)
        self.is_stale |= is_relisted
        changed = self._store.history.instruction_files.maybe_changed()
        rest = 0 if is_relisted else min((time.thread_time() - began) * _IDLE_SHARE, _LONGEST_REST)
        self._due = time.monotonic() + rest
        return changed

    def read(self) -> InstructionLoads:
        from memtend.agent.session_context import start_cost
        from memtend.machine.instruction_files import clients_in_use
        from memtend.machine.instruction_history import follow

        store, client = self._store, clients_in_use()[0]
        with self._reading:
            versions = [head.blob for head in store.history.instruction_files.present()]
            if self.is_stale or versions != self._versions:
                self.is_stale, self._versions = False, None
                loaded = follow(store, self._start, nested=True)
                self._loading = InstructionLoads(
                    _by_file(loaded, client, store, self._start), bool(loaded)
                )
                self._versions = versions
            if not self._loading.is_known:
                return self._loading
            cost = start_cost(store, self._start, client)
            return self._loading._replace(tokens=cost.instructions, session_tokens=cost.total)

    @cached_property
    def _start(self) -> Path:
        from memtend.machine.instruction_history import checkout_for

        return checkout_for(self._store)


def _by_file(
    loaded: Mapping[str, "Instructions"], first: str, store: Store, start: Path
) -> dict[str, FileLoad]:
    """In the order in which the `first` client loads them, and then those of the others."""
    from memtend.agent.session_context import condition_of
    from memtend.machine.clients import CLIENTS
    from memtend.machine.instruction_files import name_of
    from memtend.text.tokens import estimate_tokens

    def notes(path: str) -> Iterator[str]:
        if file.importer:
            yield f"imported by {name_of(file.importer, start)}"
        if (followed := store.history.instruction_files.get(path)) and followed.read_only:
            yield "read-only"

    found: dict[str, FileLoad] = {}
    for client in sorted(loaded, key=lambda name: name != first):
        for file in sorted(loaded[client].files, key=lambda file: not file.always):
            path, when = file.real.as_posix(), condition_of(file, start)
            loads = found.get(path) or FileLoad(
                name_of(file.real, start), estimate_tokens(file.text), when, (), (*notes(path),)
            )
            alias = f" as {name_of(file.path, start)}" if file.path.is_symlink() else ""
            way = f"{CLIENTS[client].title} loads it{alias} {when or 'at every start'}"
            found[path] = loads._replace(ways=(*loads.ways, way))
    return found
