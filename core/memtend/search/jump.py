"""Fuzzy jump: a few typed letters lead to an entry, by its file name, title, description or cues.

Each typed word costs an entry something, by how and where it fits. The cheapest entry is first.
"""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, compress, islice
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from memtend.folder.entry import Entry
from memtend.folder.layout import live_path
from memtend.text.words import fold, is_cjk, split_words

_LAST_CHARACTER = "\U0010ffff"
_SHORTEST_TYPO = 4
_SHORTEST_DOUBLE_TYPO = 8
MAX_WORDS = 12
MAX_WORD_LENGTH = 40
MAX_TEXT_LENGTH = 2_000

# How a word fits.
_EXACT = 0
_PREFIX = 2
_INITIALS = 6
_TYPO = 6
_INSIDE = 7
_CONTRACTED = 8
_TYPO_IN_PREFIX = 9
_SCATTERED = 13
# Where it fits.
_IN_FILE_NAME = 0
_IN_NAME = 1
_IN_DESCRIPTION = 8
# Words typed just as the title has them.
_PHRASE_BONUS = 2

_SHORTEST_GUESS = 3
_LONGEST_INITIALS = 16
_WIDEST_GAP = 12
# With this many better fits, nobody scrolls down to the guesses.
_PLENTY = 200
_MOST_SCATTERED = 500

_Costs = dict[int, int]
# Every long loop of a build goes through it, so that it can give way to other threads.
Pace = Callable[[Iterable[Any]], Iterable[Any]]


class Vocabulary:
    """Every method returns the numbers of texts, in no order and possibly repeated."""

    def __init__(self, texts: Iterable[Iterable[str]], pace: Pace = iter) -> None:
        holders: dict[str, list[int]] = defaultdict(list)
        for number, text in enumerate(pace(texts)):
            for word in set(text):
                holders[word].append(number)
        # One flat array in the order of the words is small, and makes any prefix a single slice.
        words = sorted(holders)
        lists = [holders[word] for word in pace(words)]
        self._starts = array("I", accumulate(map(len, lists), initial=0))
        self._holders = array("I", chain.from_iterable(pace(lists)))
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


class JumpIndex:
    """Built once for a list of entries, then asked at every keystroke."""

    def __init__(self, entries: Iterable[Entry], pace: Pace = iter) -> None:
        self._given = list(entries)
        # Of two entries that fit equally, the one with the shorter file name has less left over.
        self._entries = sorted(self._given, key=lambda entry: len(entry.path))
        files = [
            " ".join(_words(live_path(entry.path).rpartition(".")[0]))
            for entry in pace(self._entries)
        ]
        names = [" ".join(_name_words(entry)) for entry in pace(self._entries)]
        descriptions = (
            _words(" ".join((entry.description, *entry.when))) for entry in self._entries
        )
        self._fields = [
            (_IN_FILE_NAME, Vocabulary(map(str.split, files), pace)),
            (_IN_NAME, Vocabulary(map(str.split, names), pace)),
            (_IN_DESCRIPTION, Vocabulary(descriptions, pace)),
        ]
        titles = [
            f" {file}\n" if name in file else f" {file}\n {name}\n"
            for file, name in pace(zip(files, names, strict=True))
        ]
        self._titles = "".join(titles)
        self._title_ends = list(accumulate(map(len, titles)))
        self._last_words: dict[str, _Costs] = {}

    def find(self, text: str, limit: int | None = None, *, every_word: bool = False) -> list[Entry]:
        """The entries that fit, best first. With nothing typed, all of them as they were given.

        If none fits every word, those that miss one will do, unless `every_word` is set.
        """
        words = _typed_words(text)
        if not words:
            return [] if text.strip() else self._given[:limit]
        # A keystroke changes one word, so the costs of the others are kept.
        known = self._last_words
        self._last_words = fits = {
            word: known[word] if word in known else self._costs(word) for word in words
        }
        costs = (_fitting_all if every_word else _totals)(list(fits.values()))
        if len(words) > 1:
            for number in costs.keys() & self._in_titles(" " + " ".join(words)):
                costs[number] -= _PHRASE_BONUS
        ranked = sorted(sorted(costs), key=costs.__getitem__)
        return [self._entries[number] for number in ranked[:limit]]

    def _costs(self, word: str) -> _Costs:
        literal = _cheapest(self._literal_fits(word))
        if len(literal) >= _PLENTY:
            return literal
        guessed = _cheapest(self._guesses(word))
        return guessed | {at: min(cost, guessed.get(at, cost)) for at, cost in literal.items()}

    def _literal_fits(self, word: str) -> Iterator[tuple[int, Iterable[int]]]:
        for place, vocabulary in self._fields:
            yield place + _EXACT, vocabulary.exactly(word)
            yield place + _PREFIX, vocabulary.starting(word)
            if is_cjk(word):
                yield place + _PREFIX, vocabulary.containing(word)
            elif len(word) >= _SHORTEST_GUESS:
                yield place + _INSIDE, vocabulary.containing(word)

    def _guesses(self, word: str) -> Iterator[tuple[int, Iterable[int]]]:
        if is_cjk(word):
            yield _SCATTERED, self._with_characters(word)
        if 1 < len(word) <= _LONGEST_INITIALS:
            yield _INITIALS, self._in_titles(" " + "(?:[^ \n]*+ )??".join(word))
        spelled_right = False
        for place, vocabulary in self._fields:
            spelled_right = spelled_right or bool(vocabulary.starting(word))
            if spelled_right:
                break
            yield place + _TYPO, vocabulary.mistyped(word)
            yield place + _TYPO_IN_PREFIX, vocabulary.mistyped_start(word)
            if len(word) >= _SHORTEST_GUESS or place != _IN_DESCRIPTION:
                yield place + _CONTRACTED, vocabulary.contracted(word)
        if len(word) >= _SHORTEST_GUESS and not spelled_right:
            yield from self._scattered(word).items()

    def _scattered(self, word: str) -> dict[int, list[int]]:
        """Titles that have the letters in order, by cost: the closer together, the cheaper."""
        gaps = "".join(f"[^{letter}\n]{{0,{_WIDEST_GAP}}}+{letter}" for letter in word[1:])
        by_cost = defaultdict(list)
        for match in islice(re.finditer(f" {word[0]}{gaps}", self._titles), _MOST_SCATTERED):
            cost = _SCATTERED + (len(match[0]) - len(word)) // 3
            by_cost[cost].append(bisect_right(self._title_ends, match.start()))
        return by_cost

    def _with_characters(self, word: str) -> set[int]:
        """CJK is typed without spaces, so its words may come in any order inside one run."""
        holders = (
            {at for _, vocabulary in self._fields for at in vocabulary.containing(character)}
            for character in set(word[:_LONGEST_INITIALS])
        )
        found = next(holders)
        while found and (others := next(holders, None)) is not None:
            found &= others
        return found

    def _in_titles(self, pattern: str) -> list[int]:
        matches = re.finditer(pattern, self._titles)
        return [bisect_right(self._title_ends, match.start()) for match in matches]


