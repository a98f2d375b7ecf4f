"""The top bar: which store this is, and how it is doing."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from memtend.base.characters import counted
from memtend.folder.layout import GLOBAL_MARK
from memtend.inbox.proposals import Candidates
from memtend.store.registry import is_read_only
from memtend.store.store import Store
from memtend.sweep.schedule import is_due
from memtend_tui.showing import plain
from memtend_tui.widgets.meter import CELLS, index_meter, meter

_GAP = "   "
_MOST_FOR_NAME = 32


class Item(NamedTuple):
    """When room is short, the item of the least `worth` gives way."""

    worth: int
    text: Content


class TopBar(Widget):
    ALLOW_SELECT = False

    def __init__(self, store: Store, label: str = "") -> None:
        super().__init__()
        self.auto_links = False
        self._store = store
        self._store_name = plain(label or _name_of(store))
        self._mark = Content.styled("  read-only" * is_read_only(store.root), "$warning")
        self._items: list[Item] = []
        self.to_review = 0

    def reload(self, unseen: int) -> None:
        self._items = list(self._read_items(unseen))
        self.refresh()

    def show_progress(self, verb: str, done: int, total: int) -> None:
        label = f" {verb} {done:,} of {total:,}"
        self._items = [Item(0, meter(done / max(total, 1), CELLS, "$accent") + label)]
        self.refresh()

    def render(self) -> Content:
        name = Content.assemble(
            ("memtend", "bold $primary"), "  ", (self._store_name, "$foreground")
        )
        width = self.size.width - self._mark.cell_length
        items = list(self._items)
        while len(items) > 1 and _width(items) > width - min(name.cell_length, _MOST_FOR_NAME):
            items.remove(min(items, key=lambda item: item.worth))
        room = max(width - _width(items), 0)
        left = name.truncate(room, ellipsis=True) + self._mark
        return left.truncate(room + self._mark.cell_length, pad=True) + Content("").join(
            Content(_GAP) + item.text for item in items
        )

    def _read_items(self, unseen: int) -> Iterator[Item]:
        catalog = self._store.catalog
        yield Item(0, Content(counted(catalog.count(), "entry", "entries")))
        if not self._mark and is_due(self._store):
            yield Item(3, _clickable(Content.styled("sweep due", "$warning"), "screen.sweep"))
        if not self._mark and self.to_review:
            review = Content.styled(f"{self.to_review} to review", "$foreground")
            yield Item(4, _clickable(review, "screen.sweep"))
        if waiting := Candidates(self._store.history.database).select("state = 'open'"):
            inbox = Content.styled(f"{len(waiting):,} in inbox", "$foreground")
            yield Item(1, _clickable(inbox, "screen.inbox"))
        index = catalog.index_state(with_cut=False)
        if index.path:
            yield Item(2, _clickable(index_meter(index.fraction), "screen.show_index_file"))
        elif not self._store.root.is_dir():
            yield Item(7, Content.styled("the folder is gone", "bold $error"))
        if cut := catalog.count_cut():
            yield Item(5, Content.styled(f"{cut:,} not loaded", "$error"))
        if unseen:
            new = Content.styled(f"● {unseen:,} new", "$accent")
            yield Item(6, _clickable(new, "screen.focus_live"))


def _name_of(store: Store) -> str:
    if os.path.exists(store.root / GLOBAL_MARK):
        return "global"
    # Not `store.project`, which would settle on the working directory just for a title.
    known = store.registry.find(store.root)
    names = (
        (known.project.name, store.root.name) if known and known.project else store.root.parts[-2:]
    )
    return " › ".join(name for name in dict.fromkeys(names) if name != "memory")


def _clickable(item: Content, action: str) -> Content:
    return item.stylize(Style.from_meta({"@click": action}))


def _width(items: list[Item]) -> int:
    return sum(item.text.cell_length + len(_GAP) for item in items)
