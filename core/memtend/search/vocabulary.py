"""The words of many short texts, and which texts hold the words that resemble a typed one."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain

from rapidfuzz import process
from rapidfuzz.distance import OSA

_LAST_CHARACTER = "\U0010ffff"
_SHORTEST_TYPO = 4
_SHORTEST_DOUBLE_TYPO = 8


class Vocabulary:
    """Every method returns the numbers of texts, in no order and possibly repeated."""

    def __init__(self, texts: Iterable[Iterable[str]]) -> None:
        holders: dict[str, list[int]] = defaultdict(list)
        for number, words in enumerate(texts):
            for word in set(words):
                holders[word].append(number)
        # One flat array in the order of the words is small, and makes any prefix a single slice.
        self._words = sorted(holders)
        lists = [holders[word] for word in self._words]
        self._starts = array("I", accumulate(map(len, lists), initial=0))
        self._holders = array("I", chain.from_iterable(lists))
        # Searching one long string is many times quicker than searching each word.
        self._joined = " ".join(self._words) + " "
        self._ends = array("I", accumulate(len(word) + 1 for word in self._words))

    def exactly(self, typed: str) -> Sequence[int]:
        return self._between(bisect_left(self._words, typed), bisect_left(self._words, typed + " "))

    def starting(self, typed: str) -> Sequence[int]:
        return self._between(*self._span(typed))

    def containing(self, typed: str) -> Iterator[int]:
        return self._holding(self._around(typed))

    def contracted(self, typed: str) -> Iterator[int]:
        """Texts with a word that `typed` abbreviates, as `cfg` does config."""
        fits = re.compile("".join(f"[^{letter}]*+{letter}" for letter in typed)).match
        return self._holding([at for at in range(*self._span(typed[0])) if fits(self._words[at])])

    def mistyped(self, typed: str) -> Iterator[int]:
        """Texts with a word that is one typo away, or two if `typed` is long."""
        if len(typed) < _SHORTEST_TYPO:
            return iter(())
        slips = 1 if len(typed) < _SHORTEST_DOUBLE_TYPO else 2
        # A slip at the start leaves either the second letter first, or the rest as it should be.
        spans = (range(*self._span(letter)) for letter in set(typed[:2]))
        candidates = [*chain(*spans), *self._around(typed[1:] + " ")]
        near = _within(slips, typed, list(map(self._words.__getitem__, candidates)))
        return self._holding([candidates[at] for at in near])

    def mistyped_start(self, typed: str) -> Iterator[int]:
        """Texts with a word whose start is one typo away, for a word still being typed."""
        if len(typed) <= _SHORTEST_TYPO:
            return iter(())
        first, end = self._span(typed[0])
        starts = [word[: len(typed)] for word in self._words[first:end]]
        return self._holding([first + at for at in _within(1, typed, starts)])

    def _around(self, part: str) -> Iterator[int]:
        found = self._joined.find(part)
        while found >= 0:
            at = bisect_right(self._ends, found)
            yield at
            found = self._joined.find(part, self._ends[at])

    def _span(self, prefix: str) -> tuple[int, int]:
        return bisect_left(self._words, prefix), bisect_left(self._words, prefix + _LAST_CHARACTER)

    def _between(self, first: int, end: int) -> Sequence[int]:
        return self._holders[self._starts[first] : self._starts[end]]

    def _holding(self, positions: Iterable[int]) -> Iterator[int]:
        return chain.from_iterable(self._between(at, at + 1) for at in positions)


def _within(slips: int, typed: str, words: Sequence[str]) -> list[int]:
    near = process.extract(typed, words, scorer=OSA.distance, score_cutoff=slips, limit=None)
    return [at for _, _, at in near]
