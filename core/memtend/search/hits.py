"""What a search returns."""

from typing import NamedTuple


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
