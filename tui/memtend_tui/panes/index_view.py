"""Which entries the Index lists, in what order, and which are marked."""

import time
from collections.abc import Callable, Container, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from memtend.base.clock import DAY, MONTH, WEEK
from memtend.folder.entry import STATUSES, TYPES, Entry, Placement
from memtend.folder.layout import main_index
from memtend.search.hits import Filter
from memtend_tui.snapshot import Contents

if TYPE_CHECKING:
    from memtend.search.jump import JumpIndex


Place = Literal["entries", "archive", "index files"]


class Jumper:
    """Keeps its index through most changes: building one takes many frames in a big folder."""

    def __init__(self) -> None:
        self._offered: Sequence[Entry] | None = None
        self._by_path: dict[str, Entry] = {}
        self._indexed: set[tuple[str, str, str]] = set()
        self._index: JumpIndex | None = None

    def offer(self, entries: Sequence[Entry]) -> None:
        self._offered = entries

    def prepare(self) -> None:
        from memtend.search.jump import JumpIndex

        if self._offered is None:
            return
        entries, self._offered = self._offered, None
        self._by_path = {entry.path: entry for entry in entries}
        wording = {(entry.path, entry.name, entry.description) for entry in entries}
        if not wording <= self._indexed:
            self._index, self._indexed = JumpIndex(entries), wording

    def find(self, query: str) -> list[Entry]:
        self.prepare()
        matches = self._index.find(query) if self._index else []
        found = (self._by_path.get(entry.path) for entry in matches)
        return [entry for entry in found if entry]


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


class Listing:
    def __init__(self) -> None:
        self.view = View()
        self.entries: Sequence[Entry] = []
        self.marked: set[str] = set()
        self.unseen: set[str] = set()
        self.flags: dict[str, str] = {}
        self.longest_type = 0
        self._contents = Contents()
        self._main_index: str | None = None
        self.jumper = Jumper()

    def fill(self, contents: Contents) -> None:
        self._contents, place = contents, self.view.place
        self._main_index = main = main_index(entry.path for entry in contents.documents)
        if place == "index files":
            self.entries = sorted(contents.documents, key=lambda entry: entry.path != main)
        else:
            self.entries = contents.archived if place == "archive" else contents.entries
        documents = contents.documents if place == "entries" else []
        self.jumper.offer([*self.entries, *documents])
        self.longest_type = max(map(len, {entry.type for entry in self.entries}), default=0)
        self._drop_hidden_marks()

    def change_view(self, view: View) -> None:
        elsewhere = view.place != self.view.place
        self.view = view
        if elsewhere:
            self.fill(self._contents)
        self._drop_hidden_marks()

    def view_with(self, entry: Entry) -> View:
        """The view closest to the present one that lists `entry`."""
        place: Place = "archive" if entry.archived else "entries"
        if entry.kind != "entry":
            place = "index files"
        if place == self.view.place and self.view.narrow([entry]):
            return self.view
        return View(place, self.view.order)

    def rows(self, query: str) -> Sequence[Row]:
        """A jump looks past the filter."""
        if query:
            return self.jumper.find(query)
        return self.view.arrange(self.entries, has_index=self._main_index is not None)

    def mark_all(self) -> None:
        listed = self._listed()
        self.marked = set() if listed == self.marked else listed

    def caption(self) -> list[str]:
        marks = [f"{len(self.marked):,} marked"] if self.marked else []
        share = [f"{len(self._listed()):,} of {len(self.entries):,}"] if self.view.criteria else []
        return [*marks, *self.view.caption, *share]

    def _listed(self) -> set[str]:
        return {entry.path for entry in self.view.narrow(self.entries)}

    def _drop_hidden_marks(self) -> None:
        """Or an entry could be pruned out of sight."""
        if self.marked:
            self.marked &= self._listed()
