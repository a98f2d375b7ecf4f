"""A rule that several projects keep, and that the global store could keep for all of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from memtend.base.characters import counted
from memtend.folder.entry import Entry
from memtend.machine.global_store import create_global, global_beside, global_folder, is_global
from memtend.machine.moves import send
from memtend.machine.other_projects import KeptRule, is_rule, rules_elsewhere
from memtend.machine.roles import is_role_store, role_subfolders
from memtend.search.similar import wording_of
from memtend.store.draft import Draft
from memtend.store.registry import resolved
from memtend.store.store import Store
from memtend.sweep.findings import Finding, Fix, Rule, archive_fix, quote
from memtend.sweep.survey import Survey
from memtend.text.sameness import MUCH_ALIKE, difference, is_covered, likeness, similar_pairs

SHARED_RULE = Rule(
    "shared-rule",
    "hint",
    "The same rule in several projects",
    "Another project, or the global store, has this user or feedback entry too. Only a sweep "
    "shows it, and the fix leaves it to the global store.",
)
RULES = (SHARED_RULE,)
PROPOSES = True

_SHARED_TERMS = 0.5
_MOST_QUOTED = 4


def check(survey: Survey) -> Iterator[Finding]:
    store = survey.store
    roles = role_subfolders(store)
    own = [each for each in survey.entries if is_rule(each) and not each.path.startswith(roles)]
    # The global store would give a role's rule to every other agent.
    if not own or is_global(store) or is_role_store(store.root):
        return
    home = resolved(global_folder())
    ours = [KeptRule(store.project, entry, store.catalog.body(entry.path)) for entry in own]
    theirs = [*_global_rules(store), *rules_elsewhere(store, but=home)]
    for entry, twins in _twins(ours, theirs).items():
        yield _finding(store, entry, twins, home)


def _global_rules(store: Store) -> list[KeptRule]:
    with global_beside(store) as shared:
        if not shared:
            return []
        rules = filter(is_rule, shared.catalog.entries())
        return [KeptRule(shared.root, rule, shared.catalog.body(rule.path)) for rule in rules]


def _twins(ours: Sequence[KeptRule], theirs: Sequence[KeptRule]) -> dict[Entry, list[KeptRule]]:
    """For each of our entries, the rules elsewhere that say the same."""
    if not theirs:
        return {}
    # Sorted by name, since only neighbours are compared when there are very many.
    rules = sorted([*ours, *theirs], key=lambda rule: rule.entry.name)
    wordings = [wording_of(rule.entry, rule.body) for rule in rules]
    project, twins = ours[0].project, defaultdict(list)
    terms = [wording.title | wording.body for wording in wordings]
    for one, other in similar_pairs(terms, _SHARED_TERMS):
        here, there = sorted((rules[one], rules[other]), key=lambda rule: rule.project != project)
        is_across = here.project == project != there.project
        is_alike = is_across and likeness(wordings[one], wordings[other]) >= MUCH_ALIKE
        if is_alike and not difference(_text(here), _text(there)):
            twins[here.entry].append(there)
    return twins


def _text(rule: KeptRule) -> str:
    return f"{rule.entry.description}\n\n{rule.body}"


def _finding(store: Store, entry: Entry, twins: list[KeptRule], home: Path) -> Finding:
    projects = {twin.project: twin for twin in twins}
    if shared := projects.get(home):
        message = f"The global store says much the same, in {shared.entry.path}."
        is_whole = is_covered(entry.description, store.catalog.body(entry.path), by=_text(shared))
        fix = archive_fix(entry.path, "Archive this project's copy") if is_whole else None
    else:
        message = f"The same rule is in {counted(len(projects), 'other project')}."
        plan = partial(_share, store=store, path=entry.path)
        fix = Fix("Move it to the global store", plan, action="merge")
    evidence = tuple(
        quote(f"{project.name}: {twin.entry.path}: {twin.entry.description}")
        for project, twin in list(projects.items())[:_MOST_QUOTED]
    )
    key = "global" if shared else ""
    return SHARED_RULE.finding(entry.path, message, evidence, fix, key=key)


def _share(draft: Draft, store: Store, path: str) -> None:
    send(draft, [path], lambda: store.beside(resolved(create_global())))
    draft.describe("move", [path], "to the global store")
