"""Running the checks, and leaving out what the config or the person has silenced."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

from memtend.base.errors import MemtendError
from memtend.base.settings import CHECK_TABLE, Setting, mistakes
from memtend.folder.layout import is_instruction_file
from memtend.history.decisions import Conflict, Subject
from memtend.machine.places import OnFailure, Place, read_each
from memtend.store.draft import Draft
from memtend.store.store import Store
from memtend.sweep import checks
from memtend.sweep.checks.pairs import CONFLICT
from memtend.sweep.exemptions import applies
from memtend.sweep.findings import Finding, Fix, Rule, Severity, by_importance
from memtend.sweep.survey import Survey

_MODULES = [
    import_module(f"{checks.__name__}.{name}")
    for name in sorted(module.name for module in iter_modules(checks.__path__))
]
RULES: dict[str, Rule] = {rule.name: rule for module in _MODULES for rule in module.RULES}
_PROPOSALS = {
    rule.name for module in _MODULES if getattr(module, "PROPOSES", False) for rule in module.RULES
}

# By path, history's key for the text that a file had. None if there was no file.
Versions = dict[str, int | None]


def rule_settings() -> list[Setting[Any]]:
    """All that `[check]` may hold."""
    return [setting for rule in RULES.values() for setting in rule.settings.values()]


class Settings:
    """A setting that makes no sense is left out and named in `problems`, so checks still run."""

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self.off: set[str] = set()
        self.severities: dict[str, Severity] = {}
        self.problems = [each.message for each in mistakes("check", declared=rule_settings())]
        for name in CHECK_TABLE.read_or_default().keys() & rules.keys():
            settings = rules[name].settings
            if not settings["enabled"].read_or_default():
                self.off.add(name)
            if severity := settings["severity"].read_or_default():
                self.severities[name] = severity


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
    settings = Settings(RULES)
    heads = store.history.heads
    # Noted first, so that a file written during the checks counts as changed since.
    noted = heads.since(0) if only is None else map(heads.get, only)
    versions = {head.path: head.blob for head in noted}
    survey = Survey(store, repo, only)
    found = [
        replace(
            finding,
            severity=settings.severities.get(finding.rule, finding.severity),
            fix=_allowed_fix(survey, finding),
        )
        for module in _MODULES
        if any(rule.name not in settings.off for rule in module.RULES)
        and (not after_write or getattr(module, "AFTER_WRITE", False))
        and (proposals or not getattr(module, "PROPOSES", False))
        for finding in _run(module, survey)
        if finding.rule not in settings.off and applies(survey, finding)
    ]
    for path in {path for finding in found for path in finding.paths} - versions.keys():
        versions[path] = heads.get(path).blob
    if only is None and not (after_write or survey.unfinished):
        _remember_conflicts(store, found, versions)
    if not include_quiet and (quiet := store.history.decisions.quiet()):
        found = [finding for finding in found if subject_of(finding, versions) not in quiet]
    if only is None and not (include_quiet or after_write):
        _remember_count(store, found)
    skipped = list(dict.fromkeys((*settings.problems, *survey.skipped)))
    return Report(by_importance(found), skipped, versions, survey.unfinished)


def check_everywhere(
    places: Iterable[Place], on_failure: OnFailure | None = None, *, proposals: bool = True
) -> Iterator[tuple[Place, Report]]:
    """A read-only store is left out, since nothing found in it could be put right."""

    def check(place: Place, store: Store) -> Report:
        report = run_checks(store, proposals=proposals)
        return replace(report, findings=own_findings(place, report.findings))

    return read_each((place for place in places if not place.read_only), check, on_failure)


def own_findings(place: Place, findings: Iterable[Finding]) -> list[Finding]:
    """Leave out the findings that lie wholly in a nested store, which reports them itself."""
    return [finding for finding in findings if not place.is_nested(*finding.paths)]


def only_asks(finding: Finding) -> bool:
    """Whether it is a doubt without proof, for verification to settle."""
    return finding.route == "verify"


def suspects(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    """The entries to verify first, in order, each with the findings that raise a doubt."""
    doubts: dict[str, list[Finding]] = {}
    for finding in by_importance(filter(only_asks, findings)):
        doubts.setdefault(finding.path, []).append(finding)
    return doubts


def subject_of(finding: Finding, versions: Versions) -> Subject:
    """What a keep or snooze applies to. It changes with the finding's key or its entries' text."""
    texts = [versions.get(path) for path in finding.entry_paths]
    return Subject(finding.path, finding.rule, finding.other, digest(f"{texts}{finding.key}"))


def digest(text: str) -> str:
    """A short, stable hash."""
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:16]


def _remember_count(store: Store, findings: list[Finding]) -> None:
    """Keep the number of findings for the list of stores, which runs no checks itself."""
    from memtend.machine.role_stores import place_at

    own = own_findings(place_at(store.root), findings)
    store.registry.set_tally(
        store.root, sum(each.route == "card" and each.rule not in _PROPOSALS for each in own)
    )


def _remember_conflicts(store: Store, findings: list[Finding], versions: Versions) -> None:
    """Keep them for the hooks, which have no time to compare entries."""
    conflicts = [
        Conflict(
            each.path,
            blob,
            # An instruction file is named only by its quotation.
            each.other or each.evidence[-1].partition(": ")[0],
            versions.get(each.other),
            subject_of(each, versions).mark,
        )
        for each in findings
        if each.rule == CONFLICT.name and each.route != "none" and (blob := versions[each.path])
    ]
    # A check is still worth showing when history cannot be written.
    with suppress(MemtendError):
        store.history.decisions.note_conflicts(conflicts)


def _allowed_fix(survey: Survey, finding: Finding) -> Fix | None:
    """An instruction file is only ever edited, and never unasked: it may be a whole team's."""
    fix, path = finding.fix, finding.path
    if not (fix and is_instruction_file(path)):
        return fix
    if fix.action != "edit" or not survey.is_writable(path):
        return None

    def plan(draft: Draft) -> None:
        draft.admit(path)
        fix.plan(draft)

    return Fix(fix.label, plan)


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
