"""How well a repeat is supported, and the pattern that it makes."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from memtend.learning.activities import Mention
from memtend.learning.observations import FEWEST_SESSIONS, Evidence, Pattern, PatternKind
from memtend.learning.week import Week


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


def recurs(occurrences: list[Occurrence], week: Week) -> bool:
    """Whether they come from enough sessions for a pattern, with at least one in `week`."""
    return len({it.occasion for it in occurrences}) >= FEWEST_SESSIONS and any(
        week.holds(it.mention.time) for it in occurrences
    )


def confidence(sessions: int, days: int, likeness: float) -> float:
    """The formula is explained in docs/patterns.md."""
    repetition = 1 - 0.5 ** (sessions - 1)
    spread = 1 - 0.2 / days
    return round(min(repetition * spread * (0.75 + 0.25 * likeness), 0.99), 2)


def pattern_of(
    kind: PatternKind,
    text: str,
    occurrences: list[Occurrence],
    likeness: float,
    steps: tuple[str, ...] = (),
) -> Pattern:
    evidence = evidence_of(occurrences)
    days = len({date.fromtimestamp(it.time) for it in evidence})
    return Pattern(kind, text, confidence(len(evidence), days, likeness), evidence, steps)


def _time(occurrence: Occurrence) -> float:
    return occurrence.mention.time
