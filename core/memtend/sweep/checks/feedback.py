"""Feedback that gives a rule without its reason, or without when it applies."""

import re
from collections.abc import Iterator

from memtend.sweep.findings import Finding, Rule, quote
from memtend.sweep.reasons import HOW, WHY
from memtend.sweep.survey import Survey

UNEXPLAINED = Rule(
    "feedback-unexplained",
    "hint",
    "Feedback without Why or How",
    "A feedback entry lacks Why or How to apply, so the agent cannot judge the edge cases.",
)
RULES = (UNEXPLAINED,)

_REASON_IN_PROSE = re.compile(r"(?i)\b(?:because|weil|çünkü)\b|因为|때문")


def check(survey: Survey) -> Iterator[Finding]:
    for entry in survey.entries:
        if entry.type != "feedback" or entry.problem or entry.superseded:
            continue
        body = "\n" + survey.header(entry.path).body
        parts = {
            "Why": WHY.search(body) or _REASON_IN_PROSE.search(body),
            "How to apply": HOW.search(body),
        }
        if body.strip() and (missing := [part for part, found in parts.items() if not found]):
            yield UNEXPLAINED.finding(
                entry.path,
                f"This feedback has no {' and no '.join(missing)}.",
                evidence=(quote(entry.description),),
                key=" ".join(missing),
                weight=0.2 * len(missing),
            )
