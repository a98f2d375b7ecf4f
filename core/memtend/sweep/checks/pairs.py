"""Two entries that contradict or repeat each other."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import groupby

from memtend.base.characters import shortened
from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry
from memtend.folder.layout import main_index
from memtend.search.semantic.status import count_pending, is_ready
from memtend.search.similar import wording_of
from memtend.sweep.checks.sync_conflicts import open_conflicts
from memtend.sweep.findings import Finding, Fix, Rule
from memtend.sweep.merge import supersede
from memtend.sweep.relevance import day_recorded, is_standing
from memtend.sweep.survey import Survey
from memtend.text.claims import Terms, statements_of, terms_of
from memtend.text.sameness import (
    ALIKE,
    MUCH_ALIKE,
    Match,
    Wording,
    compare,
    difference,
    is_covered,
    likeness,
    overlap,
    similar_pairs,
    subject_of,
)
from memtend.text.secrets import mask
from memtend.text.words import is_cjk

CONFLICT = Rule(
    "conflict",
    "warning",
    "Entries that contradict each other",
    "Two entries, or an entry and an instruction file, give opposite instructions or different "
    "values for one subject.",
    disputes=True,
)
DUPLICATE = Rule(
    "duplicate",
    "warning",
    "Entries that say the same",
    "Two entries state one thing in mostly the same words.",
)
RELATED = Rule(
    "related",
    "hint",
    "Entries on one subject",
    "Two entries are close enough that one might do, or are much alike but differ in a negation, "
    "a name or a number.",
)
RULES = (CONFLICT, DUPLICATE, RELATED)
CLASHES = {"opposite": "the opposite instruction", "different value": "a different value"}

_QUOTED = 200
_OPENING = 400
_COMPARED_CHARACTERS = 20_000
_SHARED_BY_ENTRIES = 0.45
_SHARED_BY_STATEMENTS = 0.5
_SAME_SUBJECT = 0.3
_SAME_MEANING = 0.72
_EMBEDDED_AT_ONCE = 100
_KEPT_AT_HAND = 512
_REPLACES = re.compile(r"(?i)\b(?:supersed|replac|overrid|overrul|obsolet|revers|exception)")


def check(survey: Survey) -> Iterator[Finding]:
    """An entry is paired with one newer entry at most, so a crowd of like ones is a chain."""
    comparison = Comparison(survey)
    close = comparison.alike_in_meaning()
    alike = comparison.alike_in_words() | close
    judged = {entry.path for entry in survey.entries}
    entries = comparison.entries
    # The copy that a sync made has a card of its own, and would repeat each of its original's.
    copies = {conflict.copy for conflict in open_conflicts(survey)}
    days = list(map(day_recorded, entries))
    pairs = (
        pair
        for pair in sorted(alike | comparison.alike_in_a_statement())
        if any(entries[place].path in judged for place in pair)
        and not any(entries[place].path in copies for place in pair)
        and comparison.have_one_reader(*pair)
        and not _are_different_days(*(days[place] for place in pair))
    )
    for older, group in groupby(pairs, key=lambda pair: pair[0]):
        best, newer = None, older
        for pair in group:
            found = _conflict(comparison, *pair)
            if not found and pair in alike and not (best and best.rule == DUPLICATE.name):
                found = _repetition(comparison, *pair, is_close=pair in close)
            is_better = found and (not best or found.weight > best.weight)
            if is_better and not comparison.is_settled(*pair):
                best, newer = found, pair[1]
            if best and best.rule == CONFLICT.name:
                break
        if best:
            yield replace(best, fix=_fix(survey, best, entries[older], entries[newer]))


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
        self.text = lru_cache(_KEPT_AT_HAND)(self._text)
        self.wording = lru_cache(_KEPT_AT_HAND)(self._wording)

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

    def clash(self, older: int, newer: int) -> Match | None:
        ours, theirs = self.statements[older], self.statements[newer]
        # What both entries say is not what they differ on.
        for one in (statement for statement in ours if statement not in theirs):
            for other in (statement for statement in theirs if statement not in ours):
                relation = compare(one, other)
                if relation in CLASHES and self._is_one_subject(older, newer, f"{one} {other}"):
                    return Match(relation, one, other)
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
        own = (ours.title & ours.body) - theirs.title - theirs.body
        # A number in the name alone is a serial, given because the name was taken.
        description = self.entries[place].description
        own -= {term for term in own if term.isdigit() and description and term not in description}
        # CJK terms are pairs of characters, and a word of its own would change at least two.
        return frozenset() if len(own) == 1 and is_cjk(min(own)) else own

    def _is_one_subject(self, older: int, newer: int, sentences: str) -> bool:
        """A sentence such as "it runs on port 80" takes its subject from its entry."""
        said = terms_of(sentences)
        titles = self.wording(older).title, self.wording(newer).title
        if overlap(*(title - said for title in titles)) >= _SAME_SUBJECT:
            return not (self.own_terms(older, newer) - said and self.own_terms(newer, older) - said)
        return all(
            len(title & said) >= _SAME_SUBJECT * min(len(title), len(said)) for title in titles
        )

    def _text(self, place: int) -> str:
        entry = self.entries[place]
        return f"{entry.description}\n\n{self._catalog.body(entry.path)[:_COMPARED_CHARACTERS]}"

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


def _are_different_days(one: str, other: str) -> bool:
    """Such records share a template, and each was true on its day."""
    return bool(one and other) and one != other


def _fix(survey: Survey, finding: Finding, older: Entry, newer: Entry) -> Fix | None:
    """Only the person knows which side of a conflict is right, or what else is worth keeping."""
    ours, theirs = (survey.header(entry.path).body for entry in (older, newer))
    if finding.rule == CONFLICT.name or (is_standing(older) and not is_standing(newer)):
        return None
    if not is_covered(older.description, ours, by=f"{newer.description}\n\n{theirs}"):
        return None
    plan = partial(supersede, keep=newer.path, drop=older.path)
    return Fix(f"Keep {newer.path} and supersede {older.path}", plan, action="merge")


def _conflict(comparison: Comparison, older: int, newer: int) -> Finding | None:
    if not (clash := comparison.clash(older, newer)):
        return None
    says = f"gives {CLASHES[clash.relation]}"
    return _finding(comparison, CONFLICT, says, 0.9, {older: clash.ours, newer: clash.theirs})


def _repetition(comparison: Comparison, older: int, newer: int, is_close: bool) -> Finding | None:
    score = likeness(comparison.wording(older), comparison.wording(newer))
    about = [comparison.entries[place].description for place in (older, newer)]
    is_one_topic = compare(*about) == "same"
    if score < ALIKE and not (is_close or is_one_topic):
        return None
    # Like words around a name or number of their own: two services, or two stages of a job.
    are_siblings = comparison.own_terms(older, newer) and comparison.own_terms(newer, older)
    may_differ = is_one_topic or (score >= MUCH_ALIKE and not are_siblings)
    if may_differ and (found := difference(comparison.text(older), comparison.text(newer))):
        quotes = {older: found[0], newer: found[1]}
        return _finding(comparison, RELATED, "is much alike, but differs", 0.3, quotes)
    if are_siblings if score >= ALIKE else not is_close:
        return None
    quotes = _closest_statements(comparison, older, newer)
    if score >= MUCH_ALIKE:
        return _finding(comparison, DUPLICATE, "says much the same", 0.5, quotes)
    if any(comparison.entries[place].type == "project" for place in quotes):
        return None
    return _finding(comparison, RELATED, "is on the same subject", 0.2, quotes)


def _closest_statements(comparison: Comparison, older: int, newer: int) -> dict[int, str]:
    ours, theirs = (
        {terms_of(text): text for text in comparison.statements[place] or [""]}
        for place in (older, newer)
    )
    one, other = max(((a, b) for a in ours for b in theirs), key=lambda pair: overlap(*pair))
    return {older: ours[one], newer: theirs[other]}


def _finding(
    comparison: Comparison, rule: Rule, says: str, weight: float, quotes: dict[int, str]
) -> Finding:
    older, newer = (comparison.entries[place] for place in quotes)
    evidence = tuple(
        f"{entry.path}: {shortened(mask(quote or entry.name), _QUOTED)}"
        for entry, quote in zip((older, newer), quotes.values(), strict=True)
    )
    message = f"The newer {newer.path} {says}."
    return rule.finding(older.path, message, evidence, other=newer.path, weight=weight)
