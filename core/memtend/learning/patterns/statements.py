"""Corrections, decisions and errors that come back in much the same words."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from statistics import fmean

from memtend.base.characters import capitalised
from memtend.learning.activities import Activity
from memtend.learning.observations import Pattern, PatternKind
from memtend.learning.patterns.grouping import groups_of, links_by_meaning, links_by_words
from memtend.learning.patterns.instructions import STEERING, force_of
from memtend.learning.patterns.support import Occurrence, pattern_of, recurs
from memtend.learning.week import Week
from memtend.search.likeness import overlap
from memtend.text import errors
from memtend.text.gist import Gist, agreement, conflict, gist_of, without_opening

# With no word of correction in either, two requests must be all but the same.
_SAME_REQUEST = 0.75
_PERSONAL = re.compile(r"\b(?:you (?!\w+ (?:a|the)\b)\w+|again|i (?:told|said)|why)\b|\?", re.I)


def occurrences_of(kind: PatternKind, activities: Iterable[Activity]) -> Iterator[Occurrence]:
    for activity in activities:
        occasion = activity.occasion
        if kind == "correction":
            yield from (Occurrence(occasion, it) for it in activity.said if force_of(it))
        elif kind == "decision":
            yield from (Occurrence(occasion, it) for it in activity.decisions)
        else:
            for mention in activity.errors:
                if line := errors.telling_line(mention.text):
                    yield Occurrence(occasion, mention, line)


def repeated_statements(
    kind: PatternKind, activities: list[Activity], week: Week
) -> Iterator[Pattern]:
    by_gist: defaultdict[Gist, list[Occurrence]] = defaultdict(list)
    for occurrence in occurrences_of(kind, activities):
        gist = errors.error_gist(occurrence.text) if kind == "error" else gist_of(occurrence.text)
        if gist.terms:
            by_gist[gist].append(occurrence)
    gists = list(by_gist)
    requests = {
        gist
        for gist in gists
        if kind == "correction" and force_of(by_gist[gist][0].mention) == "request"
    }
    for group in _groups(kind, gists, requests):
        members = [gists[place] for place in group]
        occurrences = [occurrence for gist in members for occurrence in by_gist[gist]]
        is_bare_request = all(gist in requests and len(gist.terms) < 2 for gist in members)
        if recurs(occurrences, week) and not is_bare_request:
            counts = Counter(term for gist in members for term in gist.terms)
            best = max(members, key=_fitness(counts, requests))
            likeness = fmean(overlap(best.terms, it.terms) for it in members for _ in by_gist[it])
            text = by_gist[best][-1].mention.evidence(by_gist[best][-1].quote).quote
            yield pattern_of(
                kind, text if kind == "error" else _tidied(text), occurrences, likeness
            )


def _groups(kind: PatternKind, gists: list[Gist], requests: set[Gist]) -> list[list[int]]:
    if kind == "error":
        return groups_of(gists, links_by_words(gists, errors.agreement), (), errors.conflict)

    def score(ours: Gist, theirs: Gist) -> float:
        strength = agreement(ours, theirs)
        if ours in requests and theirs in requests:
            is_same = len(ours.terms) > 1 and overlap(ours.terms, theirs.terms) >= _SAME_REQUEST
            return strength * is_same
        if ours in requests or theirs in requests:
            # One word in common would make "no emojis" meet "add an emoji picker".
            shared = ours.terms & theirs.terms
            is_enough = len(shared) > 1 or ours.terms == theirs.terms
            return strength * (is_enough and not shared <= STEERING)
        return strength

    firm = [place for place, gist in enumerate(gists) if gist not in requests]
    return groups_of(gists, links_by_words(gists, score), links_by_meaning(gists, firm), conflict)


def _fitness(
    counts: Counter[str], requests: set[Gist]
) -> Callable[[Gist], tuple[bool, bool, float]]:
    """A key for choosing a group's wording: one that reads as a rule, with the commonest terms."""

    def fitness(gist: Gist) -> tuple[bool, bool, float]:
        typical = sum(counts[term] - 1.2 for term in sorted(gist.terms))
        return not _PERSONAL.search(without_opening(gist.text)), gist not in requests, typical

    return fitness


def _tidied(text: str) -> str:
    return capitalised(without_opening(text).rstrip(".!,;: "))
