"""The finder: what was typed, as words and filters, and the names and lines that match it."""

import re
import threading
import time
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from memtend.base.clock import parse_moment
from memtend.base.errors import MemtendError
from memtend.folder.entry import STATUSES, TYPES, Entry
from memtend.search.catalog import Catalog, edits_between
from memtend.text.words import fold, is_cjk, phrase, query_terms, split_words

if TYPE_CHECKING:
    from memtend.search.jump import JumpIndex

T = TypeVar("T")
# It is given an entry, and the paths that have unseen changes.
_Test = Callable[[Entry, Container[str]], bool]

_STATES: dict[str, _Test] = {
    "archived": lambda entry, _: True,
    "new": lambda entry, unseen: entry.path in unseen,
    "cut": lambda entry, _: entry.placement == "cut",
    "unindexed": lambda entry, _: not entry.indexed,
    "broken": lambda entry, _: bool(entry.problem),
}
_STATUSES = {status.lower().replace(" ", "-"): status for status in STATUSES}
_NO_TYPE = "none"
# Each filter, and what may follow its colon.
FILTERS = {
    "type": " ".join((*TYPES, _NO_TYPE)),
    "is": " ".join(_STATES),
    "status": " ".join(_STATUSES),
    "newer": "1d 2w 2026-01-31",
    "older": "3mo 1y 2026-01-31",
}
# Not an address, a Windows path, `std::vec` or `app.py:12`.
_FILTER = r"([A-Za-z]+):(?![/\\:])(.*)"
_MOST_WORDS = 12
_LONGEST_WORD = 40
_SHORTEST_STEM = 3
_LEAD = 12
_LONGEST_QUOTE = 300
_NO_MARKS = str.maketrans("", "", "*`")
_TURN_SECONDS = 0.001


class Wanted(NamedTuple):
    """`filters` are as they were typed, and all must hold."""

    words: str = ""
    filters: tuple[str, ...] = ()
    tests: tuple[_Test, ...] = ()

    @property
    def archived(self) -> bool:
        """Whether to look in the archive, in place of the rest."""
        return "is:archived" in self.filters

    @property
    def terms(self) -> tuple[str, ...]:
        """The words without their punctuation, which plays no part."""
        return tuple(_typed(self.words))

    def narrow(self, entries: Sequence[Entry], unseen: Container[str]) -> Sequence[Entry]:
        for test in self.tests:
            entries = [entry for entry in entries if test(entry, unseen)]
        return entries


class Match(NamedTuple):
    """`line` counts from 0 in the file. There is none if the words are not in the body."""

    entry: Entry
    line: int | None = None
    quote: str = ""


def parse(text: str, types: Collection[str] | None = None) -> Wanted:
    """Raises MemtendError for a filter that is unknown or unfinished, and says what would do.

    `types` are those in use besides the usual ones. Without them, any type may be asked for.
    """
    words, tests = [], {}
    for word in text.split():
        typed = re.fullmatch(_FILTER, word)
        if typed and (typed[2] or typed[1].lower() in FILTERS):
            tests[word.lower()] = _test(typed[1].lower(), typed[2], types)
        else:
            words.append(word)
    return Wanted(" ".join(words), tuple(tests), tuple(tests.values()))


class Names:
    """Fuzzy matching for a list that changes. While `learn` works, `find` answers as before."""

    def __init__(self) -> None:
        self._known: tuple[JumpIndex | None, dict[str, Entry]] = None, {}
        self._entries: Sequence[Entry] = ()
        self._learning = threading.Lock()

    def learn(self, entries: Sequence[Entry]) -> None:
        """Slow if any is new or reworded, so it leaves other threads their turn."""
        from memtend.search.jump import JumpIndex

        with self._learning:
            index, known = self._known
            edits = edits_between(self._entries, entries)
            changed = entries if edits is None else [new for _, new in edits]
            if not all(_is_worded_alike(each, known.get(each.path)) for each in _paced(changed)):
                index = JumpIndex(entries, _paced)
            by_path = {entry.path: entry for entry in changed}
            self._known = index, by_path if edits is None else known | by_path
            self._entries = tuple(entries)

    def find(self, words: str) -> list[Entry]:
        """Those that fit every word, best first."""
        index, known = self._known
        found = index.find(words, every_word=True) if index else []
        return [*filter(None, map(known.get, map(attrgetter("path"), found)))]


def in_texts(
    catalog: Catalog, words: str, among: Mapping[str, Entry], text_of: Callable[[str], str]
) -> Iterator[Match]:
    """The files `among` these that hold a word starting with each of `words`, best first.

    `text_of` gives a whole file, which only it can number the lines of.
    """
    if not (typed := _typed(words)):
        return
    folded = [fold(word) for word in typed]
    # Nearly every text has a word that starts with any one letter, and asking for it is slow.
    telling = [word for word in typed if len(word) > 1 or is_cjk(word)] or typed
    for path in _paced(catalog.paths_matching(" AND ".join(map(_starting, telling)))):
        if entry := among.get(path):
            body = catalog.body(path)
            about = fold(" ".join((path, entry.name, entry.description, *entry.when)))
            plain = fold(body)
            if all(word in plain or word in about for word in folded):
                if (at := _best_line(plain, folded)) is None:
                    yield Match(entry, quote=reason_for(entry, words) or entry.description)
                else:
                    above = max(text_of(path).count("\n") - body.count("\n"), 0)
                    yield Match(entry, above + at, _quote(body.split("\n")[at], folded))


