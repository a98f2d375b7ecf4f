"""What a store's files say about the project, and when they said it."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from memtend.base.clock import MINUTE
from memtend.folder.entry import Entry
from memtend.sweep.project.checkout import Checkout, Citation, find_citations
from memtend.sweep.project.git_log import commit_times


class Project:
    """`cited` has, for each entry, the project's files that it cites. Memory files are left out."""

    def __init__(self, root: Path, folder: Path, texts: Iterable[tuple[Entry, str]]) -> None:
        self.checkout = Checkout(root)
        self._folder = folder
        self._prefix = ""
        if root in folder.parents:
            self._prefix = f"{folder.relative_to(root).as_posix()}/"
        self._entries: list[Entry] = []
        self.cited: dict[Entry, list[Citation]] = {}
        for entry, text in texts:
            self._entries.append(entry)
            if found := list(filter(self._is_outside, find_citations(text, self.checkout))):
                self.cited[entry] = found

    def first_written(self, entry: Entry) -> float | None:
        """When the entry was written. None if most share that minute, as in a copied folder."""
        moment = self._earliest(entry)
        minute = int(moment // MINUTE)
        alike = sum(self._minutes[minute + offset] for offset in (-1, 0, 1))
        return None if 2 * alike > len(self._entries) else moment

    def last_written(self, entry: Entry) -> float:
        """Its mtime or, if that may only be the time of a clone, its latest commit."""
        commits = self._commits.get(self._prefix + entry.path)
        is_as_cloned = commits and entry.modified <= entry.created
        return min(entry.modified, commits[0]) if commits and is_as_cloned else entry.modified

    def _earliest(self, entry: Entry) -> float:
        return min(entry.created, entry.modified, *self._commits.get(self._prefix + entry.path, ()))

    @cached_property
    def _minutes(self) -> Counter[int]:
        return Counter(int(self._earliest(entry) // MINUTE) for entry in self._entries)

    @cached_property
    def _commits(self) -> dict[str, list[int]]:
        return commit_times(self.checkout.root, self._prefix) if self._prefix else {}

    def _is_outside(self, citation: Citation) -> bool:
        if self._prefix and citation.path.startswith(self._prefix):
            return False
        return not (citation.name.endswith(".md") and (self._folder / citation.name).exists())
