"""Which entries the Index lists, in what order, and where it draws a line between them."""

import time
from collections.abc import Callable, Container, Sequence
from typing import Any, Literal, NamedTuple

from memtend.base.clock import DAY, MONTH, WEEK
from memtend.folder.entry import STATUSES, TYPES, Entry, Placement
from memtend.search.hits import Filter

Place = Literal["entries", "archive", "index files"]


class Divider(NamedTuple):
    label: str
    warns: bool = False


Row = Entry | Divider


class Criterion(NamedTuple):
    """One line of the filter menu. A view holds at most one of each `group`."""

    key: str
    group: str
    label: str
    matches: Callable[[Entry], bool]


class Order(NamedTuple):
    key: str
    label: str
    rank: Callable[[Entry], Any] | None = None


ORDERS = (
    Order("i", "index order"),
    Order("n", "newest first", lambda entry: -entry.modified),
    Order("o", "oldest first", lambda entry: entry.modified),
    Order("a", "by name", lambda entry: entry.name.casefold()),
    Order("t", "by type", lambda entry: (not entry.type, entry.type)),
)

_DIVIDERS: dict[Placement, Divider] = {
    "cut": Divider("the agent stops here", warns=True),
    "secondary": Divider("in another index"),
    "unindexed": Divider("not in the index"),
}


class View(NamedTuple):
    place: Place = "entries"
    order: Order = ORDERS[0]
    criteria: tuple[Criterion, ...] = ()

    @property
    def caption(self) -> list[str]:
        """Its filters, and its order unless that is the usual one."""
        words = [criterion.label for criterion in self.criteria]
        return [*words, self.order.label] if self.order.rank else words

    def toggled(self, criterion: Criterion) -> "View":
        others = tuple(each for each in self.criteria if each.group != criterion.group)
        was_on = any(each.key == criterion.key for each in self.criteria)
        return self._replace(criteria=others if was_on else (*others, criterion))

    def narrow(self, entries: Sequence[Entry]) -> Sequence[Entry]:
        for criterion in self.criteria:
            entries = [entry for entry in entries if criterion.matches(entry)]
        return entries

    def arrange(self, entries: Sequence[Entry], has_index: bool) -> Sequence[Row]:
        """`entries` come in index order."""
        entries = self.narrow(entries)
        if self.order.rank:
            return sorted(entries, key=self.order.rank)
        if self.place != "entries" or not has_index:
            return entries
        rows: list[Row] = []
        placement = "loaded"
        for entry in entries:
            if entry.placement != placement:
                placement = entry.placement
                rows.append(_DIVIDERS[entry.placement])
            rows.append(entry)
        return rows


def criteria_for(entries: Sequence[Entry], unseen: Container[str]) -> list[Criterion]:
    """The filters that would find something among `entries`."""
    now = time.time()
    own_types = sorted({entry.type for entry in entries} - {*TYPES, ""})
    offered = [
        *(Criterion(type[0], "type", type, Filter(type=type).matches) for type in TYPES),
        *(Criterion(f"type {t}", "type", t, Filter(type=t).matches) for t in own_types),
        Criterion("-", "type", "no type", lambda entry: not entry.type),
        *(
            Criterion(status[0].lower(), "status", status, Filter(status=status).matches)
            for status in STATUSES
        ),
        Criterion("d", "age", "last day", Filter(newer_than=now - DAY).matches),
        Criterion("w", "age", "last week", Filter(newer_than=now - WEEK).matches),
        Criterion("m", "age", "over a month old", Filter(older_than=now - MONTH).matches),
        Criterion("3", "age", "over 3 months old", Filter(older_than=now - 3 * MONTH).matches),
        Criterion("n", "state", "new changes", lambda entry: entry.path in unseen),
        Criterion("l", "state", "not loaded", lambda entry: entry.placement == "cut"),
        Criterion("i", "state", "not in the index", lambda entry: not entry.indexed),
        Criterion("!", "state", "with a problem", lambda entry: bool(entry.problem)),
    ]
    return [criterion for criterion in offered if any(map(criterion.matches, entries))]
