"""The open store, with its panes and the threads that follow it, and the change to another."""

import asyncio
import gc
import threading
from itertools import count
from typing import TYPE_CHECKING

from textual.app import App

from memtend.store.store import Store
from memtend_tui.input import InputFilter
from memtend_tui.roles import Roles
from memtend_tui.screens.main import MainScreen
from memtend_tui.watcher import follow

if TYPE_CHECKING:
    from memtend.machine.places import Place


class Workspace:
    """Textual replaces the bottom screen only by a change of mode, so each store gets a mode."""

    def __init__(self, app: App[None], store: Store, label: str) -> None:
        self.store = store
        self.caught_up = asyncio.Event()
        self._app = app
        self._label = label
        self._wanted_path = ""
        self._threads: list[threading.Thread] = []
        self._modes = (f"store-{number}" for number in count())
        app.add_mode(app.DEFAULT_MODE, self._build)

    def start(self) -> None:
        self.screen.started.set()
        self.screen.run_worker(self.screen.checker.run(self.caught_up), name="checker")
        self._app.call_after_refresh(self._follow, self.store, self._roles, self._stop)

    def finish_opening(self) -> None:
        path, self._wanted_path = self._wanted_path, ""
        try:
            self.screen.finish_opening()
            if path:
                self.screen.index.select(path)
        finally:
            # Or the collector goes over every module and entry again, for several frames at a time.
            gc.freeze()
            self.caught_up.set()

    async def switch(self, place: "Place", path: str) -> None:
        """Open the store at `place`, on the entry at `path` if one is given."""
        from memtend.machine.places import open_place

        store = open_place(place)
        left = self.store, self._roles, self._stop
        left_mode, mode = self._app.current_mode, next(self._modes)
        self.caught_up.clear()
        self.store, self._label, self._wanted_path = store, place.label, path
        self._app.clear_notifications()
        self._app.add_mode(mode, self._build)
        await self._app.switch_mode(mode)
        await self._app.remove_mode(left_mode)
        _leave(*left)
        self.start()

    def close(self) -> None:
        _leave(self.store, self._roles, self._stop)
        for thread in self._threads:
            thread.join()

    def _build(self) -> MainScreen:
        self._roles = Roles(self.store)
        self._stop = threading.Event()
        self.screen = MainScreen(self.store, self._roles, self._label)
        self.gate = InputFilter(self._app, self.screen.undoing)
        return self.screen

    def _follow(self, store: Store, roles: Roles, stop: threading.Event) -> None:
        gc.enable()
        new = [
            threading.Thread(target=follow, args=(store, self._app, stop), daemon=True),
            threading.Thread(target=roles.follow, args=(self._app, stop), daemon=True),
        ]
        self._threads = [*filter(threading.Thread.is_alive, self._threads), *new]
        for thread in new:
            thread.start()


def _leave(store: Store, roles: Roles, stop: threading.Event) -> None:
    """Does not wait: the followers end in their own time, and their connections with them."""
    gc.unfreeze()
    stop.set()
    roles.close()
    store.close()
