"""Which entries are worth comparing, and what two of them are to each other."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memtend.base.errors import MemtendError
from memtend.folder.layout import main_index
from memtend.search.claims import LIGHT_TERMS, claims_of, subject_of
from memtend.search.duplicates import wording_of
from memtend.search.likeness import Terms, Wording, overlap, similar_pairs, terms_of
from memtend.search.opposition import Opposition, opposition
from memtend.search.semantic.status import count_pending, is_ready
from memtend.search.statements import statements_of
from memtend.sweep.survey import Survey
from memtend.text.words import is_cjk

_OPENING = 400
_COMPARED_CHARACTERS = 20_000
_SHARED_BY_ENTRIES = 0.45
_SHARED_BY_STATEMENTS = 0.5
_SAME_SUBJECT = 0.3
_SAME_MEANING = 0.72
_EMBEDDED_AT_ONCE = 100
_KEPT_AT_HAND = 512
_REPLACES = re.compile(r"(?i)\b(?:supersed|replac|overrid|overrul|obsolet|revers|exception)")


class Clash(NamedTuple):
    kind: Opposition
    older: str
    newer: str


class Comparison:
    """The live entries, oldest first. A pair is two positions among them, in that order."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._catalog = survey.store.catalog
        live = (entry for entry in survey.all_entries if not (entry.superseded or entry.problem))
        self.entries = sorted(live, key=lambda entry: (entry.modified, entry.created, entry.path))
        self._positions = {entry.path: place for place, entry in enumerate(self.entries)}
        self._indexes = [doc.path for doc in self._catalog.documents() if doc.kind == "index"]
        self.statements: list[list[str]] = [[] for _ in self.entries]
        self._gists: list[tuple[str, ...]] = [() for _ in self.entries]
        for path, body in self._catalog.bodies():
            if (place := self._positions.get(path)) is not None:
                entry = self.entries[place]
                self.statements[place] = statements_of(entry.description, body)
                self._gists[place] = tuple(terms_of(f"{entry.description} {body[:_OPENING]}"))
        self.wording = lru_cache(_KEPT_AT_HAND)(self._wording)
        self._claims = lru_cache(_KEPT_AT_HAND)(claims_of)

    def alike_in_words(self) -> set[tuple[int, int]]:
        return set(similar_pairs(self._gists, _SHARED_BY_ENTRIES))

    def alike_in_a_statement(self) -> set[tuple[int, int]]:
        owners, texts = [], []
        for place, statements in enumerate(self.statements):
            for terms in dict.fromkeys(map(subject_of, statements)):
                owners.append(place)
                texts.append(tuple(terms))
        pairs = similar_pairs(texts, _SHARED_BY_STATEMENTS)
        return {(owners[a], owners[b]) for a, b in pairs if owners[a] != owners[b]}

    def alike_in_meaning(self) -> set[tuple[int, int]]:
        """Empty without the semantic extra."""
        pairs = ([self._positions.get(path, -1) for path in pair] for pair in self._close_paths())
        return {(min(pair), max(pair)) for pair in pairs if -1 not in pair}

    def clash(self, older: int, newer: int) -> Clash | None:
        ours, theirs = self.statements[older], self.statements[newer]
        # What both entries say is not what they differ on.
        for one in (statement for statement in ours if statement not in theirs):
            for other in (statement for statement in theirs if statement not in ours):
                kind = opposition(self._claims(one), self._claims(other))
                if kind and self._is_one_subject(older, newer, terms_of(f"{one} {other}")):
                    return Clash(kind, one, other)
        return None

    def have_one_reader(self, older: int, newer: int) -> bool:
        """Whether one agent gets both. A role with its own index gets no other role's entries."""
        return self._home(older) == self._home(newer)

    def is_settled(self, older: int, newer: int) -> bool:
        """Whether one names the other in a line about replacing it."""
        one, other = self.entries[older].path, self.entries[newer].path
        return self._replaces(one, other) or self._replaces(other, one)

    def own_terms(self, place: int, other: int) -> Terms:
        """What an entry names in both title and body, and the other nowhere."""
        ours, theirs = self.wording(place), self.wording(other)
        own = (ours.title & ours.body) - theirs.title - theirs.body - LIGHT_TERMS
        # A number in the name alone is a serial, given because the name was taken.
        description = self.entries[place].description
        own -= {term for term in own if term.isdigit() and description and term not in description}
        # CJK terms are pairs of characters, and a word of its own would change at least two.
        return frozenset() if len(own) == 1 and is_cjk(min(own)) else own

    def _is_one_subject(self, older: int, newer: int, said: Terms) -> bool:
        """A sentence such as "it runs on port 80" takes its subject from its entry."""
        titles = self.wording(older).title, self.wording(newer).title
        if overlap(*(title - said for title in titles)) >= _SAME_SUBJECT:
            return not (self.own_terms(older, newer) - said and self.own_terms(newer, older) - said)
        return all(
            len(title & said) >= _SAME_SUBJECT * min(len(title), len(said)) for title in titles
        )

    def _wording(self, place: int) -> Wording:
        entry = self.entries[place]
        return wording_of(entry, self._catalog.body(entry.path)[:_COMPARED_CHARACTERS])

    def _home(self, place: int) -> str:
        """The nearest folder above the entry that has an index of its own."""
        folder = posixpath.dirname(self.entries[place].path)
        while folder and not main_index(self._indexes, folder):
            folder = posixpath.dirname(folder)
        return folder

    def _replaces(self, source: str, target: str) -> bool:
        return any(
            path == target
            for line in self._survey.text(source).splitlines()
            if _REPLACES.search(line)
            for _, path in self._survey.resolver.resolve_all(line, source)
        )

    def _close_paths(self) -> Iterator[tuple[str, str]]:
        if not is_ready():
            return
        try:
            from memtend.search.semantic.vectors import close_pairs, embed_pending

            embed_pending(self._catalog, _EMBEDDED_AT_ONCE)
            is_whole = not count_pending(self._catalog)
            yield from close_pairs(self._catalog, _SAME_MEANING)
        except (ImportError, MemtendError, ValueError):
            is_whole = False
        if not is_whole:
            self._survey.skipped.append(
                "Some entries were compared by their words only. Run `memtend setup semantic`."
            )
