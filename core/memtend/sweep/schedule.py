"""When the next sweep is due, and which stores come first."""

import time
from typing import TYPE_CHECKING

from memtend.base.clock import DAY, WEEK
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.machine.places import Place
    from memtend.machine.stores import Summary

# A snoozed finding misses next week's sweep, and is back for the one after even if that is early.
SNOOZE = 2 * WEEK - DAY


def last_sweep(store: Store) -> float | None:
    return store.history.sweeps.last_finished


def is_due(store: Store) -> bool:
    """A week after the last one, or after the store was first seen."""
    since = last_sweep(store) or store.history.fact("first seen")
    return bool(since) and time.time() - since >= WEEK


def sweeping_order(stores: "list[Summary]") -> "list[Place]":
    """Those with findings, those never checked, then the rest."""
    ranked = sorted(stores, key=lambda each: (each.findings == 0, -(each.findings or 0)))
    return [each.place for each in ranked if each.place.is_tended]
