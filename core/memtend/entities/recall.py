"""What a prompt is given for the names in it."""

from collections.abc import Collection, Iterator
from itertools import chain, islice

from memtend.entities.mentions import linked, mentions, names_near
from memtend.search.catalog import Catalog
from memtend.search.hits import Hit, hit
from memtend.search.passages import useful_part
from memtend.search.recall import PASSAGE_LENGTH, is_current
from memtend.text.common_words import is_everyday
from memtend.text.words import MAX_QUERY_CHARACTERS, Query, fold, query_terms, stem

_MOST_ENTRIES = 4
_LINKED_EACH = 2
_MOST_LINKED = 3
_MOST_READ = 6
_LINKED_LENGTH = 250
_ENOUGH_OTHER_WORDS = 2


class Named:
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
        """The named entities' own entries."""
        names = {path: name for name, paths in self.paths.items() for path in paths}
        entries = filter(None, map(self._catalog.entry, islice(names, _MOST_ENTRIES)))
        return [
            hit(entry, 1, self._passage(entry.path, "", PASSAGE_LENGTH), names[entry.path])
            for entry in entries
            if is_current(entry)
        ]

    def memories(self, skip: Collection[str]) -> list[Hit]:
        """The latest memories about each entity named without doubt, less those in `skip`."""
        certain = {paths[0]: name for name, paths in self.paths.items() if len(paths) == 1}
        each = (self._latest(path, name) for path, name in islice(certain.items(), _MOST_LINKED))
        new = (found for found in chain.from_iterable(each) if found.path not in skip)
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
            yield hit(entry, 1, self._passage(entry.path, name, _LINKED_LENGTH), name)

    def _passage(self, path: str, name: str, length: int) -> str:
        return useful_part(self._catalog.body(path), query_terms(name), length)
