"""Proposed memories that wait in the inbox, so that the weekly sweep empties it too."""

from collections.abc import Iterator
from functools import partial

from memtend.base.clock import long_age
from memtend.folder.layout import INDEX
from memtend.inbox.inbox import Inbox, draft_entry
from memtend.inbox.proposals import KINDS
from memtend.sweep.findings import Finding, Fix, Rule, quote
from memtend.sweep.survey import Survey

CANDIDATE = Rule(
    "candidate",
    "hint",
    "Caught from a session",
    "A proposed memory waits in the inbox. Only a sweep shows it, and the fix accepts it.",
)
RULES = (CANDIDATE,)
PROPOSES = True


def candidate_id(finding: Finding) -> int:
    """The inbox id behind a finding. 0 if it has none, or was settled before a restart."""
    return int(finding.key) if finding.rule == CANDIDATE.name and finding.fix else 0


def check(survey: Survey) -> Iterator[Finding]:
    """A candidate has no file yet, so its finding is on the index. The `key` is its id."""
    index = survey.main_index or INDEX
    if not survey.judges(index):
        return
    for candidate in Inbox(survey.store).open():
        repeats = f"{candidate.count:,} times, first " if candidate.count > 1 else ""
        said = f"Said {repeats}{long_age(candidate.time)}:"
        yield CANDIDATE.finding(
            index,
            f"{candidate.kind.capitalize()}: {candidate.text}",
            evidence=(said, quote(candidate.passage)),
            fix=Fix(f"Save it as {KINDS[candidate.kind]}", partial(draft_entry, id=candidate.id)),
            key=str(candidate.id),
            weight=candidate.confidence,
        )
