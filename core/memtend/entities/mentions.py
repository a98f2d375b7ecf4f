"""The known names in a text, the memories that mention them, and what a prompt gets for them."""

import json
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import NamedTuple

from memtend.folder.entry import Entry
from memtend.search.catalog import Catalog
from memtend.search.hits import Hit, hit
from memtend.search.passages import useful_part
from memtend.search.recall import PASSAGE_LENGTH, is_current
from memtend.search.schema import ENTRY_COLUMNS, entry_of, path_of, stored_path
from memtend.text.common_words import is_everyday
from memtend.text.names import (
    Word,
    after,
    before,
    has_article,
    is_body,
    is_date,
    is_subject,
    prose_lines,
    reads_as_person,
    words_of,
)
from memtend.text.words import (
    MAX_QUERY_CHARACTERS,
    STOP_WORDS,
    Query,
    fold,
    is_cjk,
    name_words,
    phrase,
    query_terms,
    stem,
)

_MOST_ENTRIES = 4
_LINKED_EACH = 2
_MOST_LINKED = 3
_MOST_READ = 6
_LINKED_LENGTH = 250
_ENOUGH_OTHER_WORDS = 2


class Name(NamedTuple):
    """One way to name the entity at `path`. If it is `common`, it is also an ordinary word."""

    words: list[str]
    path: str
    kind: str
    common: bool


def key_of(name: str) -> str:
    return " ".join(name_words(fold(name)))


def names_near(catalog: Catalog, query: Query) -> list[Name]:
    """The names whose words are all somewhere in the query."""
    words = query.name_words
    among = "first_word IN (SELECT value FROM json_each(?))"
    return [n for n in _names(catalog, among, json.dumps([*words])) if words.issuperset(n.words)]


def names_around(catalog: Catalog, path: str) -> list[Name]:
    """An entity's names, and those of others that could be taken for them."""
    own = "SELECT first_word FROM entity_names JOIN files USING (id) WHERE path = ?"
    return _names(catalog, f"first_word IN ({own})", stored_path(path))


def mentions(text: str, names: list[Name]) -> dict[str, list[str]]:
    """Each name in `text`, as written there, with the paths of all whom it may mean."""
    by_first_word: dict[str, list[Name]] = {}
    for name in names:
        by_first_word.setdefault(name.words[0], []).append(name)
    found: dict[str, list[str]] = {}
    for line in prose_lines(text):
        if not by_first_word.keys().isdisjoint(name_words(fold(line))):
            found.update(_in_line(words_of(line), by_first_word))
    # After "Dan Okafor", a plain "Dan" is the same one.
    certain = {paths[0] for paths in found.values() if len(paths) == 1}
    return {
        written: [path for path in paths if path in certain] or paths
        for written, paths in found.items()
    }


def linked(catalog: Catalog, path: str, most_read: int = -1) -> Iterator[Entry]:
    """The entries that mention an entity, latest first. An ambiguous name counts for nobody."""
    names = names_around(catalog, path)
    if not (own := own_names(names, path)):
        return
    rows = catalog.rows(
        f"SELECT {ENTRY_COLUMNS} FROM files WHERE +kind = 'entry' AND NOT archived "
        "AND id IN (SELECT rowid FROM words WHERE words MATCH ?) "
        "ORDER BY modified DESC, path LIMIT ?",
        *(name_query(own), most_read),
    )
    for entry in map(entry_of, rows):
        if entry.path != path and is_about(path, text_of(catalog, entry), names):
            yield entry


def own_names(names: list[Name], path: str) -> list[str]:
    """The names of the entity at `path` that fit nobody else."""
    shared = {" ".join(name.words) for name in names if name.path != path}
    return [
        ("" if is_cjk(name.words[0]) else " ").join(name.words)
        for name in names
        if name.path == path and " ".join(name.words) not in shared
    ]


def is_about(path: str, text: str, names: list[Name]) -> bool:
    return [path] in mentions(text, names).values()


def text_of(catalog: Catalog, entry: Entry) -> str:
    return f"{entry.description}\n{catalog.body(entry.path)}"


def name_query(names: list[str]) -> str:
    """An FTS5 query for any of these names. The index holds CJK as pairs of characters."""
    parts = (Query(name).search_terms if is_cjk(name) else [name] for name in names)
    return " OR ".join(f"({' AND '.join(map(phrase, each))})" for each in parts)


