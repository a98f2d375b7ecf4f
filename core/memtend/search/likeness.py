"""How alike texts are in their words, and which among many are worth comparing."""

import heapq
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from memtend.text.words import STOP_WORDS, fold, is_cjk, query_terms, split_words, stem

Terms = frozenset[str]

# From this `likeness` up, two entries may well state one fact.
ALIKE = 0.55

# Entries share these whatever they are about.
_IGNORED = STOP_WORDS | {"apply"}
_RAREST_TERMS = 3
# Comparisons are shared out among the texts, so that a small collection is searched in full.
_COMPARISONS = 200_000
_SHORTEST_REACH = 2


class Wording(NamedTuple):
    """The terms of an entry. Its title is its name and description."""

    title: Terms
    body: Terms


@lru_cache(maxsize=65_536)
def term_of(word: str) -> str:
    """What the forms of a lower-case word have in common, or "" if it tells nothing."""
    return "" if word in _IGNORED else stem(stem(word))


def terms_of(text: str) -> Terms:
    words = split_words(fold(text))
    if not text.isascii():
        words = [part for word in words for part in (query_terms(word) if is_cjk(word) else [word])]
    return frozenset(filter(None, map(term_of, words)))


def overlap(ours: Terms, theirs: Terms) -> float:
    """The share of their terms that two texts have in common, from 0 to 1."""
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)


def likeness(ours: Wording, theirs: Wording) -> float:
    """From 0 to 1. It compares words: a paraphrase scores low, and a contradiction high."""
    titles, bodies = overlap(ours.title, theirs.title), overlap(ours.body, theirs.body)
    # Like titles over unlike bodies are often two parts of a series.
    return max(bodies, (2 * titles + bodies) / 3)


def similar_pairs(texts: Sequence[Collection[str]], share: float) -> Iterator[tuple[int, int]]:
    """Positions of texts of which the shorter has at least `share` of its terms in the other.

    Each text, given as its distinct terms, is compared only with the nearest in the sequence
    that have one of its rarest terms. So the cost is linear, and a crowd of like texts comes out
    linked neighbour to neighbour. The lower position is first; a pair may come twice.
    """
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for position, terms in enumerate(texts):
        for term in terms:
            holders[term].append(position)
    shared = sorted((len(found), term) for term, found in holders.items() if len(found) > 1)
    ranks = {term: rank for rank, (_, term) in enumerate(shared)}
    reach = max(_COMPARISONS // (2 * _RAREST_TERMS * len(texts) or 1), _SHORTEST_REACH)
    for position, terms in enumerate(texts):
        ours = set(terms)
        near = set()
        for rank in heapq.nsmallest(_RAREST_TERMS, [ranks[term] for term in ours if term in ranks]):
            found = holders[shared[rank][1]]
            place = bisect_left(found, position)
            near.update(found[max(place - reach, 0) : place + reach + 1])
        near.discard(position)
        for other in near:
            theirs = texts[other]
            if len(ours.intersection(theirs)) >= share * min(len(ours), len(theirs)):
                yield (position, other) if position < other else (other, position)
