"""The entries of a brief: tier 0 in full, and tier 1 by description."""

from collections.abc import Sequence
from functools import partial

from memtend.agent.brief.fitting import MAX_ITEMS, Item, Part, whole_items
from memtend.agent.brief.occasion import Occasion
from memtend.agent.tiers import ALWAYS, AT_START
from memtend.agent.unreadable import refusal_of
from memtend.base.characters import shortened
from memtend.base.clock import long_age
from memtend.folder.entry import Entry
from memtend.search.recall import IN_CONFLICT
from memtend.sweep.relative_dates import dated_passage

_LONGEST_DESCRIPTION = 240


def always(occasion: Occasion) -> Part:
    return _tier_0(occasion, occasion.by_tier[ALWAYS])


def pinned(occasion: Occasion) -> Part:
    """Only the pinned entries, for a subagent: it follows the rules, but never meets the user."""
    return _tier_0(occasion, pinned_of(occasion))


def pinned_of(occasion: Occasion) -> list[Entry]:
    return [each for each in occasion.by_tier[ALWAYS] if each.tier == ALWAYS]


def _tier_0(occasion: Occasion, entries: list[Entry]) -> Part:
    items = in_full(occasion, entries)
    return Part(ALWAYS, "Always keep in mind", 5, partial(whole_items, items, separator="\n\n"))


def in_full(occasion: Occasion, entries: list[Entry], prefix: str = "") -> list[Item]:
    """Pinned entries go first, and short before long, so that as many as possible are whole."""
    entries = sorted(entries, key=lambda each: (each.tier is None, -occasion.last_used(each)))
    prepared = [(entry, _in_full(occasion, entry, prefix)) for entry in entries[:MAX_ITEMS]]
    prepared.sort(key=lambda pair: (pair[0].tier is None, len(pair[1].text)))
    named = [Item(prefix + entry.path) for entry in entries[MAX_ITEMS:]]
    return [item for _, item in prepared] + named


def active(occasion: Occasion) -> Part:
    def rank(entry: Entry) -> tuple[bool, bool, float]:
        return entry.tier is None, entry.status != "HIGH PRIORITY", -occasion.last_used(entry)

    items = described(occasion, sorted(occasion.by_tier[AT_START], key=rank))
    return Part(AT_START, "Active work", 3, partial(whole_items, items))


def described(occasion: Occasion, entries: Sequence[Entry], prefix: str = "") -> list[Item]:
    lines = [
        Item(prefix + entry.path, f"- {prefix}{_label(entry)}: {_gist(occasion, entry)}")
        for entry in entries[:MAX_ITEMS]
    ]
    return lines + [Item(prefix + entry.path) for entry in entries[MAX_ITEMS:]]


def _in_full(occasion: Occasion, entry: Entry, prefix: str) -> Item:
    path, label = prefix + entry.path, prefix + _label(entry)
    body = occasion.store.catalog.body(entry.path).strip()
    if problem := refusal_of(entry) or ("" if body else entry.problem):
        return Item(path, gist=f"{label} could not be read. {problem}")
    # Without a header, the description was taken from the body.
    repeats = body and (not entry.type or entry.description in body)
    description = "" if repeats else dated_passage(occasion.store, entry, entry.description)
    top = f"{label}: {description}".rstrip()
    gist = f"{label}: {_gist(occasion, entry)} [read the file for the rest]"
    return Item(path, f"{top}\n{dated_passage(occasion.store, entry, body)}".rstrip(), gist)


def _label(entry: Entry) -> str:
    facts = (entry.status, long_age(entry.modified), IN_CONFLICT if entry.conflicted else "")
    return f"{entry.path} ({', '.join(filter(None, facts))})"


def _gist(occasion: Occasion, entry: Entry) -> str:
    gist = shortened(entry.description or entry.name, _LONGEST_DESCRIPTION)
    return refusal_of(entry) or dated_passage(occasion.store, entry, gist)
