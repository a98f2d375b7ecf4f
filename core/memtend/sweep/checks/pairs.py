"""Two entries that contradict or repeat each other."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

from memtend.base.characters import shortened
from memtend.folder.entry import Entry
from memtend.search.claims import claims_of
from memtend.search.likeness import ALIKE, likeness, overlap, terms_of
from memtend.sweep.checks.sync_conflicts import open_conflicts
from memtend.sweep.comparison import Comparison
from memtend.sweep.coverage import is_covered
from memtend.sweep.findings import Finding, Fix, Rule
from memtend.sweep.merge import supersede
from memtend.sweep.relevance import day_recorded, is_standing
from memtend.sweep.survey import Survey
from memtend.text.secrets import mask

CONFLICT = Rule(
    "conflict",
    "warning",
    "Entries that contradict each other",
    "Two entries give opposite instructions, or different values, for one subject.",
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
    "Two entries, other than project notes, are close enough that one might do.",
)
RULES = (CONFLICT, DUPLICATE, RELATED)

_SAME = 0.7
_QUOTED = 200
_CLASHES = {"instruction": "the opposite instruction", "value": "a different value"}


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
    return Fix(f"Keep {newer.path} and supersede {older.path}", plan)


def _conflict(comparison: Comparison, older: int, newer: int) -> Finding | None:
    if not (clash := comparison.clash(older, newer)):
        return None
    says = f"gives {_CLASHES[clash.kind]}"
    return _finding(comparison, CONFLICT, says, 0.9, {older: clash.older, newer: clash.newer})


def _repetition(comparison: Comparison, older: int, newer: int, is_close: bool) -> Finding | None:
    score = likeness(comparison.wording(older), comparison.wording(newer))
    if score < ALIKE and not is_close:
        return None
    # Like words around a name or number of their own: two services, or two stages of a job.
    are_siblings = comparison.own_terms(older, newer) and comparison.own_terms(newer, older)
    if score >= ALIKE and are_siblings:
        return None
    quotes = _closest_statements(comparison, older, newer)
    ours, theirs = ({claim.stance for claim in claims_of(quote)} for quote in quotes.values())
    if score >= _SAME and (ours <= theirs or theirs <= ours):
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
