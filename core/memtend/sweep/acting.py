"""Acting on findings some time after the check, when their files may have changed."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from memtend.base.characters import counted
from memtend.base.errors import MemtendError
from memtend.history.records import Operation
from memtend.store.draft import Draft
from memtend.store.store import Store
from memtend.sweep.findings import Finding, Fix
from memtend.sweep.runner import Versions

# Drafts what is to be done about some findings. Returns those that it cannot deal with, and why.
Remedy = Callable[[Draft, Sequence[Finding]], dict[Finding, str]]


class Result(NamedTuple):
    """`skipped` are the files left alone for having changed since. `failed` gives other causes."""

    operation: Operation | None
    skipped: list[str]
    done: Sequence[Finding] = ()
    failed: Sequence[str] = ()


def act(
    store: Store, action: str, findings: Sequence[Finding], versions: Versions, remedy: Remedy
) -> Result:
    """Apply the remedy, as one operation, to the findings whose entries are as they were."""
    result = Result(None, [])

    def plan(draft: Draft) -> None:
        nonlocal result
        result = rehearse(draft, findings, versions, remedy)

    operation = store.perform(action, plan)
    return result._replace(operation=operation if operation.id else None)


def rehearse(
    draft: Draft, findings: Sequence[Finding], versions: Versions, remedy: Remedy
) -> Result:
    """What `act` would do. Only the draft is written to."""
    heads = draft.history.heads
    paths = {path for finding in findings for path in finding.entry_paths}
    changed = {path for path in paths if heads.get(path).blob != versions.get(path)}
    fresh = [finding for finding in findings if changed.isdisjoint(finding.entry_paths)]
    failures = remedy(draft, fresh) if fresh else {}
    done = [finding for finding in fresh if finding not in failures]
    failed = [f"{finding.path}: {cause}" for finding, cause in failures.items()]
    return Result(None, sorted(changed), done, failed)


def suggested_fixes(draft: Draft, findings: Sequence[Finding]) -> dict[Finding, str]:
    """The remedy that applies each finding's own fix. One that fails leaves no trace."""
    fixes = dict.fromkeys(finding.fix for finding in findings if finding.fix)
    causes: dict[Fix | None, str] = {None: "There is no suggested fix."}
    for fix in fixes:
        try:
            with draft.all_or_nothing():
                fix.plan(draft)
        except MemtendError as error:
            causes[fix] = str(error)
    if (applied := sum(fix not in causes for fix in fixes)) != 1:
        draft.summary = f"apply {counted(applied, 'fix', 'fixes')}"
    return {finding: causes[finding.fix] for finding in findings if finding.fix in causes}


def safely_fixable(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.fix and finding.fix.safe]
