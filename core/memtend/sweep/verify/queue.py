"""Which entries are due for verification, the riskiest first."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from memtend.folder.entry import Entry
from memtend.folder.layout import name_problem
from memtend.history.verifications import Verification
from memtend.machine.roles import role_subfolders
from memtend.sweep.findings import Finding
from memtend.sweep.runner import digest, only_asks, run_checks
from memtend.sweep.survey import Survey
from memtend.sweep.verify.sources import Sources

# What a finding of each rule adds to an entry's risk. Any other that only asks adds 2.
_RISK = {"doubted": 8, "dead-reference": 4, "cited-file-changed": 4, "never-used": 1}
# Time passing is no new evidence.
_OF_AGE = ("stale", "never-used")
_PROMISES_CHANGE = re.compile(
    r"(?i)\b(?:pending|queued|in[ -](?:progress|flight)|not yet|to-?do|next steps?|for now"
    r"|temporar(?:y|ily)|(?:blocked|waiting) on|running now)\b"
)
_OFTEN = 10


class Due(NamedTuple):
    """`reasons` are for the agent. `signs` name the findings that will then have been answered."""

    path: str
    risk: float = 0.0
    reasons: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()


def checkable(survey: Survey, kind: str = "entry") -> list[Entry]:
    """The store's own live files of this kind whose text is in the folder itself."""
    roles, heads = role_subfolders(survey.store), survey.store.history.heads
    return [
        file
        for file in (survey.all_entries if kind == "entry" else survey.documents)
        if file.kind == kind
        and not (file.archived or file.path.startswith(roles) or name_problem(file.path))
        # A header that cannot be parsed is no obstacle.
        and not ((file.problem or file.target) and heads.get(file.path).problem)
    ]


def queue(survey: Survey, named: Sequence[str] = ()) -> list[Due]:
    """Those never asked about, or changed since, or whose evidence has. Else just the `named`."""
    store = survey.store
    verified = store.history.verifications.all()
    findings = findings_by_path(survey, named or None)
    digest_of = cache(Sources(store).digest)

    def is_settled(last: Verification, signs: Iterable[str]) -> bool:
        return (
            store.history.verifications.is_current(last.path, last.blob)
            and set(signs) <= set(last.signs)
            and all(digest_of(file) == known for file, known in last.evidence.items())
        )

    entries = filter(None, map(store.catalog.entry, named)) if named else checkable(survey)
    due = []
    for entry in entries:
        found, last = findings.get(entry.path, []), verified.get(entry.path)
        if named or not (last and is_settled(last, signs_of(found))):
            risk = _risk(survey, entry, found) + 2 * (last is None)
            reasons = tuple(finding.message for finding in found)
            due.append(Due(entry.path, risk, reasons, signs_of(found)))
    return sorted(due, key=lambda each: -each.risk)


def findings_by_path(survey: Survey, only: Sequence[str] | None) -> dict[str, list[Finding]]:
    """What the rules have against each entry without being able to prove it."""
    found: dict[str, list[Finding]] = {}
    for finding in run_checks(survey.store, only=only, proposals=False).findings:
        if finding.rule in _RISK or only_asks(finding):
            found.setdefault(finding.path, []).append(finding)
    return found


def signs_of(findings: Iterable[Finding]) -> tuple[str, ...]:
    return tuple(digest(each.rule + each.key) for each in findings if each.rule not in _OF_AGE)


def _risk(survey: Survey, entry: Entry, findings: Iterable[Finding]) -> float:
    tally = survey.tallies.get(entry.path)
    uses = min(tally.recalls + tally.reads, _OFTEN) if tally else 0
    return (
        sum(_RISK.get(rule, 2) for rule in {finding.rule for finding in findings})
        + 3 * bool(_PROMISES_CHANGE.search(survey.text(entry.path)))
        + 2 * uses / _OFTEN
        + (entry.placement == "loaded")
    )
