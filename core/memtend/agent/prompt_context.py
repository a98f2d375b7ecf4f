"""What one prompt is given: the passages that bear on it, or nothing."""

from collections.abc import Collection
from typing import NamedTuple

from memtend.base.clock import long_age
from memtend.base.config import setting
from memtend.base.text import one_line, printable, utf16_length
from memtend.search.hits import Hit
from memtend.search.passages import shortened
from memtend.store.store import Store

DEFAULT_BUDGET = 1_800
_SHORTEST_PASSAGE = 60


class Context(NamedTuple):
    """`reasons` maps each entry in the text to why it is there."""

    text: str = ""
    reasons: dict[str, str] = {}


def context_for(store: Store, prompt: str, *, cap: int, skip: Collection[str] = ()) -> Context:
    """Reads the catalog as it is: catch up first."""
    budget = min(setting("budget.prompt", DEFAULT_BUDGET), cap)
    if budget <= 0:
        return Context()
    hits = store.recall(prompt, skip=skip, catch_up=False)
    heading = printable(
        f"Possibly relevant notes from memory in {store.root} (may be out of date):"
    )
    while hits:
        share = (budget - utf16_length(heading)) // len(hits)
        notes = [_note(store, hit, share) for hit in hits]
        if all(notes):
            return Context(heading + "".join(notes), {hit.path: hit.why for hit in hits})
        hits.pop()
    return Context()


def _note(store: Store, hit: Hit, room: int) -> str:
    """Empty if too little of it would fit to be of use."""
    entry = store.catalog.entry(hit.path)
    facts = ", ".join(filter(None, [hit.type, entry and long_age(entry.modified)]))
    label = printable(f"\n- {hit.path} ({facts}): ")
    passage = one_line(hit.snippet)
    description = "" if hit.description in passage else shortened(hit.description, room // 3)
    text = printable(" | ".join(filter(None, [one_line(description), passage])))
    room -= utf16_length(label)
    if room < min(_SHORTEST_PASSAGE, utf16_length(text)):
        return ""
    while utf16_length(text) > room:
        text = shortened(text, len(text) * room // utf16_length(text) - 1)
    return label + text
