"""Which entries the Index lists, in what order and sections, and which are marked or folded."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from memtend.folder.entry import Entry, Placement
from memtend.folder.layout import main_index
from memtend.search.catalog import edits_between
from memtend.search.finder import Wanted
from memtend_tui.searches import Elsewhere, Session
from memtend_tui.snapshot import Contents, InstructionLoads

Place = Literal["entries", "archive", "index files"]


class Divider(NamedTuple):
    label: str
    warns: bool = False


class Section(NamedTuple):
    """The entries under a heading of the index, or in a subfolder. The cut-off may split it."""

    placement: Placement | Literal["instructions"]
    name: str
    entries: Sequence[Entry]

    @property
    def key(self) -> tuple[str, str]:
        return self.placement, self.name


INSTRUCTIONS = Section("instructions", "Instructions", ())


class Quote(NamedTuple):
    """Why the finder lists the row above."""

    text: str


Row = Entry | Divider | Section | Quote | Elsewhere | Session


class Order(NamedTuple):
    key: str
    label: str
    rank: Callable[[Entry], Any] | None = None


ORDERS = (
    Order("i", "index order"),
    Order("n", "newest first", lambda entry: -entry.modified),
    Order("o", "oldest first", lambda entry: entry.modified),
    Order("a", "by name", lambda entry: entry.title.casefold()),
    Order("t", "by type", lambda entry: (not entry.type, entry.type)),
)

_DIVIDERS: dict[str, Divider] = {
    "cut": Divider("the agent stops here", warns=True),
    "secondary": Divider("in another index"),
    "unindexed": Divider("not in the index"),
}


class View(NamedTuple):
    place: Place = "entries"
    order: Order = ORDERS[0]
    filter: Wanted = Wanted()

    @property
    def is_flat(self) -> bool:
        return bool(self.place != "entries" or self.order.rank or self.filter.filters)

    @property
    def caption(self) -> list[str]:
        """Its filters, and its order unless that is the usual one."""
        return [*self.filter.filters, *[self.order.label] * bool(self.order.rank)]

    def filtered(self, wanted: Wanted) -> "View":
        """With the finder's filters, of which the archive is a place."""
        filters = tuple(each for each in wanted.filters if each != "is:archived")
        filter = wanted._replace(words="", filters=filters)
        return View("archive" if wanted.archived else "entries", self.order, filter)


def sections_of(entries: Iterable[Entry]) -> list[Section]:
    """`entries` come in index order. In each placement, those under no heading come first."""
    placed: dict[Placement, dict[str, list[Entry]]] = {}
    for entry in entries:
        name = entry.section
        # A subfolder's own index is rarely more than a list, and its headings repeat in the next.
        if (not name or entry.placement == "secondary") and "/" in entry.path:
            name = entry.path.rpartition("/")[0] + "/"
        if entry.placement not in placed:
            placed[entry.placement] = {"": []}
        placed[entry.placement].setdefault(name, []).append(entry)
    return [
        Section(placement, name, members)
        for placement, sections in placed.items()
        for name, members in sections.items()
        if members
    ]


def _key_of(entry: Entry) -> tuple[str, str]:
    return sections_of([entry])[0].key


def identity(row: Row | None) -> object:
    """What stays the same of a row from one filling of the list to the next."""
    if isinstance(row, Entry):
        return row.path
    return row.key if isinstance(row, Section) else row


