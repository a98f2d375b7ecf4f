"""One open store: its panes, its roles, and the threads that follow them."""

import threading

from textual.app import App

from memtend.store.store import Store
from memtend_tui.following import follow
from memtend_tui.screens.main import MainScreen
from memtend_tui.stores.roles import Roles


class Workspace:
    def __init__(self, app: App[None], store: Store, label: str = "") -> None:
        self.store = store
        self._roles = Roles(store)
        self._stop = threading.Event()
        self.followers = [
            threading.Thread(target=follow, args=(store, app, self._stop), daemon=True),
            threading.Thread(target=self._roles.follow, args=(app, self._stop), daemon=True),
        ]
        self.screen = MainScreen(store, self._roles, label)

    def start(self) -> None:
        for follower in self.followers:
            follower.start()

    def close(self) -> None:
        """Does not wait: the followers end in their own time, and their connections with them."""
        self._stop.set()
        self._roles.close()
        self.store.close()
