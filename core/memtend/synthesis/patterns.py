"""A week's patterns, and how to know one again."""

from memtend.synthesis.material import Material, window_start
from memtend.synthesis.observations import Evidence, Pattern
from memtend.synthesis.repeats import evidence_of, occurrences_of, repeated_statements
from memtend.synthesis.sequences import (
    is_part,
    occurrences_of_sequence,
    repeated_sequences,
    runs_of,
)
from memtend.synthesis.week import Week
from memtend.text.errors import same_error
from memtend.text.sameness import differ, restates
from memtend.text.shell import steps_of

_WORDINGS_COMPARED = 6


def find_patterns(material: Material, week: Week) -> list[Pattern]:
    """The most confident first. Each has one piece of evidence for each session, oldest first."""
    start, end = window_start(week), week.end
    activities = [it.between(start, end) for it in material.activities]
    corrections = list(repeated_statements("correction", activities, week))
    # What the person decides in so many words is also something that they said.
    decisions = list(repeated_statements("decision", activities, week))
    patterns = [
        *(it for it in corrections if not any(_has_sources_of(each, it) for each in decisions)),
        *(it for it in decisions if not any(_outnumbers(each, it) for each in corrections)),
        *repeated_statements("error", activities, week),
        *repeated_sequences(activities, week),
    ]
    return sorted(patterns, key=lambda it: (-it.confidence, -len(it.evidence), it.text))


def same_pattern(one: Pattern, other: Pattern) -> bool:
    """Whether two weeks found the same pattern. Either may come without its evidence."""
    if one.kind != other.kind:
        return False
    if one.text == other.text:
        return True
    if one.kind == "commands":
        shorter, longer = sorted((_names(one), _names(other)), key=len)
        return len(shorter) > max(len(longer) / 2, 1) and is_part(shorter, longer)
    return any(is_instance(one, wording) for wording in _wordings(other))


def evidence_for(pattern: Pattern, material: Material) -> list[Evidence]:
    """The pattern's latest occurrence in each session, however few they are. Oldest first."""
    if pattern.kind == "commands":
        found = occurrences_of_sequence(_names(pattern), runs_of(material.activities))
    else:
        occurrences = occurrences_of(pattern.kind, material.activities)
        found = (occurrence for occurrence in occurrences if is_instance(pattern, occurrence.text))
    return list(evidence_of(found))


def is_instance(pattern: Pattern, text: str) -> bool:
    """Whether a sentence or an error's line says what the pattern does, in any of its wordings."""
    if pattern.kind == "error":
        return any(same_error(wording, text) for wording in _wordings(pattern))
    is_alike = any(restates(wording, text) for wording in _wordings(pattern))
    return is_alike and not differ(pattern.text, text)


def _wordings(pattern: Pattern) -> list[str]:
    return [pattern.text, *(it.quote for it in pattern.evidence[-_WORDINGS_COMPARED:])]


def _names(pattern: Pattern) -> list[str]:
    return [step.name for line in pattern.steps for step in steps_of(line)]


def _has_sources_of(ours: Pattern, theirs: Pattern) -> bool:
    return {it.reference for it in theirs.evidence} <= {it.reference for it in ours.evidence}


def _outnumbers(ours: Pattern, theirs: Pattern) -> bool:
    return _has_sources_of(ours, theirs) and len(ours.evidence) > len(theirs.evidence)