class Listing:
    def __init__(self) -> None:
        self.view = View()
        self.entries: Sequence[Entry] = []
        self.marked: set[str] = set()
        self.folded = {INSTRUCTIONS.key}
        self.loading = InstructionLoads()
        self.unseen: frozenset[str] = frozenset()
        self.flags: dict[str, str] = {}
        self.types: set[str] = set()
        self._contents = Contents()
        self._sections: list[Section] = []
        self._has_index = False

    def fill(self, contents: Contents) -> None:
        if contents is not self._contents:
            self._sections = self._sections_after(contents.entries)
            self.types = set(map(attrgetter("type"), contents.by_path.values())) - {""}
        self._contents, place = contents, self.view.place
        main = main_index(entry.path for entry in contents.documents)
        self._has_index = contents.is_listed
        if place == "index files":
            self.entries = sorted(contents.documents, key=lambda entry: entry.path != main)
        else:
            self.entries = contents.archived if place == "archive" else contents.entries
        self._drop_hidden_marks()

    def change_view(self, view: View) -> None:
        self.view = view
        self.fill(self._contents)

    def view_with(self, entry: Entry) -> View:
        """The view closest to the present one that lists `entry`."""
        if entry.kind == "instructions":
            return View()
        place: Place = "archive" if entry.archived else "entries"
        if entry.kind != "entry":
            place = "index files"
        if place == self.view.place and self.view.filter.narrow([entry], self.unseen):
            return self.view
        return View(place, self.view.order)

    @property
    def instructions(self) -> Section:
        return INSTRUCTIONS._replace(entries=self._contents.instructions)

    def rows_above(self) -> Sequence[Row]:
        """Those of the instruction files, which come before the entries'."""
        if self.view.is_flat or not (group := self.instructions).entries:
            return []
        rows: list[Row] = [group] if group.key in self.folded else [group, *group.entries]
        # Entries under no heading of their own would seem to be in this group.
        return (
            [*rows, Divider("entries")] if isinstance(next(self._outline(), None), Entry) else rows
        )

    def rows(self) -> Sequence[Row]:
        if not self.view.is_flat:
            return [*self.rows_above(), *self._outline()]
        entries, rank = self._listed(), self.view.order.rank
        return sorted(entries, key=rank) if rank else entries

    def section_of(self, entry: Entry) -> Section | None:
        """The heading that it is listed under, if any."""
        if self.view.is_flat or entry.archived:
            return None
        if entry.kind == "instructions":
            return self.instructions
        [own] = sections_of([entry])
        return next((each for each in self._sections if own.name and each.key == own.key), None)

    def fold(self, section: Section, folded: bool) -> None:
        (self.folded.add if folded else self.folded.discard)(section.key)
        self._drop_hidden_marks()

    def fold_all(self) -> None:
        """Or unfold all the entries, if nothing is open."""
        keys = {section.key for section in self._sections if section.name}
        is_open = INSTRUCTIONS.key not in self.folded or not keys <= self.folded
        self.folded = {INSTRUCTIONS.key, *(keys if is_open else ())}
        self._drop_hidden_marks()

    def mark_all(self) -> None:
        listed = {entry.path for entry in self._listed()}
        self.marked = set() if listed == self.marked else listed

    def caption(self) -> list[str]:
        words = [f"{len(self.marked):,} marked"] if self.marked else []
        words += self.view.caption
        if self.view.filter.filters:
            words.append(f"{len(self._listed()):,} of {len(self.entries):,}")
        return words

    def _sections_after(self, entries: Sequence[Entry]) -> list[Section]:
        """Most writes leave every entry where it was."""
        edits = edits_between(self._contents.entries, entries)
        if edits is None or any(_key_of(old) != _key_of(new) for old, new in edits):
            return sections_of(entries)
        sections = {section.key: section for section in self._sections}
        for old, new in edits:
            section = sections[_key_of(old)]
            members = [*section.entries]
            members[members.index(old)] = new
            sections[section.key] = section._replace(entries=members)
        return [*sections.values()]

    def _outline(self) -> Iterator[Row]:
        placement = "loaded"
        for section in self._sections:
            if section.placement != placement and self._has_index:
                placement = section.placement
                yield _DIVIDERS[section.placement]
            if section.name:
                yield section
            if section.key not in self.folded:
                yield from section.entries

    def _listed(self) -> Sequence[Entry]:
        if self.view.is_flat:
            return self.view.filter.narrow(self.entries, self.unseen)
        return [row for row in self._outline() if isinstance(row, Entry)]

    def _drop_hidden_marks(self) -> None:
        """Or an entry could be pruned out of sight."""
        if self.marked:
            self.marked &= {entry.path for entry in self._listed()}
