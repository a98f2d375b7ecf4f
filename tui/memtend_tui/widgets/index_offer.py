"""The offer to carry a changed description over to the index, which is what the agent reads."""

from functools import partial

from memtend.folder.entry import Entry
from memtend.store.store import Store
from memtend_tui.keymap import key_for
from memtend_tui.widgets.notice import Notice
from memtend_tui.writing import attempt


class IndexOffer(Notice):
    """Asks nothing and takes no focus. It stands until it is accepted or the entry is left."""

    DEFAULT_CSS = "IndexOffer { color: $accent; pointer: pointer; }"

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self._path: str | None = None

    def consider(self, path: str, old_description: str) -> None:
        entry = self.store.catalog.entry(path)
        if entry and entry.description != old_description:
            self._path = path
            self.review(path)

    def review(self, shown: str | None) -> None:
        if shown == self._path and self._entry_ahead_of_index():
            self.say(
                f"{key_for(self.app, 'update_index_line')} puts the new description in the index"
            )
        else:
            self._path = None
            self.say("")

    def accept(self) -> None:
        if entry := self._entry_ahead_of_index():
            attempt(self, partial(self.store.set_index_hook, entry.path, entry.description))

    def on_click(self) -> None:
        self.accept()

    def _entry_ahead_of_index(self) -> Entry | None:
        entry = self.store.catalog.entry(self._path) if self._path else None
        if entry is None or not entry.description:
            return None
        line = self.store.catalog.index_line(entry.path)
        return entry if line and line.hook != entry.description else None
