"""What the Index knows, apart from how it is drawn: its entries, its view and its marks."""

from collections.abc import Sequence

from memtend.folder.entry import Entry
from memtend.folder.layout import main_index
from memtend.search.catalog import Catalog
from memtend_tui.panes.index_jump import Jumper
from memtend_tui.panes.index_view import Place, Row, View

_SCREENFUL = 100


class Listing:
    def __init__(self, catalog: Catalog) -> None:
        self.view = View()
        self.entries: Sequence[Entry] = []
        self.marked: set[str] = set()
        self.unseen: set[str] = set()
        self.flags: dict[str, str] = {}
        self.longest_type = 0
        self._catalog = catalog
        self._documents: Sequence[Entry] = []
        self._main_index: str | None = None
        self.jumper = Jumper()

    def read(self, *, only_start: bool = False) -> None:
        self._documents = self._catalog.documents()
        self._main_index = main = main_index(entry.path for entry in self._documents)
        if self.view.place == "index files":
            self.entries = sorted(self._documents, key=lambda entry: entry.path != main)
        elif only_start:
            self.entries = self._catalog.first_entries(_SCREENFUL)
        else:
            self.entries = self._catalog.entries(archived=self.view.place == "archive")
        documents = self._documents if self.view.place == "entries" else []
        self.jumper.offer([*self.entries, *documents])
        self.longest_type = max(map(len, {entry.type for entry in self.entries}), default=0)
        self._drop_hidden_marks()

    def change_view(self, view: View) -> None:
        elsewhere = view.place != self.view.place
        self.view = view
        if elsewhere:
            self.read()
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
