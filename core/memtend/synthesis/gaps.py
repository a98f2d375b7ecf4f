"""Where memory fell short in a week: rules that it has, and that had to be said again."""

from collections import defaultdict
from collections.abc import Iterator

from memtend.base.characters import counted
from memtend.folder.entry import Entry
from memtend.search.similar import rule_for
from memtend.store.store import Store
from memtend.synthesis.material import Material, Mention
from memtend.synthesis.observations import Gap, Pattern
from memtend.synthesis.repeats import Occurrence, evidence_of, force_of, occurrences_of
from memtend.synthesis.week import Week
from memtend.text.gist import gist_of

_NANOSECONDS = 1e9


def ignored_rules(
    store: Store, material: Material, patterns: list[Pattern], week: Week
) -> Iterator[Gap]:
    rules: dict[str, tuple[Entry, str] | None] = {}
    # A pattern's wordings stand for each other, so one that meets the rule is enough.
    for pattern in patterns:
        if pattern.kind == "correction":
            wordings = [it.quote for it in reversed(pattern.evidence)]
            found = (rule_for(store.catalog, it) for it in dict.fromkeys([pattern.text, *wordings]))
            rules |= dict.fromkeys(wordings, next(filter(None, found), None))
    start, end = week.start, week.end
    repeats: defaultdict[Entry, list[tuple[str, Occurrence]]] = defaultdict(list)
    for occurrence in occurrences_of("correction", material.activities):
        if start <= occurrence.mention.time < end:
            if occurrence.text not in rules and force_of(occurrence.mention) == "correction":
                rules[occurrence.text] = rule_for(store.catalog, occurrence.text)
            if known := rules.get(occurrence.text):
                repeats[known[0]].append((known[1], occurrence))
    for entry, found_again in repeats.items():
        written = {rule: _written(store, entry, rule) for rule in dict(found_again)}
        if late := [(rule, it) for rule, it in found_again if it.mention.time > written[rule]]:
            rule = late[-1][0]
            source = Mention(rule, written[rule], "entry", entry.path, "").evidence()
            evidence = evidence_of(occurrence for _, occurrence in late)
            text = (
                f"{entry.path} says “{source.quote}”, "
                f"yet you had to say it again in {counted(len(evidence), 'session')}."
            )
            yield Gap("ignored-rule", text, (source, *evidence), entry.path)


def _written(store: Store, entry: Entry, rule: str) -> float:
    """When the entry first had the rule's words. History may have met the file long after."""
    terms = gist_of(rule).terms
    for change in reversed(store.history.of_entry(entry.path)):
        if terms <= gist_of(store.history.text(change.after)).terms:
            return min(change.time, change.after_modified_ns / _NANOSECONDS or change.time)
    return entry.modified
