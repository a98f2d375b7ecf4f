"""The roles of the open store's project, kept level with the disk for Live."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtend.base.errors import MemtendError
from memtend.store.registry import resolved
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.machine.places import Place

# A watch wakes at every step, so all roles share one, and it is slower than the store's own.
_STEP_MS = 200
_TICK_MS = 1000
_TICKS_BETWEEN_LOOKS = 3
# Lets the panes fill first.
_FIRST_LOOK_SECONDS = 0.2


class Role(NamedTuple):
    """A role with a `prefix` is that subfolder of the store, whose history has its changes."""

    place: "Place"
    store: Store
    prefix: str


class Roles:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._opened: dict[Path, Role] = {}
        self.all: list[Role] = []

    @property
    def apart(self) -> list[Role]:
        """Those outside the store's folder."""
        return [role for role in self.all if not role.prefix]

    def store_at(self, place: "Place | None") -> Store:
        """The role's store, or else the open one."""
        return self._opened[place.root].store if place else self._store

    def name_for(self, path: str) -> str:
        """The role whose subfolder of the open store has the path, if any."""
        inside = (role for role in self.all if role.prefix and path.startswith(role.prefix))
        return next((role.place.role for role in inside), "")

    def changes(self, stop: threading.Event) -> Iterator[None]:
        """Yields whenever a role has something new to show."""
        last_pulse: object = []
        pause = _FIRST_LOOK_SECONDS
        while not stop.wait(pause):
            pause = _TICK_MS / 1000
            for _ in self._looks(stop):
                if (pulse := [_pulse(role.store) for role in self.all]) != last_pulse:
                    last_pulse = pulse
                    yield

    def close(self) -> None:
        # A copy, because the watcher may be opening another just now.
        for role in list(self._opened.values()):
            role.store.close()

    def _looks(self, stop: threading.Event) -> Iterator[None]:
        """Ends when a role comes or goes."""
        places = self._find()
        self.all = [role for place in places if (role := self._open(place))]
        yield
        for tick, files in enumerate(_ticks([role.place.root for role in self.apart], stop)):
            for role in self.apart:
                if not tick or any(file.is_relative_to(role.place.root) for file in files):
                    with suppress(MemtendError):
                        role.store.catch_up()
            yield
            if tick % _TICKS_BETWEEN_LOOKS == 0 and self._find() != places:
                return

    def _find(self) -> "list[Place]":
        """Only the project's own memory has the project's roles beside it."""
        from memtend.folder.discovery import locate
        from memtend.machine.role_stores import roles_of

        root = self._store.root
        is_own = root in map(resolved, locate(self._store.project).looked)
        return [role for role in roles_of(self._store) if is_own or role.root.is_relative_to(root)]

    def _open(self, place: "Place") -> Role | None:
        from memtend.machine.places import open_place

        root = self._store.root
        try:
            if place.root not in self._opened:
                is_inside = place.root.is_relative_to(root)
                prefix = f"{place.root.relative_to(root).as_posix()}/" if is_inside else ""
                self._opened[place.root] = Role(place, open_place(place), prefix)
            if not (role := self._opened[place.root]).prefix:
                role.store.catch_up()
        except MemtendError:
            return None
        return role


def _pulse(store: Store) -> object:
    return store.id, store.history.latest, store.history.database.value("PRAGMA data_version")


def _ticks(folders: list[Path], stop: threading.Event) -> Iterator[set[Path]]:
    """The files that changed, at least once a tick."""
    from memtend.store.watcher import changed_files

    if not folders:
        while not stop.wait(_TICK_MS / 1000):
            yield set()
        return
    yield from changed_files(folders, stop, _STEP_MS, _STEP_MS, _TICK_MS)
