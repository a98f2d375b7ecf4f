"""Jumping: the line that is typed, and the entries that it finds."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.message import Message
from textual.widgets import Input

from memtend.folder.entry import Entry
from memtend.search.jump import JumpIndex
from memtend_tui.actions import bindings_for


class Jumper:
    """Keeps its index through most changes: building one takes many frames in a big folder."""

    def __init__(self) -> None:
        self._offered: Sequence[Entry] | None = None
        self._by_path: dict[str, Entry] = {}
        self._indexed: set[tuple[str, str, str]] = set()
        self._index = JumpIndex([])

    def offer(self, entries: Sequence[Entry]) -> None:
        self._offered = entries

    def prepare(self) -> None:
        if self._offered is None:
            return
        entries, self._offered = self._offered, None
        self._by_path = {entry.path: entry for entry in entries}
        wording = {(entry.path, entry.name, entry.description) for entry in entries}
        if not wording <= self._indexed:
            self._index, self._indexed = JumpIndex(entries), wording

    def find(self, query: str) -> list[Entry]:
        self.prepare()
        found = (self._by_path.get(entry.path) for entry in self._index.find(query))
        return [entry for entry in found if entry]


class JumpInput(Input):
    BINDINGS = bindings_for("jump")

    @dataclass
    class Stepped(Message):
        rows: int

    class Accepted(Message):
        pass

    class Cancelled(Message):
        pass

    def __init__(self, placeholder: str = "name or description") -> None:
        super().__init__(placeholder=placeholder, compact=True, max_length=200)
        self.cursor_blink = False

    def action_accept_jump(self) -> None:
        self.post_message(self.Accepted())

    def action_cancel_jump(self) -> None:
        self.post_message(self.Cancelled())

    def action_next_match(self) -> None:
        self.post_message(self.Stepped(1))

    def action_previous_match(self) -> None:
        self.post_message(self.Stepped(-1))
