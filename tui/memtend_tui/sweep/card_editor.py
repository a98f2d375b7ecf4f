"""The editor on a card: for its entry, or for merging its pair."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from memtend.base.errors import MemtendError
from memtend.history.records import Operation
from memtend.store.store import Store
from memtend.sweep.merge import merge, merged_text
from memtend_tui.showing import plain
from memtend_tui.sweep.hand import Hand
from memtend_tui.widgets.editor import Editor


class CardEditor(Vertical):
    DEFAULT_CSS = "CardEditor > Static { max-height: 3; padding: 0 1; color: $text-muted; }"

    def __init__(self, store: Store) -> None:
        super().__init__(classes="pane")
        self._store = store
        self._reminder = Static()
        self.editor = Editor(store)

    def compose(self) -> ComposeResult:
        yield self._reminder
        yield self.editor

    def open(self, hand: Hand, *, merging: bool) -> None:
        path = hand.path
        if merging:
            other = hand.shown.paths[1 - hand.side]
            title = f"Merging {other} into {path}"
            text = merged_text(self._store, path, other)
            self.editor.open(path, text, create=partial(_merge, hand, path, other))
            self.editor.area.header_is_form = False
        else:
            title = path
            self.editor.open(path, self._store.read(path))
        self.border_title = Content(plain(title))
        self._reminder.update(Content(plain(hand.shown.message)))


def _merge(hand: Hand, keep: str, drop: str, text: str) -> Operation:
    plan = partial(merge, keep=keep, drop=drop, text=text)
    result = hand.sweep.perform("merge", plan, [hand.shown])
    if not result.operation:
        raise MemtendError(f"{' and '.join(result.skipped)} changed during the sweep.")
    return result.operation
