"""Narrowing a list or a search by type, status, age and whether an entry is archived."""

from typing import NamedTuple

from memtend.folder.entry import Entry


class Filter(NamedTuple):
    """Which entries to keep. The default keeps every one that is not archived.

    `newer_than` and `older_than` are moments. `archived` picks the archive in place of the rest.
    """

    type: str = ""
    status: str = ""
    newer_than: float | None = None
    older_than: float | None = None
    archived: bool = False

    def matches(self, entry: Entry) -> bool:
        return (
            entry.archived == self.archived
            and (not self.type or _plain(entry.type) == _plain(self.type))
            and (not self.status or _plain(entry.status) == _plain(self.status))
            and (self.newer_than is None or entry.modified >= self.newer_than)
            and (self.older_than is None or entry.modified < self.older_than)
        )


EVERYTHING = Filter()


def _plain(label: str) -> str:
    """So that `on-hold`, which needs no quotes in a shell, asks for ON HOLD."""
    return label.casefold().replace("-", " ").replace("_", " ")
