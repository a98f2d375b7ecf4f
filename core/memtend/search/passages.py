"""Picking the part of a text that best shows why a search found it."""

from collections.abc import Sequence

from memtend.text.repeats import said_once
from memtend.text.sentences import sentence_spans
from memtend.text.words import fold, stem

_ADVICE = "How to apply"


def best_passage(text: str, terms: Sequence[str], length: int) -> str:
    """Up to `length` characters from the sentence that holds the most telling terms.

    Empty if the text has none of them.
    """
    spans = list(sentence_spans(text))
    start = _best_start(text, spans, [stem(fold(term)) for term in terms], length)
    if start is None:
        return ""
    opening = "" if any(start == first for first, _ in spans) else "…"
    return opening + shortened_at_word(text[start : start + length + 1], length - len(opening))


def useful_part(body: str, terms: Sequence[str], length: int) -> str:
    """What to tell an agent of an entry: its opening, unless another part fits better, and then
    the entry's advice on how to apply it.
    """
    body = said_once(body).text.strip()
    if len(body) <= length:
        return body
    advice = _advice(body, length * 2 // 5)
    room = length - len(advice)
    passage = shortened_at_word(body, room)
    if (shown := _count_held(passage, terms)) < _count_held(body, terms):
        other = best_passage(body, terms, room)
        passage = other if _count_held(other, terms) > shown else passage
    if _ADVICE in passage:
        return shortened_at_word(body[body.find(passage.strip("…")) :], length)
    return passage + advice


def shortened_at_word(text: str, length: int) -> str:
    """At most `length` characters, cut between words if possible, with `…` where it was cut."""
    if len(text) <= length:
        return text.strip()
    kept = text[: length - 1]
    space = max(kept.rfind(" "), kept.rfind("\n"))
    return (kept[:space] if space > length // 2 else kept).strip() + "…"


def _advice(body: str, length: int) -> str:
    """The body's "How to apply" part after a line feed, or nothing."""
    found = body.find(_ADVICE)
    if found < 0:
        return ""
    start = max(body.rfind("\n", 0, found) + 1, found - len("## **"))
    return "\n" + shortened_at_word(body[start : start + length], length - 1)


def _count_held(text: str, terms: Sequence[str]) -> int:
    folded = fold(text)
    return sum(stem(fold(term)) in folded for term in terms)


def _best_start(
    text: str, spans: list[tuple[int, int]], roots: list[str], length: int
) -> int | None:
    folded = [fold(text[start:end]) for start, end in spans]
    scores: dict[int, float] = {}
    for root in roots:
        holding = [at for at, words in enumerate(folded) if root in words and _has(words, root)]
        for at in holding:
            # A term that is all over the text says little about where to look.
            scores[at] = scores.get(at, 0) + 1 + 1 / len(holding)
    if not scores:
        return None
    best = max(sorted(scores), key=scores.__getitem__)
    start, end = spans[best]
    first_match = min(folded[best].find(root) for root in roots if root in folded[best])
    if first_match < length * 2 // 3:
        return start
    lead_in = start + min(first_match - length // 3, end - start - 1)
    return text.find(" ", lead_in, start + first_match) + 1 or lead_in


def _has(words: str, root: str) -> bool:
    """Whether `root` is really there. A short one must start a word: `db` in `feedback` is not."""
    longest_accident = 3
    if len(root) > longest_accident or not root.isascii():
        return True
    at = words.find(root)
    while at > 0 and "a" <= words[at - 1] <= "z":
        at = words.find(root, at + 1)
    return at >= 0
