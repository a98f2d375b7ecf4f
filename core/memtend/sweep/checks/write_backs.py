"""Text that the person took out, and that has come back unseen."""

from collections.abc import Iterator
from datetime import date

from memtend.history.write_backs import standing_write_backs
from memtend.sweep.findings import Finding, Rule, quote
from memtend.sweep.survey import Survey

WRITTEN_BACK = Rule(
    "written-back",
    "warning",
    "What you took out is back",
    "A write that you have not seen says again what you pruned, reverted or edited out.",
)
RULES = (WRITTEN_BACK,)


def check(survey: Survey) -> Iterator[Finding]:
    for change, found in standing_write_backs(survey.store.history).items():
        if survey.judges(change.path):
            removal = found.removal
            place = f" in {removal.path}" * (removal.path != change.path)
            day = date.fromtimestamp(removal.time)
            message = f"It says again what you {found.verb}{place} on {day}."
            yield WRITTEN_BACK.finding(
                change.path, message, (quote(found.sentence),), key=str(change.id), weight=0.9
            )
