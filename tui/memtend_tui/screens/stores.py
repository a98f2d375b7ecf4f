"""Every store on this machine, to look at and to open."""

import asyncio
import os
from collections.abc import Sequence

from textual.content import Content

from memtend.base.characters import counted, decode
from memtend.base.paths import abbreviate
from memtend.folder.layout import main_index
from memtend.machine.stores import Summary
from memtend.store.store import Store
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import DEBOUNCE_SECONDS, job, run
from memtend_tui.messages import StoreRequested
from memtend_tui.screens.store_picker import StoreNames, known_stores, marks_of
from memtend_tui.screens.tabs import Tab
from memtend_tui.untrusted import plain
from memtend_tui.widgets.lists import Item
from memtend_tui.widgets.reader import Reader

_PREVIEW_BYTES = 50_000


class StoresScreen(Tab[Summary]):
    BINDINGS = bindings_for("stores")
    OPENS = "open_store"
    TAB = "stores"
    SOUGHT = "a few letters of its name"

    def __init__(self, store: Store) -> None:
        super().__init__(store, Reader())
        self._names = StoreNames([])

    @job("Looking for stores", holds_keys=True)
    async def on_mount(self) -> None:
        self.listing.border_title = "Stores"
        stores = await run(known_stores, self.app)
        self._names = StoreNames(stores)
        self.listing.border_subtitle = counted(len(stores), "store")
        # Who comes here is most likely leaving.
        starts_here = bool(stores) and stores[0].place.root == self.store.root
        self.show(list(map(self._item, stores)), Content("No store was found."), int(starts_here))

    def narrowed(self, items: Sequence[Item[Summary]], query: str) -> list[Item[Summary]]:
        return list(map(self._item, self._names.find(query)))

    @job(replaces=True)
    async def preview(self, value: Summary) -> None:
        self.detail.border_title = Content(plain(value.place.label))
        await asyncio.sleep(DEBOUNCE_SECONDS)
        self.detail.show(await run(_about, value))

    def action_open_store(self) -> None:
        if summary := self.items.current:
            self.app.post_message(StoreRequested(summary.place))
            self.dismiss()

    def _item(self, summary: Summary) -> Item[Summary]:
        tags = ["open now"] * (summary.place.root == self.store.root) + list(marks_of(summary))
        figures = [counted(summary.entries, "entry", "entries")]
        figures += [f"index {summary.index_fraction:.0%}"] * bool(summary.index_fraction)
        figures += [f"{summary.findings or 0:,} to review"] * bool(summary.findings)
        label, time = summary.place.label, summary.last_activity
        return Item(summary, label, " · ".join(tags), " · ".join(figures), time)


def _about(summary: Summary) -> str:
    """Where it is, and its index."""
    root, text = summary.place.root, summary.problem
    try:
        files = (each.name for each in os.scandir(root) if each.is_file(follow_symlinks=False))
        if not text and (index := main_index(list(files))):
            with (root / index).open("rb") as file:
                text = decode(file.read(_PREVIEW_BYTES))
    except OSError as error:
        text = str(error)
    return f"{abbreviate(root)}\n\n{text}"