class NamedEntities:
    """The entities that a prompt names, leaving out those in the `outside` folders.

    `paths` has, for each name, the entries that it may mean.
    """

    def __init__(self, catalog: Catalog, prompt: Query, outside: tuple[str, ...] = ()) -> None:
        self._outside = outside
        self._catalog = catalog
        near = [name for name in names_near(catalog, prompt) if not name.path.startswith(outside)]
        self.paths = mentions(prompt.text[:MAX_QUERY_CHARACTERS], near) if near else {}
        meant = set(chain(*self.paths.values()))
        self._passed_over = [name for name in near if name.path not in meant]

    def entries(self) -> list[Hit]:
        """The named entities' own entries. An ambiguous name gets only pointers."""
        names = {path: name for name, paths in self.paths.items() for path in paths}
        entries = filter(None, map(self._catalog.entry, islice(names, _MOST_ENTRIES)))
        return [
            hit(entry, 1, self._passage(entry.path, "", PASSAGE_LENGTH), name)._replace(
                given="pointer" if self.paths[name][1:] else "passage"
            )
            for entry in entries
            if is_current(entry) and (name := names[entry.path])
        ]

    def memories(self, skip: Collection[str]) -> list[Hit]:
        """The latest memories about each entity named without doubt, less those in `skip`."""
        certain = {paths[0]: name for name, paths in self.paths.items() if len(paths) == 1}
        each = (self._latest(path, name) for path, name in islice(certain.items(), _MOST_LINKED))
        new = (found for found in chain.from_iterable(each) if found.is_new(skip))
        return list(islice(new, _MOST_LINKED))

    def is_false_lead(self, found: Hit) -> bool:
        """Whether recall found it by a word that was not meant as a name, as in `mark it done`."""
        own = [name for name in self._passed_over if name.path == found.path]
        ordinary = (name for name in self._passed_over if name.common and name.kind == "person")
        unmeant = {stem(word) for name in chain(own, ordinary) for word in name.words}
        terms = {stem(fold(term)): term for term in found.why.split()}
        others = [term for root, term in terms.items() if root not in unmeant]
        telling = sum(not is_everyday(term) for term in others)
        return len(others) < len(terms) and telling < (_ENOUGH_OTHER_WORDS if own else 1)

    def _latest(self, path: str, name: str) -> Iterator[Hit]:
        current = filter(is_current, linked(self._catalog, path, _MOST_READ))
        served = (entry for entry in current if not entry.path.startswith(self._outside))
        for entry in islice(served, _LINKED_EACH):
            passage = self._passage(entry.path, name, _LINKED_LENGTH)
            yield hit(entry, 1, passage, name)._replace(given="pointer")

    def _passage(self, path: str, name: str, length: int) -> str:
        return useful_part(self._catalog.body(path), query_terms(name), length)


def _names(catalog: Catalog, condition: str, parameter: object) -> list[Name]:
    rows = catalog.rows(
        "SELECT key, path, entities.kind, common FROM entity_names "
        f"JOIN entities USING (id) JOIN files USING (id) WHERE {condition}",
        parameter,
    )
    return [Name(key.split(), path_of(path), kind, common) for key, path, kind, common in rows]


def _in_line(words: list[Word], names: dict[str, list[Name]]) -> Iterator[tuple[str, list[str]]]:
    end = 0
    for at, word in enumerate(words):
        if at >= end and (fitting := [n for n in names.get(word.key, ()) if _fits(n, words, at)]):
            longest = max(len(name.words) for name in fitting)
            end = at + longest
            gap = "" if is_cjk(word.key) else " "
            paths = {name.path for name in fitting if len(name.words) == longest}
            yield gap.join(word.text for word in words[at:end]), sorted(paths)


def _fits(name: Name, words: list[Word], first: int) -> bool:
    last = first + len(name.words) - 1
    span = words[first : last + 1]
    if [word.key for word in span] != name.words or not all(word.follows for word in span[1:]):
        return False
    if _is_part_of_more(name, words, first, last):
        return False
    return not name.common or _is_used_as_name(name, words, first, last)


def _is_part_of_more(name: Name, words: list[Word], first: int, last: int) -> bool:
    word, following = words[first], after(words, last)
    if is_cjk(word.key):
        edges = ((before(words, first), word), (words[last], following))
        return any(_is_katakana(left) and _is_katakana(right) for left, right in edges)
    if following.glued and following.key == "t":  # don't
        return True
    if word.glued or (following.glued and following.key not in ("s", "ll", "d")):
        return not word.is_capitalised  # fix-atlas-login, but not Atlas-related
    # Dan Brown is not our Dan.
    has_surname = following.is_capitalised and following.key not in STOP_WORDS
    return name.kind == "person" and first == last and has_surname and not _is_day(following)


def _is_used_as_name(name: Name, words: list[Word], first: int, last: int) -> bool:
    is_person = name.kind == "person"
    if (reads_as_person if is_person else is_body)(words, first, last):
        return True
    if not words[last].is_capitalised or is_date(words, first):
        return False
    if words[last].opens:
        return is_person and is_subject(words, last)
    # As in a heading, or the label of a button.
    previous = before(words, first)
    is_in_title = after(words, last).is_capitalised or (
        previous.is_capitalised and not previous.opens
    )
    return not is_in_title and not (is_person and has_article(words, first))


def _is_katakana(word: Word) -> bool:
    return "\u30a1" <= word.key <= "\u30fc"


def _is_day(word: Word) -> bool:
    return word.key.endswith("day")
