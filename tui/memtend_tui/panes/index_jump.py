"""Finding entries by a few letters, key after key."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memtend.folder.entry import Entry

if TYPE_CHECKING:
    from memtend.search.jump import JumpIndex


class Jumper:
    """Keeps its index through most changes: building one takes many frames in a big folder."""

    def __init__(self) -> None:
        self._offered: Sequence[Entry] | None = None
        self._by_path: dict[str, Entry] = {}
        self._indexed: set[tuple[str, str, str]] = set()
        self._index: JumpIndex | None = None

    def offer(self, entries: Sequence[Entry]) -> None:
        self._offered = entries

    def prepare(self) -> None:
        from memtend.search.jump import JumpIndex

        if self._offered is None:
            return
        entries, self._offered = self._offered, None
        self._by_path = {entry.path: entry for entry in entries}
        wording = {(entry.path, entry.name, entry.description) for entry in entries}
        if not wording <= self._indexed:
            self._index, self._indexed = JumpIndex(entries), wording

    def find(self, query: str) -> list[Entry]:
        self.prepare()
        matches = self._index.find(query) if self._index else []
        found = (self._by_path.get(entry.path) for entry in matches)
        return [entry for entry in found if entry]
