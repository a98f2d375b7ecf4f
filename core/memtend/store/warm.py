"""Stores that stay open between requests, and know without a look that nothing has changed."""

import os
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Self, cast

from memtend.base.database import LOCK_TIMEOUT
from memtend.history.records import Change
from memtend.store.registry import Registration, Registry
from memtend.store.storage import Progress
from memtend.store.store import Store
from memtend.store.watcher import Tripwire

_MOST_OPEN = 8
# A write through a hard link elsewhere trips no wire, so an idle moment is used for a full look.
_TRUSTED_SECONDS = 60


class WarmStore(Store):
    """It belongs to its `WarmStores`, so `close` leaves it open."""

    def __init__(self, keeper: "WarmStores", registration: Registration) -> None:
        super().__init__(keeper.registry(), registration, "agent", timeout=keeper.timeout)
        self._keeper = keeper
        self._wire = Tripwire(self.root)
        self._files = (self.lock.path, self.history.database.path, self.catalog.path)
        self._opened = _identities(*self._files)
        # History's mark at the last full look, its time, and the files that the wire cannot cover.
        self._look: tuple[str, float, list[str]] = ("", 0, [])

    @property
    def is_replaced(self) -> bool:
        """Whether another process has put a new database in the place of one that is open here."""
        return _identities(*self._files) != self._opened

    def beside(self, root: Path, timeout: float = LOCK_TIMEOUT) -> Self:
        return cast(Self, self._keeper.lend(self.registry.register(root), self.session))

    def catch_up(
        self, paths: Collection[str] | None = None, progress: Progress | None = None
    ) -> list[Change]:
        if paths is None and self._is_as_last_seen():
            paths = [*self._look[2], *self.history.instruction_files.maybe_changed()]
        return super().catch_up(paths, progress)

    def catch_up_within(self, most: int) -> bool:
        if self._is_as_last_seen() and not self.backlog():
            self.catch_up()
            return True
        self._look = ("", 0, [])
        # Before the look: what is written during it then calls for another.
        is_watched = self._wire.set()
        if (is_caught_up := super().catch_up_within(most)) and is_watched:
            self._look = (self.history.mark, time.monotonic(), self.history.heads.with_problems())
        return is_caught_up

    def keep_up(self, most: int) -> None:
        """Do now what the next request would have to, unless each time would take a full look."""
        if not self._look[0]:
            return
        if time.monotonic() - self._look[1] > _TRUSTED_SECONDS:
            self._look = ("", 0, [])
        self.catch_up_within(most)

    def close(self) -> None:
        pass

    def shut(self) -> None:
        self._wire.close()
        super().close()

    def _is_as_last_seen(self) -> bool:
        return self._look[0] == self.history.mark and not self._wire.is_tripped()

    def _catch_up_for_search(self) -> None:
        self.catch_up()


class WarmStores:
    """The agent's stores, for one thread. `timeout` is how long a write waits for a lock."""

    def __init__(self, data_home: Path, timeout: float) -> None:
        self.timeout = timeout
        self._home = data_home
        self._registry: Registry | None = None
        self._opened: list[int] = []
        # The one used longest ago comes first.
        self._stores: dict[tuple[str, Path], WarmStore] = {}

    def registry(self) -> Registry:
        if not self._registry or _identities(self._registry.database.path) != self._opened:
            self.close()
            self._registry = Registry(self._home, self.timeout)
            self._opened = _identities(self._registry.database.path)
        return self._registry

    def lend(self, registration: Registration, session: str) -> WarmStore:
        store = self._stores.pop(key := (registration.id, registration.root), None)
        if store and store.is_replaced:
            store.shut()
            store = None
        store = self._stores[key] = store or WarmStore(self, registration)
        if len(self._stores) > _MOST_OPEN:
            self._stores.pop(next(iter(self._stores))).shut()
        store.session, store.known_project = session, registration.project
        return store

    def reset(self) -> None:
        """Take back the haste that a request may have set on the connections."""
        for store in self._stores.values():
            store.history.database.set_timeout(self.timeout)
            store.history.database.set_durable(True)

    def keep_up(self, most: int) -> None:
        for store in list(self._stores.values()):
            if not store.is_replaced:
                store.keep_up(most)

    def close(self) -> None:
        while self._stores:
            self._stores.popitem()[1].shut()
        if self._registry:
            self._registry.database.close()
            self._registry = None


def _identities(*files: Path) -> list[int]:
    with suppress(OSError):
        return [os.stat(file).st_ino for file in files]
    return []
