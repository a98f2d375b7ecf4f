"""When the next sweep is due."""

import time

from memtend.base.clock import DAY, WEEK
from memtend.store.store import Store

# A snoozed finding misses next week's sweep, and is back for the one after even if that is early.
SNOOZE = 2 * WEEK - DAY


def last_sweep(store: Store) -> float | None:
    return store.history.sweeps.last_finished


def is_due(store: Store) -> bool:
    """A week after the last one, or after the store was first seen."""
    since = last_sweep(store) or store.history.fact("first seen")
    return bool(since) and time.time() - since >= WEEK
