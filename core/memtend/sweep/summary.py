"""A store's health before and after a sweep."""

from collections import Counter
from typing import NamedTuple

from memtend.store.store import Store
from memtend.sweep.findings import SEVERITIES
from memtend.sweep.runner import Report


class Figures(NamedTuple):
    """`fraction` is how much of the agent's budget the index takes; `cut` counts entries lost."""

    entries: int
    lines: int
    fraction: float
    cut: int
    errors: int
    warnings: int
    hints: int


class Summary(NamedTuple):
    """`outcomes` counts findings by what became of them.

    `silenced` is how many of the findings in `after` this sweep kept or snoozed.
    """

    before: Figures
    after: Figures
    outcomes: dict[str, int]
    silenced: int = 0


def figures_of(store: Store, report: Report) -> Figures:
    index = store.catalog.index_state()
    found = Counter(finding.severity for finding in report.findings)
    errors, warnings, hints = (found[severity] for severity in SEVERITIES)
    entries = store.catalog.count()
    return Figures(entries, index.lines, index.fraction, len(index.cut), errors, warnings, hints)
