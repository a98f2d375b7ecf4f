"""How a store has grown, how full its index has been, and which entries earn their place."""

import time
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from memtend.base.clock import WEEK
from memtend.folder.entry import TYPES, Entry
from memtend.folder.index import measure
from memtend.store.store import Store

OTHER_TYPES = "other"


class Use(NamedTuple):
    path: str
    times: int
    last_used: float


class Stats(NamedTuple):
    """Each series has one value for each of `moments`, the last of which is now.

    `growth` counts today's entries by when they were created. `budget` is the share of its limits
    that the index took, and None where history has no index. An entry is either among the
    `most_used` or the `least_used`, and both are empty until use has been recorded.
    """

    moments: list[float]
    growth: dict[str, list[int]]
    budget: list[float | None]
    most_used: list[Use]
    least_used: list[Use]


def gather_stats(store: Store, points: int, ranks: int) -> Stats:
    """Series of `points` values since the oldest entry, and `ranks` entries at each end of use."""
    entries = store.catalog.entries()
    now = time.time()
    start = min([now - WEEK, *(entry.created for entry in entries)])
    moments = [now - (now - start) * step / points for step in reversed(range(points))]
    uses = _uses(store, entries)
    most = [use for use in uses[: min(ranks, (len(uses) + 1) // 2)] if use.times]
    least = uses[len(most) :][::-1][:ranks]
    return Stats(moments, _growth(entries, moments), _budget(store, moments), most, least)


def _growth(entries: Sequence[Entry], moments: Sequence[float]) -> dict[str, list[int]]:
    births: dict[str, list[float]] = {type: [] for type in (*TYPES, OTHER_TYPES)}
    for entry in sorted(entries, key=lambda entry: entry.created):
        # A clock that was wrong must not keep an entry out of today's count.
        births.get(entry.type, births[OTHER_TYPES]).append(min(entry.created, moments[-1]))
    return {
        type: [bisect_right(times, moment) for moment in moments]
        for type, times in births.items()
        if times
    }


def _budget(store: Store, moments: Sequence[float]) -> list[float | None]:
    path = store.catalog.index_state().path
    log = store.history.of_entry(path) if path else []
    changes = [change for change in reversed(log) if change.action != "draft"]
    times = [change.time for change in changes]
    counts = (bisect_right(times, moment) for moment in moments)
    blobs = [changes[count - 1].after if count else None for count in counts]
    fractions = {blob: measure(store.history.text(blob)).fraction for blob in set(blobs) if blob}
    return [fractions[blob] if blob else None for blob in blobs]


def _uses(store: Store, entries: Sequence[Entry]) -> list[Use]:
    """Most used first. Of those never used, the oldest comes last."""
    if not (tallies := store.history.usage.tallies()):
        return []
    uses = [
        Use(entry.path, tally.recalls + tally.reads, tally.last_used)
        if (tally := tallies.get(entry.path))
        else Use(entry.path, 0, 0)
        for entry in sorted(entries, key=lambda entry: -entry.created)
    ]
    return sorted(uses, key=lambda use: (-use.times, -use.last_used))
