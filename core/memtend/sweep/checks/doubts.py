"""Entries that the person marked as doubted."""

from collections.abc import Iterator
from datetime import date

from memtend.sweep.findings import Finding, Rule, quote
from memtend.sweep.survey import Survey

DOUBTED = Rule(
    "doubted", "warning", "You doubted this", "You marked the entry as doubted.", disputes=True
)
RULES = (DOUBTED,)


def check(survey: Survey) -> Iterator[Finding]:
    doubted = survey.store.history.decisions.doubted()
    for entry in survey.entries:
        if (moment := doubted.get(entry.path)) is not None:
            edited = ", and it has been edited since" if entry.modified > moment else ""
            yield DOUBTED.finding(
                entry.path,
                f"You marked this as doubted on {date.fromtimestamp(moment)}{edited}.",
                evidence=(quote(entry.description),),
                key=str(moment),
                weight=0.9,
            )
