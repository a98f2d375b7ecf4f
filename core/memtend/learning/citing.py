"""The evidence that a model is shown, and may cite."""

from collections import defaultdict
from collections.abc import Iterable

from memtend.base.model import lines_within
from memtend.learning.activities import Mention
from memtend.learning.material import Material
from memtend.learning.observations import Evidence
from memtend.learning.week import Week
from memtend.store.store import Store


def citable(store: Store, material: Material) -> dict[str, Evidence]:
    """All evidence by reference: talk and records, commits, then entries, each newest first."""
    mentions: defaultdict[str, list[Mention]] = defaultdict(list)
    for activity in material.activities:
        for each in (*activity.said, *activity.decisions, *activity.errors):
            mentions[each.reference].append(each)
    for record in material.records:
        told = record.summary or "; ".join((*record.actions, *record.commands)) or record.activity
        mention = Mention(told, record.time, "audit", record.reference, record.session)
        mentions[record.reference].append(mention)
    groups = (
        [same[0].evidence(" ".join(each.text for each in same)) for same in mentions.values()],
        [Mention(it.subject, it.time, "commit", it.id, "").evidence() for it in material.commits],
        [
            Mention(it.description or it.name, it.modified, "entry", it.path, "").evidence()
            for it in store.catalog.entries()
        ],
    )
    return {it.reference: it for group in groups for it in sorted(group, key=lambda it: -it.time)}


def listing(evidence: Iterable[Evidence], room: int) -> str:
    """A line for each, as far as they fit in `room` characters."""
    lines = (f"{each.reference} {Week.of(each.time).label} {each.quote}\n" for each in evidence)
    return "".join(lines_within(lines, room))
