"""The top bar: which store this is, and how it is doing."""

from collections.abc import Iterator

from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from memtend.base.text import counted, one_line, printable
from memtend.sessions.catching.candidates import Candidates
from memtend.store.store import Store
from memtend.sweep.schedule import is_due
from memtend_tui.widgets.meter import CELLS, index_meter, meter

_GAP = "   "
_ROOM_FOR_NAME = 22


class TopBar(Widget):
    ALLOW_SELECT = False

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.auto_links = False
        self._store = store
        self._store_name = one_line(printable(_name_of(store)))
        self._items: list[Content] = []
        self.to_review = 0

    def reload(self, unseen: int) -> None:
        self._items = list(self._read_items(unseen))
        self.refresh()

    def show_progress(self, done: int, total: int) -> None:
        label = f" reading {done:,} of {total:,}"
        self._items = [meter(done / max(total, 1), CELLS, "$accent") + label]
        self.refresh()

    def render(self) -> Content:
        items = list(self._items)
        while len(items) > 1 and _width(items) > self.size.width - _ROOM_FOR_NAME:
            del items[0]
        room = max(self.size.width - _width(items), 0)
        name = Content.assemble(
            ("memtend", "bold $primary"), "  ", (self._store_name, "$foreground")
        )
        return name.truncate(room, ellipsis=True, pad=True) + Content("").join(
            Content(_GAP) + item for item in items
        )

    def _read_items(self, unseen: int) -> Iterator[Content]:
        """The least important first: that is the order in which they give way."""
        catalog = self._store.catalog
        yield Content(counted(catalog.count(), "entry", "entries"))
        if is_due(self._store):
            yield _clickable(Content.styled("sweep due", "$warning"), "screen.sweep")
        if self.to_review:
            review = Content.styled(f"{self.to_review} to review", "$foreground")
            yield _clickable(review, "screen.sweep")
        if waiting := Candidates(self._store.history.database).select("state = 'open'"):
            inbox = Content.styled(f"{len(waiting):,} in inbox", "$foreground")
            yield _clickable(inbox, "screen.inbox")
        index = catalog.index_state(with_cut=False)
        if index.path:
            yield _clickable(index_meter(index.fraction), "screen.show_index_file")
        elif not self._store.root.is_dir():
            yield Content.styled("the folder is gone", "bold $error")
        if cut := catalog.count_cut():
            yield Content.styled(f"{cut:,} not loaded", "$error")
        if unseen:
            yield _clickable(Content.styled(f"● {unseen:,} new", "$accent"), "screen.focus_live")


def _name_of(store: Store) -> str:
    # Not `store.project`, which would settle on the working directory just for a title.
    known = store.registry.find(store.root)
    names = (
        (known.project.name, store.root.name) if known and known.project else store.root.parts[-2:]
    )
    return " › ".join(name for name in dict.fromkeys(names) if name != "memory")


def _clickable(item: Content, action: str) -> Content:
    return item.stylize(Style.from_meta({"@click": action}))


def _width(items: list[Content]) -> int:
    return sum(item.cell_length + len(_GAP) for item in items)
