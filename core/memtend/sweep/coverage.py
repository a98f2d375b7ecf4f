"""Whether an entry can go without loss, because another text says all that it says.

Likeness cannot tell: the one sentence that two like entries do not share may be the one that
matters. So this asks for every sentence, in the same words.
"""

import re

from memtend.search.likeness import terms_of
from memtend.text.words import fold

_SENTENCE_END = re.compile(r"[.!?:][*_]*(?:\s|\Z)|[。！？：]|\n(?! *[a-z])")
_NUMBERING = re.compile(r"(?m)^ *\d+[.)] ")
_WORD = re.compile(r"\w+|(?<=\s)[<>=]+(?=\s)")
_FILLERS = {"a", "an", "the", "each", "every", "please"}
_FILLER_TERMS = terms_of(" ".join(_FILLERS))


def is_covered(description: str, body: str, by: str) -> bool:
    """A description sums up, so it only has to bring up nothing new."""
    said = _sentences(body) or _sentences(description)
    return said <= _sentences(by) and terms_of(description) - terms_of(by) <= _FILLER_TERMS


def _sentences(text: str) -> set[tuple[str, ...]]:
    parts = _SENTENCE_END.split(_NUMBERING.sub("- ", text))
    words = (_WORD.findall(fold(part)) for part in parts)
    return {tuple(word for word in each if word not in _FILLERS) for each in words} - {()}
