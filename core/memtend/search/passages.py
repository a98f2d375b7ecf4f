"""Picking the part of a text that best shows why a search found it."""

import re
from collections.abc import Sequence

from memtend.search.words import fold

_SENTENCE = r"\S(?:[^\n.!?。！？]|[.!?](?=\S))*+[.!?。！？]?"
_ENDING = r"(?<=\w{3})(?:ations?|ing|ies|ed|es|ly|s|e|y)$"


def best_passage(text: str, terms: Sequence[str], length: int) -> str:
    """Up to `length` characters from the sentence that holds the most telling terms.

    Empty if the text has none of them.
    """
    start = _best_start(text, [re.sub(_ENDING, "", fold(term)) for term in terms], length)
    if start is None:
        return ""
    opening = "…" if start and not re.search(r"(?:^|[\n.!?。！？])\s*$", text[:start][-9:]) else ""
    return opening + shortened(text[start : start + length + 1], length - len(opening))


def shortened(text: str, length: int) -> str:
    """Cut between words where there are any, and marked as cut."""
    if len(text) <= length:
        return text.strip()
    kept = text[: length - 1]
    space = max(kept.rfind(" "), kept.rfind("\n"))
    return (kept[:space] if space > length // 2 else kept).strip() + "…"


def _best_start(text: str, stems: list[str], length: int) -> int | None:
    sentences = list(re.finditer(_SENTENCE, text))
    folded = [fold(sentence[0]) for sentence in sentences]
    scores: dict[int, float] = {}
    for stem in stems:
        holding = [at for at, words in enumerate(folded) if stem in words and _has(words, stem)]
        for at in holding:
            # A term that is all over the text says little about where to look.
            scores[at] = scores.get(at, 0) + 1 + 1 / len(holding)
    if not scores:
        return None
    best = max(sorted(scores), key=scores.__getitem__)
    start = sentences[best].start()
    first_match = min(folded[best].find(stem) for stem in stems if stem in folded[best])
    if first_match < length * 2 // 3:
        return start
    lead_in = start + min(first_match - length // 3, len(sentences[best][0]) - 1)
    return text.find(" ", lead_in, start + first_match) + 1 or lead_in


def _has(words: str, stem: str) -> bool:
    """A short stem must start a word: `db` is not in `feedback`."""
    longest_accident = 3
    if len(stem) > longest_accident or not stem.isascii():
        return True
    return re.search(rf"(?<![a-z]){re.escape(stem)}", words) is not None