def matched_letters(query: str, text: str) -> set[int]:
    """The positions in `text` to light up for what was typed."""
    folded = [fold(character) for character in text[:MAX_TEXT_LENGTH]]
    origins = [at for at, letters in enumerate(folded) for _ in letters]
    plain = "".join(folded)
    return {origins[at] for word in _typed_words(query) for at in _positions(word, plain)}


def _within(slips: int, typed: str, words: Sequence[str]) -> list[int]:
    near = process.extract(typed, words, scorer=OSA.distance, score_cutoff=slips, limit=None)
    return [at for _, _, at in near]


def _positions(word: str, text: str) -> Iterable[int]:
    start = r"(?<![^\W_])"
    letters = [f"({letter})" for letter in word]
    patterns = [start + "".join(letters), "".join(letters)]
    if len(word) <= _LONGEST_INITIALS:
        patterns.append(start + r"(?:[^\W_]*+[\W_]++)??".join(letters))
    gaps = (f"[^{letter}]{{0,{_WIDEST_GAP}}}+({letter})" for letter in word[1:])
    patterns.append(start + letters[0] + "".join(gaps))
    for pattern in patterns:
        if match := re.search(pattern, text):
            return map(match.start, range(1, len(word) + 1))
    tokens = list(re.finditer(r"[^\W_]+", text))
    vocabulary = Vocabulary([token[0]] for token in tokens)
    for at in chain(vocabulary.mistyped(word), vocabulary.mistyped_start(word)):
        return [position for position in range(*tokens[at].span()) if text[position] in word]
    return [at for at, character in enumerate(text) if character in word] if is_cjk(word) else []


def _words(text: str) -> list[str]:
    return split_words(fold(text[:MAX_TEXT_LENGTH]))


def _name_words(entry: Entry) -> list[str]:
    words = _words(entry.name)
    labelled = _words(entry.label.removesuffix(".md")) if entry.label != entry.name else words
    return words if labelled == words else words + labelled


def _typed_words(text: str) -> list[str]:
    """Nothing but letters and digits, which is why they can go into patterns as they are."""
    words = _words(text.strip().removesuffix(".md"))
    return [word[:MAX_WORD_LENGTH] for word in words[:MAX_WORDS]]


def _cheapest(ways: Iterable[tuple[int, Iterable[int]]]) -> _Costs:
    costs: _Costs = {}
    for cost, numbers in sorted(ways, key=lambda way: way[0], reverse=True):
        costs.update(dict.fromkeys(numbers, cost))
    return costs


def _totals(words: list[_Costs]) -> _Costs:
    """Entries that fit every word or, if there is none, all words but one."""
    if (totals := _fitting_all(words)) or len(words) == 1:
        return totals
    for missing in range(len(words)):
        totals |= _fitting_all(words[:missing] + words[missing + 1 :])
    return totals


def _fitting_all(words: list[_Costs]) -> _Costs:
    rarest, *others = sorted(words, key=len)
    totals = dict(rarest)
    for costs in others:
        totals = {at: total + costs[at] for at, total in totals.items() if at in costs}
    return totals
