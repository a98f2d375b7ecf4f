"""Entries about files that have changed a lot since the entry was written or confirmed."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memtend.base.characters import counted
from memtend.folder.entry import Entry
from memtend.sweep.findings import Finding, Rule
from memtend.sweep.project.git_log import revisions
from memtend.sweep.project.project import Project
from memtend.sweep.standing import day_recorded
from memtend.sweep.survey import Survey

DRIFT = Rule(
    "cited-file-changed",
    "hint",
    "Its files have changed",
    "Files that the entry cites have changed a lot since it was written or last confirmed.",
    # A lot is this share of a file's lines over this many commits, or else all of its lines.
    {"share": 0.5, "commits": 3},
)
RULES = (DRIFT,)

_FEWEST_LINES = 20
_ALWAYS_CHANGING = re.compile(
    r"(?i)(?:^|/)(?:changelog|changes|history|news|todo|backlog|roadmap|readme"
    r"|(?:claude|agents|gemini)(?:\.local|\.override)?|copilot-instructions)(?:\.md|\.rst|\.txt)?$"
    r"|(?:^|/)(?:package\.json|pyproject\.toml|cargo\.toml|go\.mod|requirements\.txt|\.gitignore)$"
    r"|[.-]lock(?:\.\w+)?$|(?:^|/)go\.sum$"
)


class _Churn(NamedTuple):
    share: float
    path: str
    lines: int
    commits: int


def check(survey: Survey) -> Iterator[Finding]:
    if not (project := survey.project):
        return
    cited = {entry: paths for entry in project.cited if (paths := _live_files(project, entry))}
    if not cited:
        return
    confirmed = survey.store.history.decisions.confirmed()
    since = {each: max(project.last_written(each), confirmed.get(each.path, 0)) for each in cited}
    root = project.checkout.root
    changes = revisions(root, set().union(*cited.values()), min(since.values()))
    least_share = DRIFT.threshold("share")
    least_commits = DRIFT.threshold("commits")
    length = cache(lambda path: _count_lines(root / path))
    for entry, paths in cited.items():
        churned = []
        for path in paths:
            later = [each.lines for each in changes.get(path, ()) if each.time > since[entry]]
            if (lines := sum(later)) >= _FEWEST_LINES and length(path):
                share = lines / length(path)
                if share >= (least_share if len(later) >= least_commits else max(least_share, 1)):
                    churned.append(_Churn(share, path, lines, len(later)))
        if churned:
            event = "confirmed" if since[entry] == confirmed.get(entry.path) else "written"
            yield _finding(entry, sorted(churned, reverse=True), event)


def _live_files(project: Project, entry: Entry) -> set[str]:
    if (
        entry.kind != "entry"
        or entry.superseded
        or entry.status == "COMPLETE"
        or day_recorded(entry)
    ):
        return set()
    return {
        path
        for path in {citation.path for citation in project.cited[entry]}
        if not (path.endswith("/") or project.checkout.departure(path))
        and not _ALWAYS_CHANGING.search(path)
    }


def _count_lines(file: Path) -> int:
    try:
        with file.open("rb") as lines:
            return sum(1 for _ in lines)
    except OSError:
        return 0


def _finding(entry: Entry, churned: list[_Churn], event: str) -> Finding:
    others = f" and {counted(len(churned) - 1, 'other file')}" if churned[1:] else ""
    return DRIFT.finding(
        entry.path,
        f"{churned[0].path}{others} changed a lot since this was {event}.",
        evidence=tuple(
            f"{each.path}: {counted(each.lines, 'line')} ({each.share:.0%} of its length) "
            f"in {counted(each.commits, 'commit')}"
            for each in churned
        ),
        # One more commit is not new evidence; twice the change is.
        key=" ".join(sorted(f"{each.path}:{each.lines.bit_length()}" for each in churned)),
        weight=min(0.4 + churned[0].share / 5, 0.8),
    )
