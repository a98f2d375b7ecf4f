"""Choosing what one sweep offers, so that it takes minutes however much there is to find."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memtend.sweep.checks.candidates import CANDIDATE
from memtend.sweep.findings import Finding, Severity, by_importance
from memtend.sweep.runner import RULES

MAX_CARDS = 25
# With this many findings of a rule they share cards, each of which holds a screenful.
_SEVERAL = 3
_GROUP = 20
# A rule gets more cards than this only when no other rule wants the room.
_SHARE = 3


@dataclass(frozen=True)
class Card:
    rule: str
    title: str
    severity: Severity
    findings: tuple[Finding, ...]


def deal(findings: Iterable[Finding], most: int = MAX_CARDS) -> tuple[list[Card], int]:
    """The cards, most important first, and the number of findings that are on none."""
    cards = list(map(card_of, _grouped(by_importance(findings))))
    dealt: Counter[str] = Counter()
    within_share: list[int] = []
    beyond: list[int] = []
    for number, card in enumerate(cards):
        dealt[card.rule] += 1
        (within_share if dealt[card.rule] <= _SHARE else beyond).append(number)
    order = within_share + beyond
    left = sum(len(cards[number].findings) for number in order[most:])
    return [cards[number] for number in sorted(order[:most])], left


def card_of(findings: Sequence[Finding]) -> Card:
    first = findings[0]
    title = RULES[first.rule].title if first.rule in RULES else first.rule
    return Card(first.rule, title, first.severity, tuple(findings))


def _grouped(findings: Sequence[Finding]) -> list[list[Finding]]:
    """A pair is shown side by side and a candidate with its source, so each has its own card."""
    alike = Counter((finding.rule, finding.severity) for finding in findings if not finding.other)
    groups: list[list[Finding]] = []
    filling: dict[tuple[str, Severity], list[Finding]] = {}
    for finding in findings:
        kind = (finding.rule, finding.severity)
        if finding.other or finding.rule == CANDIDATE.name or alike[kind] < _SEVERAL:
            groups.append([finding])
        elif kind in filling and len(filling[kind]) < _GROUP:
            filling[kind].append(finding)
        else:
            filling[kind] = [finding]
            groups.append(filling[kind])
    return groups
