"""Audit records that the weekly synthesis cannot read, or that hold a secret."""

import time
from collections.abc import Iterator

from memtend.audit.record import is_on
from memtend.audit.trail import validate
from memtend.base.characters import counted
from memtend.base.clock import MONTH
from memtend.folder.layout import INDEX
from memtend.sweep.findings import Finding, Rule
from memtend.sweep.survey import Survey

AUDIT_RECORD = Rule(
    "audit-record",
    "warning",
    "Faulty audit record",
    "An audit record of the last month cannot be read, or holds a secret.",
)
RULES = (AUDIT_RECORD,)

_NAMED = 5


def check(survey: Survey) -> Iterator[Finding]:
    """A record is not an entry, so there is one finding for all of them, on the index."""
    index = survey.main_index or INDEX
    if not is_on() or not survey.judges(index):
        return
    flaws = [
        each for each in validate(survey.store, time.time() - MONTH) if each.severity == "error"
    ]
    if references := list(dict.fromkeys(flaw.reference for flaw in flaws)):
        yield AUDIT_RECORD.finding(
            index,
            f"`memtend audit validate` finds a fault in {counted(len(references), 'record')}.",
            evidence=tuple(f"{flaw.reference}: {flaw.message}" for flaw in flaws[:_NAMED]),
            key=" ".join(references),
        )
