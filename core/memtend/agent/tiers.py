"""When an entry reaches the agent: always, at session start, on relevance or on demand."""

import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from memtend.base.clock import DAY
from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry
from memtend.history.records import Operation

if TYPE_CHECKING:
    from memtend.store.draft import Draft
    from memtend.store.store import Store

TIERS = ALWAYS, AT_START, ON_RELEVANCE, ON_DEMAND = 0, 1, 2, 3
TIER_LABELS = {
    ALWAYS: "always loaded",
    AT_START: "at session start",
    ON_RELEVANCE: "when relevant",
    ON_DEMAND: "only on demand",
}
_ACTIVE_FOR = 14 * DAY


def tier_of(entry: Entry, last_used: float = 0.0) -> int:
    """`last_used` is when it was last recalled or read. Changing it also counts as use."""
    if entry.archived or entry.superseded:
        return ON_DEMAND
    if entry.tier is not None:
        return entry.tier
    if entry.type == "user":
        return ALWAYS
    if entry.status == "HIGH PRIORITY":
        return AT_START
    is_open = entry.is_project and entry.status not in ("COMPLETE", "ON HOLD")
    is_recent = time.time() - max(entry.modified, last_used) < _ACTIVE_FOR
    return AT_START if is_open and is_recent else ON_RELEVANCE


def set_tier(store: "Store", references: str | Iterable[str], tier: int | None) -> Operation:
    """Write the tier into the entries' headers, or with None leave it to the defaults again."""
    from memtend.folder.header_edit import set_field

    if tier is not None and tier not in TIERS:
        raise MemtendError(f"There is no tier {tier}. Give 0, 1, 2 or 3.")
    several = [references] if isinstance(references, str) else list(references)

    def plan(draft: "Draft") -> None:
        entries = dict.fromkeys(draft.live_entry(each, "set the tier of") for each in several)
        for entry in entries:
            if entry.kind != "entry":
                raise MemtendError(f"{entry.path} is the {entry.kind}, which has no tier.")
            draft.amend(entry.path, set_field(draft.text(entry.path), "tier", tier))
        where = "to the default tier" if tier is None else f"to tier {tier}"
        draft.describe("move", [entry.path for entry in entries], where)

    return store.perform("tier", plan)


def toggle_pin(store: "Store", paths: list[str]) -> Operation:
    """Have the entries always loaded, or leave that to the defaults again if they all are."""
    entries = filter(None, map(store.catalog.entry, paths))
    pinned = all(entry.tier == ALWAYS for entry in entries)
    return set_tier(store, paths, None if pinned else ALWAYS)
