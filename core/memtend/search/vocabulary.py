"""The words of many short texts, and which texts hold the words that resemble a typed one."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, compress

from rapidfuzz import process
from rapidfuzz.distance import OSA

_LAST_CHARACTER = "\U0010ffff"
_SHORTEST_TYPO = 4
_SHORTEST_DOUBLE_TYPO = 8


class Vocabulary:
    """Every method returns the numbers of texts, in no order and possibly repeated."""

    def __init__(self, texts: Iterable[Iterable[str]]) -> None:
        holders: dict[str, list[int]] = defaultdict(list)
        for number, text in enumerate(texts):
            for word in set(text):
                holders[word].append(number)
        # One flat array in the order of the words is small, and makes any prefix a single slice.
        words = sorted(holders)
        lists = [holders[word] for word in words]
        self._starts = array("I", accumulate(map(len, lists), initial=0))
        self._holders = array("I", chain.from_iterable(lists))
        # Searching one long string is many times quicker than searching each word, and smaller.
        self._joined = " ".join(words) + " "
        self._offsets = array("I", accumulate((len(word) + 1 for word in words), initial=0))

    def exactly(self, typed: str) -> Sequence[int]:
        return self._between(self._position(typed), self._position(typed + " "))

    def starting(self, typed: str) -> Sequence[int]:
        return self._between(*self._span(typed))

    def containing(self, typed: str) -> Iterator[int]:
        return self._holding(self._around(typed))

    def contracted(self, typed: str) -> Iterator[int]:
        """Texts with a word that `typed` abbreviates, as `cfg` does config."""
        fits = re.compile("".join(f"[^{letter}]*+{letter}" for letter in typed)).match
        first, end = self._span(typed[0])
        return self._holding(compress(range(first, end), map(fits, self._words(first, end))))

    def mistyped(self, typed: str) -> Iterator[int]:
        """Texts with a word that is one typo away, or two if `typed` is long."""
        if len(typed) < _SHORTEST_TYPO:
            return iter(())
        slips = 1 if len(typed) < _SHORTEST_DOUBLE_TYPO else 2
        # A slip at the start leaves either the second letter first, or the rest as it should be.
        spans = [self._span(letter) for letter in set(typed[:2])]
        spans += [(at, at + 1) for at in self._around(typed[1:] + " ")]
        return self._holding(
            first + at
            for first, end in spans
            for at in _within(slips, typed, self._words(first, end))
        )

    def mistyped_start(self, typed: str) -> Iterator[int]:
        """Texts with a word whose start is one typo away, for a word still being typed."""
        if len(typed) <= _SHORTEST_TYPO:
            return iter(())
        first, end = self._span(typed[0])
        starts = [word[: len(typed)] for word in self._words(first, end)]
        return self._holding([first + at for at in _within(1, typed, starts)])

    def _around(self, part: str) -> Iterator[int]:
        found = self._joined.find(part)
        while found >= 0:
            at = bisect_right(self._offsets, found) - 1
            yield at
            found = self._joined.find(part, self._offsets[at + 1])

    def _span(self, prefix: str) -> tuple[int, int]:
        return self._position(prefix), self._position(prefix + _LAST_CHARACTER)

    def _position(self, word: str) -> int:
        positions = range(len(self._offsets) - 1)
        return bisect_left(positions, word, key=lambda at: self._words(at, at + 1)[0])

    def _words(self, first: int, end: int) -> list[str]:
        return self._joined[self._offsets[first] : self._offsets[end]].split(" ")[:-1]

    def _between(self, first: int, end: int) -> Sequence[int]:
        return self._holders[self._starts[first] : self._starts[end]]

    def _holding(self, positions: Iterable[int]) -> Iterator[int]:
        return chain.from_iterable(self._between(at, at + 1) for at in positions)


def _within(slips: int, typed: str, words: Sequence[str]) -> list[int]:
    near = process.extract(typed, words, scorer=OSA.distance, score_cutoff=slips, limit=None)
    return [at for _, _, at in near]
