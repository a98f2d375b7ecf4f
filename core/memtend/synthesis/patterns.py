"""A week's patterns, and how to know one again."""

from memtend.synthesis.material import Material, window_start
from memtend.synthesis.observations import FOUND_BY_RULES, Evidence, Pattern
from memtend.synthesis.repeats import evidence_of, occurrences_of, repeated_statements, rule_in
from memtend.synthesis.week import Week
from memtend.text.errors import same_error
from memtend.text.sameness import differ, restates

_WORDINGS_COMPARED = 6


def find_patterns(material: Material, week: Week) -> list[Pattern]:
    """Errors, then corrections. Each has one piece of evidence for each session, oldest first."""
    start, end = window_start(week), week.end
    activities = [it.between(start, end) for it in material.activities]
    return [
        pattern
        for kind in FOUND_BY_RULES
        for pattern in sorted(
            repeated_statements(kind, activities, week),
            key=lambda it: (-it.confidence, -len(it.evidence), it.text),
        )
    ]


def same_pattern(one: Pattern, other: Pattern) -> bool:
    """Whether two weeks found the same pattern. Either may come without its evidence."""
    if one.kind != other.kind:
        return False
    if one.text == other.text:
        return True
    if one.kind == "commands":
        return bool(one.steps) and one.steps == other.steps
    return any(is_instance(one, wording) for wording in _wordings(other))


def evidence_for(pattern: Pattern, material: Material) -> list[Evidence]:
    """The pattern's latest occurrence in each session, however few they are. Oldest first."""
    occurrences = occurrences_of(pattern.kind, material.activities)
    return list(evidence_of(it for it in occurrences if is_instance(pattern, it.text)))


def is_instance(pattern: Pattern, text: str) -> bool:
    """Whether a sentence or an error's line says what the pattern does, in any of its wordings."""
    if pattern.kind == "error":
        return any(same_error(wording, text) for wording in _wordings(pattern))
    rule = rule_in(text)
    is_alike = any(restates(rule_in(wording), rule) for wording in _wordings(pattern))
    return is_alike and not differ(rule_in(pattern.text), rule)


def _wordings(pattern: Pattern) -> list[str]:
    return [pattern.text, *(it.quote for it in pattern.evidence[-_WORDINGS_COMPARED:])]
