"""What a search returns, and the filters that narrow it."""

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


class Hit(NamedTuple):
    """One result. A higher score is a better fit; scores compare only within one search.

    `why` is given by recall: the prompt's words that the entry has, or "similar meaning".
    """

    path: str
    name: str
    description: str
    type: str
    score: float
    snippet: str = ""
    why: str = ""


def hit(entry: Entry, score: float, snippet: str = "", why: str = "") -> Hit:
    return Hit(entry.path, entry.name, entry.description, entry.type, score, snippet, why)


def _plain(label: str) -> str:
    """So that `on-hold`, which needs no quotes in a shell, asks for ON HOLD."""
    return label.casefold().replace("-", " ").replace("_", " ")
