"""The Live pane: who changed what, as it happens."""

import math
import time

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from memtend import Store
from memtend.base.errors import MemtendError
from memtend.base.text import counted
from memtend.history.alarms import mass_deletion
from memtend.history.records import Change
from memtend_tui.actions import bindings_for
from memtend_tui.keymap import key_for
from memtend_tui.messages import EntryRequested
from memtend_tui.panes.live_feed import Feed
from memtend_tui.panes.live_items import ChangeItem, change_items
from memtend_tui.screens.diff import DiffScreen
from memtend_tui.screens.history import HistoryScreen
from memtend_tui.widgets.changes import on_cursor
from memtend_tui.writing import attempt

# Older unseen changes are counted, and join the list as newer ones are dealt with.
_LISTED_UNSEEN = 1_000
_EMPTY = Content.assemble(
    "Watching the folder.\n\n",
    ("Each write shows here as it lands, for you to keep or take back.", "$text-muted"),
)


class LivePane(Widget, can_focus=True):
    """Lists changes, newest first, under a banner for what must not be missed."""

    ALLOW_SELECT = False
    BORDER_TITLE = "Live"
    BINDINGS = bindings_for("live")
    DEFAULT_CSS = "LivePane { padding: 0 1; }"

    class SeenChanged(Message):
        """Changes were marked as seen."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self._feed = Feed()
        self._opened = time.time()
        self._unseen: list[Change] = []
        self._deleted: list[Change] = []
        self._banner: Content | None = None

    def on_mount(self) -> None:
        self.reload()

    def reload(self) -> None:
        self._unseen = self.store.history.unseen()
        self._deleted = self._still_gone(mass_deletion(self._unseen))
        items = change_items(self.store, self._unseen[-_LISTED_UNSEEN:])
        self._feed.replace(items, hold_cursor=self.has_focus)
        self._banner = self._alarm() or self._welcome()
        self._redraw()
        self.refresh_bindings()

    def render(self) -> Content:
        feed = self._feed
        if not feed.items:
            return _EMPTY
        shown = [self._banner] if self._banner else []
        for place, (heading, *details) in feed.visible():
            if place == feed.cursor and self.has_focus:
                heading = on_cursor(heading, feed.width, plain=self.app.native_ansi_color)
            shown += [heading, *details]
        return Content("\n").join(row.truncate(feed.width, ellipsis=True) for row in shown)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "restore_deleted":
            return bool(self._deleted)
        if action == "mark_all_seen":
            return bool(self._unseen)
        if action in ChangeItem.actions:
            return self._feed.current is not None and action in self._feed.current.actions
        return True

    def action_live_down(self) -> None:
        self._move_to(self._feed.cursor + 1)

    def action_live_up(self) -> None:
        self._move_to(self._feed.cursor - 1)

    def action_live_top(self) -> None:
        self._move_to(0)

    def action_live_bottom(self) -> None:
        self._move_to(len(self._feed.items))

    def action_open_change(self) -> None:
        item = self._change()
        if item.store.catalog.entry(item.main.path):
            self.post_message(EntryRequested(item.main.path))
        else:
            self.app.push_screen(HistoryScreen(item.store, item.main.path))

    def action_expand_change(self) -> None:
        item = self._change()
        self.app.push_screen(DiffScreen(item.heading(self.app.size.width), item.whole_diff))

    def action_mark_seen(self) -> None:
        item = self._change()
        self._mark_seen(item.store, item.ids)
        items, cursor = self._feed.items, self._feed.cursor
        onward = [*range(cursor, len(items)), *range(cursor)]
        self._move_to(next((place for place in onward if items[place].unseen), 0))

    def action_mark_all_seen(self) -> None:
        self._mark_seen(self.store, [change.id for change in self._unseen])
        self._move_to(0)

    def action_revert(self) -> None:
        item = self._change()
        if attempt(self, lambda: item.store.revert(*item.ids)):
            self._mark_seen(item.store, item.ids)

    def action_restore_deleted(self) -> None:
        ids = [change.id for change in self._deleted]
        if attempt(self, lambda: self.store.revert(*ids)):
            self._mark_seen(self.store, ids)
            self._move_to(0)

    def on_resize(self) -> None:
        self._redraw()

    def on_blur(self) -> None:
        self._feed.browsing = False

    def on_leave(self) -> None:
        self._feed.browsing &= self.has_focus

    def on_mouse_scroll_down(self) -> None:
        self.action_live_down()

    def on_mouse_scroll_up(self) -> None:
        self.action_live_up()

    async def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        place = self._feed.place_at(offset.y - bool(self._banner)) if offset else None
        if event.chain == 2:
            # The first click chose the item, and may have moved it by unfolding it.
            await self.run_action("open_change")
        elif offset and place is not None:
            self._move_to(place)
            if offset.x == 0 and self._feed.items[place].unseen:
                await self.run_action("mark_seen")

    def _change(self) -> ChangeItem:
        item = self._feed.current
        assert isinstance(item, ChangeItem), "check_action offers these keys for changes only"
        return item

    def _move_to(self, place: int) -> None:
        self._feed.move_to(place)
        self._redraw()
        self.refresh_bindings()

    def _mark_seen(self, store: Store, ids: list[int]) -> None:
        try:
            store.history.mark_seen(ids)
        except MemtendError as error:
            self.notify(str(error), severity="error", markup=False)
        self.reload()
        self.post_message(self.SeenChanged())

    def _redraw(self) -> None:
        feed = self._feed
        feed.width, feed.height = self.size.width, self.size.height - bool(self._banner)
        if feed.browsing:
            feed.reveal_cursor()
        unseen = self._count_unseen(before=math.inf)
        counts = [(feed.top, f"↑ {feed.top:,} newer"), (unseen, f"{unseen:,} unseen")]
        self.border_subtitle = " · ".join(text for count, text in counts if count)
        self.refresh()

    def _count_unseen(self, before: float) -> int:
        listed = (item for item in self._feed.items if item.unseen)
        unlisted = (change for change in self._unseen[:-_LISTED_UNSEEN] if not change.incidental)
        return sum(item.time < before for item in listed) + sum(c.time < before for c in unlisted)

    def _still_gone(self, deletions: list[Change]) -> list[Change]:
        gone = {change.id for change in self.store.history.deleted()} if deletions else set()
        return [change for change in deletions if change.id in gone]

    def _alarm(self) -> Content | None:
        if not self._deleted:
            return None
        key = key_for(self.app, "restore_deleted")
        return Content.styled(
            f"! {len(self._deleted):,} deleted · {key} restores all", "bold $error"
        )

    def _welcome(self) -> Content | None:
        missed = self._count_unseen(before=self._opened)
        text = f"{counted(missed, 'change')} while you were away"
        return Content.styled(text, "$accent") if missed else None
