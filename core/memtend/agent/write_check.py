"""The one line that tells the agent of a problem with what it has just written."""

import time
from collections.abc import Collection

from memtend.base.characters import for_agent, one_line, shortened
from memtend.history.write_backs import written_back
from memtend.store.store import Store
from memtend.sweep.findings import Finding, quote
from memtend.sweep.relative_dates import undated_in
from memtend.sweep.runner import digest, run_checks

_LONGEST = 400


def problem_with(store: Store, paths: Collection[str]) -> str:
    """Empty if the write is fine, or only has what the agent was warned of before."""
    if store.history.locks.all():
        from memtend.agent.steering import breach_remark

        if breach := breach_remark(store, paths):
            return breach
    remarks = (remark(store, paths) for remark in (write_back_remark, _first_problem, _undated))
    return " ".join(filter(None, remarks))


def write_back_remark(store: Store, paths: Collection[str]) -> str:
    for path in paths:
        for change in store.history.of_entry(path, 1):
            if found := written_back(store.history, change):
                place = f" (in {found.removal.path})" * (found.removal.path != path)
                return one_line(
                    f"memtend: {path} now says again what the user {found.verb}{place}: "
                    f'"{quote(found.sentence)}" Take it out, unless they have since asked for it. '
                    "They are told of this too."
                )
    return ""


def _undated(store: Store, paths: Collection[str]) -> str:
    """Asks for the date if this write brought in a word such as "tomorrow"."""
    for entry in filter(None, map(store.catalog.entry, paths)):
        if found := undated_in(store, entry):
            latest = store.history.of_entry(entry.path, 1)
            before = one_line(store.history.text(latest[0].before)) if latest else ""
            if new := next((each for each in found if each.anchor not in before), None):
                return for_agent(
                    f'memtend: {one_line(entry.path)}: "{new.phrase}" will mislead when it is '
                    f"read later. Give the date instead; today is {time.strftime('%A %Y-%m-%d')}."
                )
    return ""


def _first_problem(store: Store, paths: Collection[str]) -> str:
    problems = [problem for path in paths for problem in _problems(store, path)]
    if not problems:
        return ""
    first = next((each for each in problems if each.severity == "error"), problems[0])
    text = shortened(one_line(for_agent(f"{first.path}: {first.message}")), _LONGEST)
    more = f" The `check` tool lists {len(problems) - 1} more." if problems[1:] else ""
    return f"memtend: {text}{more}"


def _problems(store: Store, path: str) -> list[Finding]:
    """An error is repeated at each write until it is put right. A warning is given once."""
    found = run_checks(store, only=[path], after_write=True).findings
    serious = {
        digest(f"{each.rule} {each.path} {each.key}"): each
        for each in found
        if each.severity != "hint"
    }
    fact = f"warned {digest(path)}"
    warned = set((store.history.fact(fact) or "").split())
    if serious.keys() != warned:
        store.history.set_fact(fact, " ".join(serious))
    return [f for mark, f in serious.items() if f.severity == "error" or mark not in warned]
