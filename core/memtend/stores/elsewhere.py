"""The rules that other projects keep, read from their caches without opening their stores."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry
from memtend.search.catalog import Catalog
from memtend.search.recall import is_current
from memtend.store.registry import Registration
from memtend.store.store import Store

_MOST_STORES = 50
_MOST_RULES_EACH = 200


class KeptRule(NamedTuple):
    project: Path
    entry: Entry
    body: str


def is_rule(entry: Entry) -> bool:
    return entry.type in ("user", "feedback") and is_current(entry)


def rules_elsewhere(store: Store, but: Path) -> Iterator[KeptRule]:
    """From the stores used last, but for the one at `but`, as memtend last saw them."""
    caches = {
        known: store.registry.home_of(known) / "cache.db"
        for known in store.registry.all()
        if known.project not in (None, store.project) and known.root not in (store.root, but)
    }
    live = [known for known, cache in caches.items() if cache.exists() and known.root.is_dir()]
    live.sort(key=lambda known: os.path.getmtime(caches[known]), reverse=True)
    for known in live[:_MOST_STORES]:
        with suppress(MemtendError), closing(Catalog(caches[known])) as catalog:
            yield from _rules_of(known, catalog)


def _rules_of(known: Registration, catalog: Catalog) -> Iterator[KeptRule]:
    # A project that is gone has most likely been renamed, and would be counted twice.
    if known.project and known.project.is_dir():
        for entry in islice(filter(is_rule, catalog.entries()), _MOST_RULES_EACH):
            if os.path.exists(known.root / entry.path):
                yield KeptRule(known.project, entry, catalog.body(entry.path))
