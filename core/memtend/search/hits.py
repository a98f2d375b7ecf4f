"""What a search returns, and the filters that narrow it."""

from collections.abc import Container
from typing import Literal, NamedTuple

from memtend.folder.entry import POINTED, Entry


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

    The rest comes from recall. `why` has the prompt's words that the entry has, or "similar
    meaning". `given` is how the prompt gets it, and `standing` a few words such as "found stale".
    """

    path: str
    name: str
    description: str
    type: str
    score: float
    snippet: str = ""
    why: str = ""
    given: Literal["passage", "pointer"] = "passage"
    standing: str = ""

    @property
    def mark(self) -> str:
        """What a session keeps of having been given this."""
        return self.path + POINTED * (self.given == "pointer")

    def is_new(self, marks: Container[str]) -> bool:
        """A passage may follow a pointer, but nothing follows a passage."""
        return self.path not in marks and self.mark not in marks


def hit(entry: Entry, score: float, snippet: str = "", why: str = "") -> Hit:
    return Hit(entry.path, entry.name, entry.description, entry.type, score, snippet, why)


def _plain(label: str) -> str:
    """So that `on-hold`, which needs no quotes in a shell, asks for ON HOLD."""
    return label.casefold().replace("-", " ").replace("_", " ")
