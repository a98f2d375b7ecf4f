"""Texts that two machines changed in different ways, on the machine whose sync met them."""

from collections.abc import Iterator

from memtend.history.syncs import Conflict, read_state
from memtend.sweep.findings import Finding, Rule
from memtend.sweep.quoting import quote
from memtend.sweep.survey import Survey
from memtend.sync.receiving import is_open
from memtend.sync.reconciling import line_in

SYNC_CONFLICT = Rule(
    "sync-conflict",
    "warning",
    "Changed on two machines",
    "A sync met two different changes to the same text, and kept both.",
)
RULES = (SYNC_CONFLICT,)

_SHOWN = 3


def check(survey: Survey) -> Iterator[Finding]:
    for path, copy, line in open_conflicts(survey):
        if not survey.judges(path):
            continue
        if copy:
            kept = f"this machine's text is in {copy}, so merge the two or remove one"
            evidence = (*_only_in(survey, path, copy), *_only_in(survey, copy, path))
        else:
            kept = "it now has both texts, so reword or remove this line"
            evidence = (quote(line_in(survey.text(path), line) or ""),)
        yield SYNC_CONFLICT.finding(
            path,
            f"A sync met conflicting changes from two machines: {kept}.",
            evidence=evidence,
            other=copy,
            key=line,
            weight=1.0,
        )


def open_conflicts(survey: Survey) -> list[Conflict]:
    history = survey.store.history
    state = read_state(history)
    return [each for each in state.conflicts if is_open(history, each)] if state else []


def _only_in(survey: Survey, path: str, other: str) -> list[str]:
    shared = set(survey.text(other).splitlines())
    own = (line for line in survey.text(path).splitlines() if line not in shared)
    return [quote(f"{path}: {line}") for line in own if not line.startswith("name:")][:_SHOWN]
