"""The rules that other projects keep, read from their caches."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry
from memtend.machine.roles import is_role_store
from memtend.search.catalog import Catalog
from memtend.search.recall import is_current
from memtend.store.registry import Registration
from memtend.store.store import Store

_MOST_STORES = 50
_MOST_RULES_EACH = 200
# Files to take in before one sweep. What is left waits for the next.
_BACKLOG = 2_000


class KeptRule(NamedTuple):
    project: Path
    entry: Entry
    body: str


def is_rule(entry: Entry) -> bool:
    return entry.type in ("user", "feedback") and is_current(entry)


def catch_up_elsewhere() -> None:
    """Take in the projects that were active last, so that a first sweep knows their rules."""
    from memtend.machine.places import Place, read_each
    from memtend.machine.stores import summaries

    left = _BACKLOG

    def take_in(_: Place, store: Store) -> None:
        nonlocal left
        known = len(store.catalog.entries())
        store.catch_up_within(left)
        left -= len(store.catalog.entries()) - known

    projects = [
        each
        for each in summaries()
        if each.entries and each.place.project and not (each.place.role or each.stranded)
    ]
    projects.sort(key=lambda each: -each.last_activity)
    list(read_each((each.place for each in projects[:_MOST_STORES]), take_in))


def rules_elsewhere(store: Store, but: Path) -> Iterator[KeptRule]:
    """The rules of the other stores used last, as memtend last saw them, except that at `but`."""
    caches = {
        known: store.registry.home_of(known) / "cache.db"
        for known in store.registry.all()
        if known.project not in (None, store.project) and known.root not in (store.root, but)
    }
    live = [
        known
        for known, cache in caches.items()
        if cache.exists() and known.root.is_dir() and not is_role_store(known.root)
    ]
    live.sort(key=lambda known: os.path.getmtime(caches[known]), reverse=True)
    for known in live[:_MOST_STORES]:
        with suppress(MemtendError), closing(Catalog(caches[known])) as catalog:
            yield from _rules_of(known, catalog)


def _rules_of(known: Registration, catalog: Catalog) -> Iterator[KeptRule]:
    # A project that is gone has most likely been renamed, and would be counted twice.
    if known.project and known.project.is_dir():
        for entry in islice(filter(is_rule, catalog.entries()), _MOST_RULES_EACH):
            file = known.root / entry.path
            if os.path.exists(file) and not ("/" in entry.path and is_role_store(file.parent)):
                yield KeptRule(known.project, entry, catalog.body(entry.path))
