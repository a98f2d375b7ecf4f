"""The rules that do not hold for another tool's folder, or for a log."""

from memtend.sweep.findings import Finding
from memtend.sweep.survey import Survey

_INDEX = {"index-cut", "index-nearly-full", "lost-line", "not-indexed"}
_HEADER = {
    *("missing-description", "vague-description", "missing-type", "unknown-type", "unlikely-type"),
    *("stacked-header", "unquoted-hash", "lost-header-text", "bad-trigger", "feedback-unexplained"),
}
# A log is meant to be about its day, to grow old and to repeat itself.
_PASSING = {
    *("task-state", "git-history", "fix-recipe", "two-in-one", "expired", "complete", "stale"),
    *("never-used", "duplicate", "related", "conflict", "repeated-text", "already-instructed"),
    *("dead-reference", "cited-file-changed"),
}


def applies(survey: Survey, finding: Finding) -> bool:
    rule, owner = finding.rule, survey.owner
    if owner.is_other and (rule in _INDEX or rule in _HEADER):
        return False
    # Where files have no headers, a first line of dashes is a rule across the page.
    if rule == "broken-header" and owner.fields == ():
        return False
    return not ((rule in _HEADER or rule in _PASSING) and any(map(survey.is_log, finding.paths)))
