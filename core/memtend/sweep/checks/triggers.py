"""Patterns that can never do their job, and guards that no longer agree with their entry."""

from collections.abc import Iterator

from memtend.history.guards import Guard
from memtend.search.entry_triggers import written_triggers
from memtend.sweep.findings import Finding, Rule, quote
from memtend.sweep.survey import Survey
from memtend.text.patterns import problem_with

BAD_PATTERN = Rule(
    "bad-trigger",
    "warning",
    "A trigger is ignored",
    "A pattern in `commands` or `files` is malformed, or would match no call or every call.",
)
GUARD_DIFFERS = Rule(
    "guard-differs",
    "warning",
    "A guard differs from its entry",
    "The entry's triggers changed, or the entry was removed, after you armed them.",
)
RULES = (BAD_PATTERN, GUARD_DIFFERS)
AFTER_WRITE = True


def check(survey: Survey) -> Iterator[Finding]:
    for entry in survey.entries:
        for kind, pattern in written_triggers(entry):
            if problem := problem_with(kind, pattern):
                shown = quote(pattern)
                message = f"The pattern `{shown}` in its {kind} {problem}."
                yield BAD_PATTERN.finding(entry.path, message, (shown,), key=shown)
    # After a write it is the agent who listens, and a guard is not its business.
    for guard in survey.store.history.guards.all() if survey.only is None else ():
        yield from _difference(survey, guard)


def _difference(survey: Survey, guard: Guard) -> Iterator[Finding]:
    entry = survey.store.catalog.entry(guard.path)
    if not entry or entry.archived:
        message = "It is gone, but its guard still stops calls. Restore it, or switch that off."
    elif guard.differs_from(written_triggers(entry)):
        message = "Its triggers changed, but its guard keeps the old ones until you arm it again."
    else:
        return
    armed = quote(f"armed: {guard.patterns}")
    yield GUARD_DIFFERS.finding(guard.path, message, (armed,), key=armed)
