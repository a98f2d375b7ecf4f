"""The column of Handoff and Live, and what keeping or reverting a change there does."""

from functools import partial

from textual import getters, on
from textual.containers import Container

from memtend.folder.entry import Entry
from memtend.folder.layout import is_archived, live_path
from memtend.history.patches import line_now
from memtend.store.store import Store
from memtend_tui.actions import BY_ID, bindings_for, ids_in
from memtend_tui.input import takes_text
from memtend_tui.jobs import job, run, write
from memtend_tui.keymap import key_for, keymap_of, keys_in
from memtend_tui.messages import EditRequested, EntryRequested, StoreRequested
from memtend_tui.panes.live import LivePane
from memtend_tui.screens.selection import EntryKeys
from memtend_tui.snapshot import Event
from memtend_tui.untrusted import refuse


class Activity(Container, EntryKeys):
    """Handoff and Live. What the Index has marked plays no part here."""

    BINDINGS = bindings_for("selection", in_footer=False)

    live = getters.query_one(LivePane)

    @property
    def current(self) -> Entry | None:
        """Says why, if there is none."""
        if not self.live.has_focus:
            self.notify("The handoff is not an entry.", severity="warning")
            return None
        entry = self.live.selected_file()
        if entry and entry.kind != "entry":
            refuse(self, f"{entry.title} is not an entry.")
            return None
        return entry

    @property
    def entries(self) -> list[Entry]:
        return [entry] if (entry := self.current) else []

    def applies(self, id: str) -> bool:
        if BY_ID[id].instructions == "only":
            return False
        # A key of the pane's own that has nothing to do just now must not do something else.
        keymap = keymap_of(self.app)
        own = ids_in("live") if self.live.has_focus else ids_in("handoff", "text")
        return not (takes_text(self.screen.focused) or keys_in(keymap, *own) & keys_in(keymap, id))

    def _paths(self, *, in_archive: bool = False) -> list[str]:
        paths = super()._paths()
        if paths and is_archived(paths[0]) and not in_archive:
            key = key_for(self.app, "restore")
            refuse(self, f"{live_path(paths[0])} is archived. {key} brings it back.")
            return []
        return paths

    @on(LivePane.Opened)
    def _open(self, message: LivePane.Opened) -> None:
        from memtend_tui.screens.history import HistoryScreen

        if message.event.place:
            self.post_message(StoreRequested(message.event.place, message.path))
        elif message.path in self._workspace.snapshot.contents.by_path:
            self.post_message(EntryRequested(message.path))
        else:
            self.app.push_screen(HistoryScreen(self._store, message.path))

    @job("Opening the editor", holds_keys=True)
    async def on_live_pane_edited(self, message: LivePane.Edited) -> None:
        stop = message.hunk
        line = await run(line_now, self._store.history, stop.patch, stop.hunk)
        self.post_message(EditRequested(stop.patch.change.path, line))

    @job("Marking as seen", writes=True)
    async def on_live_pane_kept(self, message: LivePane.Kept) -> None:
        from memtend.store import review

        history = self._store_of(message.event).history
        if stop := message.hunk:
            await run(review.keep_hunk, history, stop.item, stop.number)
        else:
            await run(review.keep, history, message.event.items)
        await self._workspace.renew()
        self.live.go_on()

    @job("Marking as seen", writes=True)
    async def on_live_pane_all_kept(self, message: LivePane.AllKept) -> None:
        newest: dict[Store, int] = {}
        for event in message.events:
            store = self._store_of(event)
            ids = (id for item in event.items for id in item.key)
            newest[store] = max([newest.get(store, 0), *ids])
        for store, id in newest.items():
            await run(store.history.mark_seen_up_to, id)
        await self._workspace.renew()
        self.live.go_on()

    @job("Reverting", writes=True)
    async def on_live_pane_reverted(self, message: LivePane.Reverted) -> None:
        from memtend.store import review

        store = self._store_of(message.event)
        if stop := message.hunk:
            await write(partial(review.revert_hunk, store, stop.item, stop.number), store)
        else:
            await write(partial(review.revert_items, store, message.event.items), store)
        await self._workspace.renew()
        self.live.go_on()

    @job("Putting back", writes=True)
    async def on_live_pane_put_back(self, message: LivePane.PutBack) -> None:
        from memtend.store.locks import put_back

        await write(partial(self._store.perform, "restore", partial(put_back, paths=message.paths)))

    @job("Marking", writes=True)
    async def on_live_pane_rejected(self, message: LivePane.Rejected) -> None:
        usage = self._store_of(message.event).history.usage
        await run(usage.reject, message.recall.id, not message.recall.rejected)
        await self._workspace.renew()

    @job("Reading the changes", holds_keys=True)
    async def on_live_pane_scrolled(self, message: LivePane.Scrolled) -> None:
        await self._workspace.read_diffs(message.in_sight)

    def _store_of(self, event: Event) -> Store:
        return self._workspace.roles.store_at(event.place)
