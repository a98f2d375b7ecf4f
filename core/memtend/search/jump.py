"""Fuzzy jump: a few typed letters lead to an entry, by its file name, name or description.

Each typed word costs an entry something, by how and where it fits. The cheapest entry is first.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice

from memtend.folder.entry import Entry
from memtend.folder.layout import live_path
from memtend.search.vocabulary import Vocabulary
from memtend.text.words import fold, is_cjk, split_words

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


class JumpIndex:
    """Built once for a list of entries, then asked at every keystroke."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._given = list(entries)
        # Of two entries that fit equally, the one with the shorter file name has less left over.
        self._entries = sorted(self._given, key=lambda entry: len(entry.path))
        files = [" ".join(_words(live_path(entry.path)[:-3])) for entry in self._entries]
        names = [" ".join(_words(entry.name)) for entry in self._entries]
        self._fields = [
            (_IN_FILE_NAME, Vocabulary(map(str.split, files))),
            (_IN_NAME, Vocabulary(map(str.split, names))),
            (_IN_DESCRIPTION, Vocabulary(_words(entry.description) for entry in self._entries)),
        ]
        titles = [
            f" {file}\n" if name in file else f" {file}\n {name}\n"
            for file, name in zip(files, names, strict=True)
        ]
        self._titles = "".join(titles)
        self._title_ends = list(accumulate(map(len, titles)))
        self._last_words: dict[str, _Costs] = {}

    def find(self, text: str, limit: int | None = None) -> list[Entry]:
        """The entries that fit, best first. With nothing typed, all of them as they were given."""
        words = _typed_words(text)
        if not words:
            return [] if text.strip() else self._given[:limit]
        # A keystroke changes one word, so the costs of the others are kept.
        known = self._last_words
        self._last_words = fits = {
            word: known[word] if word in known else self._costs(word) for word in words
        }
        costs = _totals(list(fits.values()))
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
