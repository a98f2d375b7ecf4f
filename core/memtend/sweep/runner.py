"""Running the checks, and leaving out what the config or the person has silenced."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from memtend.base.errors import MemtendError
from memtend.folder.layout import kind_of
from memtend.history.reviews import Subject
from memtend.store.store import Store
from memtend.sweep.findings import SEVERITIES, Finding, Rule
from memtend.sweep.settings import Settings
from memtend.sweep.survey import Survey

if TYPE_CHECKING:
    from memtend.stores.places import Place

# Modules in `memtend.sweep.checks`.
CHECKS: tuple[str, ...] = (
    "secrets",
    "dead_references",
    "drift",
    "doubts",
    "sync_conflicts",
    "descriptions",
    "feedback",
    "entry_types",
    "two_in_one",
    "ephemera",
    "instructed",
    "pairs",
    "index_size",
    "broken_links",
    "unlisted",
    "repeated_lines",
    "headers",
    "lost_text",
    "decay",
    "candidates",
    "promotion",
    "audit_records",
)

_MODULES = [import_module(f"memtend.sweep.checks.{name}") for name in CHECKS]
RULES: dict[str, Rule] = {rule.name: rule for module in _MODULES for rule in module.RULES}
THRESHOLDS: dict[str, Mapping[str, float]] = {
    rule.name: getattr(module, "THRESHOLDS", {}).get(rule.name, {})
    for module in _MODULES
    for rule in module.RULES
}
_PROPOSALS = {
    rule.name for module in _MODULES if getattr(module, "PROPOSES", False) for rule in module.RULES
}

Versions = dict[str, int | None]


@dataclass(frozen=True)
class Report:
    """`findings` are most important first, and `skipped` says what could not be checked.

    `versions` has history's key for the text that each file had when it was checked.
    `unfinished` is whether a check failed, so that an error may have gone unseen.
    """

    findings: list[Finding]
    skipped: list[str] = field(default_factory=list)
    versions: Versions = field(default_factory=dict)
    unfinished: bool = False


def run_checks(
    store: Store,
    *,
    repo: Path | None = None,
    only: Collection[str] | None = None,
    include_quiet: bool = False,
    after_write: bool = False,
    proposals: bool = True,
) -> Report:
    """Judge the files in `only`, or all. `after_write` runs just the quick and certain checks.

    `proposals` are no faults, and are for the person alone to accept.
    """
    store.catch_up(only)
    settings = Settings(THRESHOLDS)
    heads = store.history.heads
    # Noted first, so that a file written during the checks counts as changed since.
    noted = heads.since(0) if only is None else map(heads.get, only)
    versions = {head.path: head.blob for head in noted}
    survey = Survey(store, repo, only)
    found = [
        replace(finding, severity=settings.severities.get(finding.rule, finding.severity))
        for module in _MODULES
        if any(rule.name not in settings.off for rule in module.RULES)
        and (not after_write or getattr(module, "AFTER_WRITE", False))
        and (proposals or not getattr(module, "PROPOSES", False))
        for finding in _run(module, survey)
        if finding.rule not in settings.off
    ]
    for path in {path for finding in found for path in paths_of(finding)} - versions.keys():
        versions[path] = heads.get(path).blob
    if not include_quiet and (quiet := store.history.reviews.quiet()):
        found = [finding for finding in found if subject_of(finding, versions) not in quiet]
    if only is None and not (include_quiet or after_write):
        _keep_tally(store, found)
    skipped = list(dict.fromkeys((*settings.problems, *survey.skipped)))
    return Report(by_importance(found), skipped, versions, survey.unfinished)


def own_findings(place: "Place", findings: Iterable[Finding]) -> list[Finding]:
    """Without those that lie wholly in a store inside this one, which has them itself."""
    return [finding for finding in findings if not place.is_nested(*paths_of(finding))]


def by_importance(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda f: (SEVERITIES.index(f.severity), -f.weight, f.rule, f.path))


def paths_of(finding: Finding) -> tuple[str, ...]:
    return (finding.path, finding.other) if finding.other else (finding.path,)


def entries_of(finding: Finding) -> list[str]:
    """An index changes with every entry that comes or goes, so its text counts for nothing."""
    return [path for path in paths_of(finding) if kind_of(path) != "index"]


def subject_of(finding: Finding, versions: Versions) -> Subject:
    """The same for as long as the finding's key and the text of its entries are."""
    texts = [versions.get(path) for path in entries_of(finding)]
    return Subject(finding.path, finding.rule, finding.other, digest(f"{texts}{finding.key}"))


def digest(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:16]


def _keep_tally(store: Store, findings: list[Finding]) -> None:
    """For the list of stores, which checks nothing itself."""
    from memtend.stores.places import place_at

    own = own_findings(place_at(store.root), findings)
    store.registry.set_tally(store.root, sum(each.rule not in _PROPOSALS for each in own))


def _run(module: ModuleType, survey: Survey) -> list[Finding]:
    found: list[Finding] = []
    try:
        found.extend(module.check(survey))
    except Exception as error:  # One failing check must not hide what the others find.
        cause = error if isinstance(error, MemtendError) else f"a bug ({type(error).__name__})."
        rules = ", ".join(rule.name for rule in module.RULES)
        survey.skipped.append(f"Could not finish checking {rules}: {cause}")
        survey.unfinished = True
    return found
