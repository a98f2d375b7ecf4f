"""The `check` tool, and the prompt that has the agent do a sweep with it."""

from collections import Counter
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from memtend.agent.mcp.tool import Effect, Tool
from memtend.base.characters import one_line, shortened
from memtend.base.errors import MemtendError
from memtend.machine.roles import role_subfolders
from memtend.store.store import Store
from memtend.sweep.acting import act, suggested_fixes
from memtend.sweep.findings import Finding
from memtend.sweep.runner import RULES, Report, digest, run_checks, subject_of

_MOST = 25
_MOST_OF_A_RULE = 5
_LONGEST = 240
_ID_LENGTH = 6


def check(
    store: Store,
    rule: Annotated[str, Field(description="Only this rule's findings, with evidence.")] = "",
    fix: Annotated[
        tuple[str, ...], Field(description="Ids of suggested fixes to apply first.")
    ] = (),
) -> str:
    """List what is wrong or stale in memory, most important first, and apply suggested fixes."""
    if rule and rule not in RULES:
        raise MemtendError(f"There is no rule '{rule}'. The rules are: {', '.join(RULES)}.")
    report = _own_report(store)
    lines = []
    if fix:
        lines = _apply(store, report, fix)
        report = _own_report(store)
    return "\n".join([*lines, *_listing(report, rule), *report.skipped])


def sweep() -> str:
    """Review and tidy your memory."""
    return (
        "Do a sweep of your memory. Call memtend's `check` tool, and go through its findings, "
        "errors first.\n"
        "- Before you change an entry, `read` it, and test what it says against the project. "
        "A finding is evidence, not a verdict: leave alone what still holds.\n"
        "- Where the suggested fix is right, pass its id to `check` as `fix`. Otherwise `update`, "
        "`retype` or `archive` the entry. `prune` only what is wrong or said elsewhere.\n"
        "- Age or disuse is no reason to remove a user or feedback entry.\n"
        "- If two entries conflict and nothing shows which is right, ask me.\n"
        "- Never repeat a secret. Remove it, and tell me to replace it.\n"
        "End with a few lines on what you changed, what you left and what I should decide. "
        "I can take back any of your changes."
    )


def _own_report(store: Store) -> Report:
    """The findings, less those in the subfolders of other roles."""
    report, roles = run_checks(store, proposals=False), role_subfolders(store)
    own = [
        finding
        for finding in report.findings
        if not any(path.startswith(roles) for path in (finding.path, finding.other or ""))
    ]
    return replace(report, findings=own)


def _apply(store: Store, report: Report, ids: tuple[str, ...]) -> list[str]:
    fixable = [(_id(report, each), each) for each in report.findings if each.fix]
    chosen = [finding for id, finding in fixable if id in ids]
    result = act(store, "fix", chosen, report.versions, suggested_fixes)
    lines = [f"Done: {result.operation.summary}." if result.operation else "Nothing was changed."]
    if stale := [*sorted(set(ids) - {id for id, _ in fixable}), *result.skipped]:
        lines.append(f"Not applied, being unknown or changed since: {', '.join(stale)}.")
    return [*lines, *result.failed]


def _listing(report: Report, rule: str) -> list[str]:
    shown: Counter[str] = Counter()
    left: Counter[str] = Counter()
    lines = []
    for finding in report.findings:
        if rule not in ("", finding.rule):
            continue
        if shown.total() < _MOST and (rule or shown[finding.rule] < _MOST_OF_A_RULE):
            shown[finding.rule] += 1
            lines.append(_line(report, finding))
            lines += [f"  {_cut(line)}" for line in finding.evidence[:2] if rule]
        else:
            left[finding.rule] += 1
    if left:
        counts = ", ".join(f"{count} {name}" for name, count in left.items())
        lines.append(f"Not shown: {counts}.{'' if rule else ' Give a `rule` to see its findings.'}")
    return lines or ["No findings."]


def _line(report: Report, finding: Finding) -> str:
    line = f"{finding.severity} {finding.rule} {finding.path}: {_cut(finding.message)}"
    if finding.other and finding.other not in line:
        line += f" (with {finding.other})"
    return f"{line} [fix {_id(report, finding)}: {finding.fix.label}]" if finding.fix else line


def _id(report: Report, finding: Finding) -> str:
    """A finding's id. It changes with the entry, so a fix cannot land on unseen text."""
    return digest(str(subject_of(finding, report.versions)))[:_ID_LENGTH]


def _cut(text: str) -> str:
    return shortened(one_line(text), _LONGEST)


TOOLS = (Tool(check, Effect.CHANGES),)
