"""What a search returns."""

from typing import NamedTuple

from memtend.folder.entry import Entry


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