def in_whole_texts(
    words: str, among: Iterable[Entry], text_of: Callable[[str], str]
) -> Iterator[Match]:
    """As `in_texts`, for the few files that the catalog does not hold."""
    folded = [fold(word) for word in _typed(words)]
    for entry in _paced(among) if folded else ():
        plain = fold(text := text_of(entry.path))
        if all(word in plain for word in folded) and (at := _best_line(plain, folded)) is not None:
            yield Match(entry, at, _quote(text.split("\n")[at], folded))


def reason_for(entry: Entry, words: str) -> str:
    """Where its description, a cue, its name or path has most of the words that its title lacks."""
    title = fold(entry.title)
    lacking = [word for word in map(fold, _typed(words)) if word not in title]
    texts = (entry.description, *entry.when, entry.name, entry.path) if lacking else ()
    held = {text: sum(map(fold(text).__contains__, lacking)) for text in texts}
    if not any(held.values()):
        return ""
    best = max(held, key=held.__getitem__)
    is_cue = best in entry.when and best != entry.description
    return "when: " * is_cue + _quote(best, lacking)


def from_first_word(text: str, words: str) -> str:
    """A quotation that starts near the first of the words, if the text has any."""
    return _quote(text, [fold(word) for word in _typed(words)])


def _typed(words: str) -> list[str]:
    return [word[:_LONGEST_WORD] for word in split_words(words)[:_MOST_WORDS]]


def _test(name: str, value: str, types: Collection[str] | None) -> _Test:
    if name not in FILTERS:
        known = " ".join(f"{each}:" for each in FILTERS)
        raise MemtendError(f"There is no filter {name}:. There are {known}")
    key, offered = value.lower(), FILTERS[name]
    if name == "is" and key in _STATES:
        return _STATES[key]
    if name == "status" and key in _STATUSES:
        return lambda entry, _: entry.status == _STATUSES[key]
    if name == "type":
        offered = " ".join(dict.fromkeys([*offered.split(), *sorted(map(_spelled, types or ()))]))
        if key and (types is None or key in offered.split()):
            return lambda entry, _: _spelled(entry.type) == key
    if name in ("newer", "older"):
        try:
            moment = parse_moment(value)
        except MemtendError:
            raise MemtendError(f"{name}: takes an age or a date, such as {offered}") from None
        return lambda entry, _: (entry.modified >= moment) == (name == "newer")
    raise MemtendError(f"{name}: takes one of {offered}")


@lru_cache
def _spelled(type: str) -> str:
    return type.lower().replace(" ", "-") or _NO_TYPE


def _is_worded_alike(entry: Entry, before: Entry | None) -> bool:
    return entry is before or (
        before is not None
        and (entry.name, entry.label, entry.description, entry.when)
        == (before.name, before.label, before.description, before.when)
    )


def _paced(items: Iterable[T]) -> Iterator[T]:
    """Python would let this thread keep the interpreter for 5 ms each time that it is offered."""
    rest_at = time.perf_counter() + _TURN_SECONDS
    for item in items:
        yield item
        if time.perf_counter() > rest_at:
            time.sleep(_TURN_SECONDS / 2)
            rest_at = time.perf_counter() + _TURN_SECONDS


def _starting(word: str) -> str:
    """An FTS5 query. Its index holds stems, and half a word can be longer than its stem."""
    if is_cjk(word):
        return " AND ".join(map(phrase, query_terms(word)))
    stems = (f'"{word[:length]}"' for length in range(_SHORTEST_STEM, len(word)))
    return "(" + " OR ".join([f'"{word}"*', f'"{fold(word)}"*', *stems]) + ")"


def _best_line(folded: str, words: Sequence[str]) -> int | None:
    """The first of the lines that hold the most words, and those in the order typed."""
    together = " ".join(words)
    best, most = None, 0
    for at, line in enumerate(folded.split("\n")):
        if together in line:
            return at
        if (held := sum(word in line for word in words)) > most:
            best, most = at, held
    return best


def _quote(line: str, words: Sequence[str]) -> str:
    """From just before the first word, so that a narrow row shows why it was found."""
    folded = fold(line)
    first = folded.find(" ".join(words))
    if first < 0:
        first = min((folded.find(word) for word in words if word in folded), default=0)
    start = max(first - _LEAD, 0)
    if start:
        start = line.find(" ", start, first) + 1 or start
    return "…" * bool(start) + line[start : start + _LONGEST_QUOTE].translate(_NO_MARKS).strip()
