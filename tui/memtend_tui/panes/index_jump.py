"""Finding entries by a few letters, key after key."""

from collections.abc import Sequence

from memtend.folder.entry import Entry
from memtend.search.jump import JumpIndex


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
