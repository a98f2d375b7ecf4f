"""Corrections and errors that come back, in whatever words.

The net is wider than the catcher's, because a pattern also needs the sentence to be repeated.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from functools import lru_cache
from statistics import fmean
from typing import Literal, NamedTuple

from memtend.base.characters import capitalised
from memtend.inbox import cues
from memtend.inbox.prose import wording
from memtend.synthesis.grouping import groups_of, links_by_meaning, links_by_words
from memtend.synthesis.material import Activity, Mention
from memtend.synthesis.observations import FEWEST_SESSIONS, Evidence, Pattern, PatternKind
from memtend.synthesis.week import Week
from memtend.text import errors
from memtend.text.claims import terms_of
from memtend.text.gist import Gist, agreement, gist_of, without_opening
from memtend.text.sameness import LONGEST_STATEMENT, differ, overlap

# A `request` may be meant for the moment only.
Force = Literal["correction", "request", ""]

_CORRECTING = re.compile(
    r"""\b(?: don't | never | always | stop | quit | avoid | instead | rather\ than | prefer
    | should(?:n't)? | must(?:n't)? | supposed\ to | no\ more | no\ need | remember | make\ sure
    | every\ time | whenever | from\ now | next\ time | as\ always | as\ usual | belongs?
    | you\ (?:forgot|missed|keep|kept|didn't|skipped|left) | i\ (?:told|said|asked)
    | (?:we|project|repo)\ (?:only\ )?(?:use|uses|keep|write|put) | before\ (?:you|\w+ing) )\b
    | ^(?:no+|nope|ugh|wrong|again|only)\b | [,;—-]\ not\b | \byou\b.*\bagain\b""",
    re.VERBOSE,
)
_REPROACH = re.compile(
    r"\bwhy (?:did|do|are|would)(?:n't)? you\b|\bdidn't i\b|\bhow many times\b|\bwhy\b.*\bagain\b"
)
_ASKING = re.compile(r"^(?:\w+,? )?(?:can|could|would|will) (?:you|we) (?:please |also )?")
# These tell how things stand. They ask for nothing.
_REPORT = re.compile(
    r"""(?:it|that|this|there|they|he|she|i(?!\ (?:want|need|prefer|like))|still|same|now\ it)\b
    | (?:looks?|seems?|sounds?|works|got|getting|thanks|thank|great|perfect|nice|cool|lgtm)\b""",
    re.VERBOSE,
)
_MUSING = re.compile(
    r"\bi don't (?:know|think|see|understand|get|remember|mind|care|recall)\b|never ?mind"
    r"|\b(?:it|this|that) (?:always|never|should(?:n't)?) \w+"
)
# Steering, which every session has.
_STEERING = terms_of(
    """continue proceed ahead carry resume retry commit push pr pull request open create merge
    change changes fix test tests check look see show explain work done good great fine perfect
    sounds looks undo revert apply implement plan start finish step rest remaining first second
    last issue issues problem bug error errors failing fail ci build code file files exit help
    review comments address branch main back new update read take summary summarize summarise
    status worry approach option right correct add broken give diff ship land"""
)


# With no word of correction in either, two requests must be all but the same.
_SAME_REQUEST = 0.75
_PERSONAL = re.compile(r"\b(?:you (?!\w+ (?:a|the)\b)\w+|again|i (?:told|said)|why)\b|\?", re.I)
# The shapes that one rule takes as an order, a complaint or a question, each with its plainest.
_SHAPES = [
    (re.compile(shape, re.IGNORECASE), plain)
    for shape, plain in (
        (r"^(?:i told you|as i said|once more)[,:]? (?=no\b|don|never|always|use\b)", ""),
        (r"^(?:why did(?:n't you| you not)|you (?:forgot(?: to)?|didn't|did not)) ", "always "),
        (r"^why (?:did|do|are) you (?:keep |still )?", "don't "),
        (r"^why (?:is|are) (?:the |this |that |there )?(.+) again$", r"no \1"),
        (
            r"^you(?: keep|'re still| are still)? (?=\w+(?:ed|ing)\b.* (?:again|without)\b)",
            "don't ",
        ),
        (r"^(?:stop|quit) (?=[\w-]+ing\b)", "don't "),
        (r"^(?:leave|keep) (.+) out of ", r"no \1 in "),
        (
            r"^(?:the |that |this |your )?([\w ]+) (?:is|are) (?:way |far |much )?too (\w+)$",
            r"no \2 \1",
        ),
        (r"^too (?:many|much) ([^,]+).*", r"no \1"),
        (r" again\b", ""),
        (
            r"^(?:don'?t|do not|never) ([^,]+) (?:without|until) ([^,]+?)(?: first)?$",
            r"\2 before \1",
        ),
        (r"^([^,]+) first,? (?:and )?then ", r"\1 before "),
    )
]


class Occurrence(NamedTuple):
    """A mention that may be part of a pattern. `quote` is the part that matters, if not all."""

    occasion: str
    mention: Mention
    quote: str = ""

    @property
    def text(self) -> str:
        return self.quote or self.mention.text


def evidence_of(occurrences: Iterable[Occurrence]) -> tuple[Evidence, ...]:
    """The latest occurrence in each session, oldest first."""
    latest = {it.occasion: it for it in sorted(occurrences, key=_time)}
    return tuple(it.mention.evidence(it.quote) for it in sorted(latest.values(), key=_time))


def _recurs(occurrences: list[Occurrence], week: Week) -> bool:
    """Whether they come from enough sessions for a pattern, with at least one in `week`."""
    return len({it.occasion for it in occurrences}) >= FEWEST_SESSIONS and any(
        week.holds(it.mention.time) for it in occurrences
    )


def confidence(sessions: int, days: int, likeness: float) -> float:
    """The formula is explained in docs/reference/matching.md."""
    repetition = 1 - 0.5 ** (sessions - 1)
    spread = 1 - 0.2 / days
    return round(min(repetition * spread * (0.75 + 0.25 * likeness), 0.99), 2)


def _pattern(
    kind: PatternKind, text: str, occurrences: list[Occurrence], likeness: float
) -> Pattern:
    evidence = evidence_of(occurrences)
    days = len({date.fromtimestamp(it.time) for it in evidence})
    return Pattern(kind, text, confidence(len(evidence), days, likeness), evidence)


def _time(occurrence: Occurrence) -> float:
    return occurrence.mention.time


@lru_cache(maxsize=16_384)
def rule_in(sentence: str) -> str:
    """A remark as the rule behind it, so that its wordings compare. It is not for showing."""
    rule = without_opening(sentence).replace("’", "'").rstrip(".!? ")
    for shape, plain in _SHAPES if len(rule) <= LONGEST_STATEMENT else ():
        rule = shape.sub(plain, rule)
    return rule


def force_of(mention: Mention) -> Force:
    """Whether a sentence corrects, asks or does neither. A session's opening task is no request."""
    force = _force(mention.text)
    return "" if force == "request" and mention.opens else force


@lru_cache(maxsize=16_384)
def _force(sentence: str) -> Force:
    words = wording(sentence)
    both = f"{words} {rule_in(sentence).lower()}"
    terms = gist_of(sentence).terms
    if not terms or sentence.endswith(":") or cues.DOUBT.search(words) or _MUSING.search(words):
        return ""
    request = _ASKING.sub("", without_opening(words))
    is_question = request == without_opening(words) and cues.QUESTION.search(words)
    if is_question and not _REPROACH.search(words):
        return ""
    if terms <= _STEERING:
        # "Never push to main" is a rule, and "no, push it" is not.
        is_rule = re.search(r"\b(?:don't|never|always|stop|before|without|forgot)\b|, not ", both)
        return "correction" if is_rule and len(terms) > 1 and not _is_passing(words) else ""
    if is_question or _CORRECTING.search(both):
        return "" if _is_passing(words) else "correction"
    return "" if _REPORT.match(request) else "request"


def _is_passing(words: str) -> bool:
    return bool(cues.PASSING.search(words)) and "again" not in words


def occurrences_of(kind: PatternKind, activities: Iterable[Activity]) -> Iterator[Occurrence]:
    for activity in activities:
        occasion = activity.occasion
        if kind == "correction":
            yield from (Occurrence(occasion, it) for it in activity.said if force_of(it))
        elif kind == "error":
            for mention in activity.errors:
                if line := errors.telling_line(mention.text):
                    yield Occurrence(occasion, mention, line)


def repeated_statements(
    kind: PatternKind, activities: list[Activity], week: Week
) -> Iterator[Pattern]:
    by_gist: defaultdict[Gist, list[Occurrence]] = defaultdict(list)
    for occurrence in occurrences_of(kind, activities):
        text = occurrence.text
        gist = errors.error_gist(text) if kind == "error" else gist_of(rule_in(text))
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
        if _recurs(occurrences, week) and not is_bare_request:
            counts = Counter(term for gist in members for term in gist.terms)
            best = max(members, key=_fitness(counts, requests, by_gist))
            likeness = fmean(overlap(best.terms, it.terms) for it in members for _ in by_gist[it])
            text = by_gist[best][-1].mention.evidence(by_gist[best][-1].quote).quote
            yield _pattern(kind, text if kind == "error" else _tidied(text), occurrences, likeness)


def _groups(kind: PatternKind, gists: list[Gist], requests: set[Gist]) -> list[list[int]]:
    if kind == "error":
        links = links_by_words(gists, errors.error_agreement)
        return groups_of(gists, links, (), errors.errors_differ)

    def score(ours: Gist, theirs: Gist) -> float:
        strength = agreement(ours, theirs)
        if ours in requests and theirs in requests:
            is_same = len(ours.terms) > 1 and overlap(ours.terms, theirs.terms) >= _SAME_REQUEST
            return strength * is_same
        if ours in requests or theirs in requests:
            # One word in common would make "no emojis" meet "add an emoji picker".
            shared = ours.terms & theirs.terms
            is_enough = len(shared) > 1 or ours.terms == theirs.terms
            return strength * (is_enough and not shared <= _STEERING)
        # Many corrections are about commits, or about tests.
        common = ours.terms & theirs.terms
        return strength * (len(common) > 1 or not common <= _STEERING)

    firm = [place for place, gist in enumerate(gists) if gist not in requests]
    links, meant = links_by_words(gists, score), links_by_meaning(gists, firm)
    return groups_of(gists, links, meant, lambda ours, theirs: differ(ours.text, theirs.text))


def _fitness(
    counts: Counter[str], requests: set[Gist], by_gist: Mapping[Gist, list[Occurrence]]
) -> Callable[[Gist], tuple[bool, bool, float]]:
    """A key for choosing a group's wording: one that reads as a rule, with the commonest terms."""

    def fitness(gist: Gist) -> tuple[bool, bool, float]:
        typical = sum(counts[term] - 1.2 for term in sorted(gist.terms))
        said = without_opening(by_gist[gist][-1].text)
        return not _PERSONAL.search(said), gist not in requests, typical

    return fitness


def _tidied(text: str) -> str:
    return capitalised(without_opening(text).rstrip(".!,;: "))
