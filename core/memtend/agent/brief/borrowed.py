"""What a brief takes from other stores: the project's rules for a role, and the global store."""

from collections.abc import Iterator
from functools import partial

from memtend.agent.brief import entries
from memtend.agent.brief.fitting import MAX_ITEMS, Part, whole_items
from memtend.agent.brief.occasion import Occasion
from memtend.agent.tiers import ALWAYS, AT_START, ON_RELEVANCE
from memtend.base.characters import printable
from memtend.folder.entry import Entry
from memtend.machine.global_store import GLOBAL_PREFIX, is_copied
from memtend.store.store import Store


def project_rules(project: Occasion) -> Part:
    """The project's pinned entries, by full path: a role's own paths start from its folder."""
    items = entries.in_full(project, entries.pinned_of(project), f"{project.store.root}/")
    title = "The project's rules"
    return Part(ALWAYS, title, 5, partial(whole_items, items, separator="\n\n"))


def global_parts(shared: Occasion, own: Store | None, quick: bool) -> Iterator[Part]:
    """The global entries. No client loads their index, so those below tier 0 are described."""

    def not_copied(found: list[Entry]) -> list[Entry]:
        compared = (each for each in found[:MAX_ITEMS] if not is_copied(shared.store, each, own))
        return [*compared, *found[MAX_ITEMS:]]

    first = entries.pinned_of(shared) if quick else shared.by_tier[ALWAYS]
    where = printable(f"({GLOBAL_PREFIX} paths are in {shared.store.root})")
    items = entries.in_full(shared, not_copied(first), GLOBAL_PREFIX)
    yield Part(
        ALWAYS, f"True in every project {where}", 4, partial(whole_items, items, separator="\n\n")
    )
    if not quick:
        rest = shared.by_tier[AT_START] + shared.by_tier[ON_RELEVANCE]
        rest.sort(key=lambda each: (each.type != "feedback", -shared.last_used(each)))
        items = entries.described(shared, not_copied(rest), GLOBAL_PREFIX)
        yield Part(AT_START, f"Global memory {where}", 2, partial(whole_items, items))
