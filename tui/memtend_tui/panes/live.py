"""The Live pane: who changed what and what was recalled, as it happens."""

import heapq
import math
import time
from collections.abc import Callable

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from memtend.base.characters import counted, printable
from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry
from memtend.history.history import mass_deletion, still_gone
from memtend.history.records import Change
from memtend.store.store import Store
from memtend_tui.actions import bindings_for
from memtend_tui.keymap import key_for
from memtend_tui.messages import EntryRequested, StoreRequested
from memtend_tui.panes.live_feed import Feed
from memtend_tui.panes.live_items import (
    ChangeItem,
    LiveItem,
    RecallItem,
    change_items,
    recall_items,
)
from memtend_tui.roles import Roles
from memtend_tui.untrusted import show_error
from memtend_tui.watcher import StoreChanged
from memtend_tui.widgets.lists import on_cursor
from memtend_tui.writing import attempt

# Older unseen changes are counted, and join the list as newer ones are dealt with.
_LISTED_UNSEEN = 1_000
_EMPTY = Content.assemble(
    "Watching the folder.\n\n",
    ("Each write shows here as it lands, for you to keep or take back.", "$text-muted"),
)


class LivePane(Widget, can_focus=True):
    """Lists changes and recalls, newest first, under a banner for what must not be missed."""

    ALLOW_SELECT = False
    BORDER_TITLE = "Live"
    BINDINGS = bindings_for("live")
    DEFAULT_CSS = "LivePane { padding: 0 1; }"

    class SeenChanged(Message):
        """Changes were marked as seen."""

    def __init__(self, store: Store, roles: Roles) -> None:
        super().__init__()
        self.store = store
        self._roles = roles
        self._feed = Feed()
        self._opened = time.time()
        self._unseen: list[Change] = []
        self._unlisted = 0
        self._deleted: list[Change] = []
        self._banner: Content | None = None

    def on_mount(self) -> None:
        self.reload()

    def reload(self) -> None:
        history = self.store.history
        self._unseen = history.unseen(_LISTED_UNSEEN)
        self._unlisted = self._count_unlisted(before=math.inf)
        self._deleted = still_gone(history, mass_deletion(history.unseen_around_deletions()))
        self._feed.replace(self._read_items(), hold_cursor=self.has_focus)
        self._banner = self._alarm() or self._welcome()
        self._redraw()
        self.refresh_bindings()

    def render(self) -> Content:
        feed = self._feed
        if not feed.items:
            return _EMPTY
        shown = [self._banner] if self._banner else []
        for place, rows in feed.visible():
            if place == feed.cursor and self.has_focus:
                row = min(feed.cursor_row(), len(rows) - 1)
                rows[row] = on_cursor(rows[row], feed.width, plain=self.app.native_ansi_color)
            shown += rows
        return Content("\n").join(row.truncate(feed.width, ellipsis=True) for row in shown)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "restore_deleted":
            return bool(self._deleted)
        if action == "mark_all_seen":
            return bool(self._unseen) or any(item.unseen for item in self._feed.items)
        if action in ChangeItem.actions | RecallItem.actions:
            return self._feed.current is not None and action in self._feed.current.actions
        return True

    def selected_path(self) -> str | None:
        """The one file of this store that the cursor is on. Says why, if there is none."""
        item = self._feed.current
        if item is None:
            self.refuse("No change is selected.")
        elif item.store is not self.store:
            key = key_for(self.app, "open_change")
            self.refuse(f"That is in the store of a role. {key} opens it there.")
        elif item.file_count > 1:
            key = key_for(self.app, "expand_change")
            self.refuse(f"That change is about {item.file_count:,} files. {key} shows them.")
        else:
            return item.path(self._feed.part)
        return None

    def selected_file(self) -> Entry | None:
        """Like `selected_path`, for a file that must still be there."""
        path = self.selected_path()
        entry = self.store.catalog.entry(path) if path else None
        if path and not entry:
            key = key_for(self.app, "history")
            self.refuse(f"{path} is no longer there. {key} shows its history.")
        return entry

    def refuse(self, reason: str) -> None:
        self.app.clear_notifications()
        self.notify(printable(reason), severity="warning", markup=False)

    def action_live_down(self) -> None:
        self._feed.step(1)
        self._follow_cursor()

    def action_live_up(self) -> None:
        self._feed.step(-1)
        self._follow_cursor()

    def action_live_top(self) -> None:
        self._move_to(0)

    def action_live_bottom(self) -> None:
        self._move_to(len(self._feed.items))

    def action_open_change(self) -> None:
        from memtend_tui.screens.history import HistoryScreen

        item = self._feed.items[self._feed.cursor]
        path = item.path(self._feed.part)
        if role := self._roles.of(item.store):
            self.post_message(StoreRequested(role.place, path))
        elif item.store.catalog.entry(path):
            self.post_message(EntryRequested(path))
        else:
            self.app.push_screen(HistoryScreen(item.store, path))

    def action_reject_recall(self) -> None:
        item = self._feed.current
        assert isinstance(item, RecallItem), "check_action offers this key for recalls only"
        recall = item.recalls[self._feed.part]
        self._record(lambda: item.store.history.usage.reject(recall.id, not recall.rejected))
        self.app.post_message(StoreChanged())

    def action_expand_change(self) -> None:
        from memtend_tui.screens.diff import DiffScreen

        item = self._change()
        self.app.push_screen(DiffScreen(item.heading(self.app.size.width), item.whole_diff))

    def action_mark_seen(self) -> None:
        item = self._change()
        self._mark_seen(item.store, item.ids)
        items, cursor = self._feed.items, self._feed.cursor
        onward = [*range(cursor, len(items)), *range(cursor)]
        self._move_to(next((place for place in onward if items[place].unseen), 0))

    def action_mark_all_seen(self) -> None:
        newest: dict[Store, int] = {}
        for item in self._feed.items:
            if isinstance(item, ChangeItem):
                newest[item.store] = max(newest.get(item.store, 0), *item.ids)

        def mark() -> None:
            for store, id in newest.items():
                store.history.mark_seen_up_to(id)

        self._record(mark)
        self.post_message(self.SeenChanged())
        self._move_to(0)

    def action_revert(self) -> None:
        item = self._change()
        if attempt(self, lambda: item.store.revert(*item.ids), item.store):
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
        stop = self._feed.stop_at(offset.y - bool(self._banner)) if offset else None
        if event.chain == 2:
            # The first click chose the item, and may have moved it by unfolding it.
            await self.run_action("open_change")
        elif offset and stop:
            self._move_to(*stop)
            if offset.x == 0 and self._feed.items[self._feed.cursor].unseen:
                await self.run_action("mark_seen")

    def _read_items(self) -> list[LiveItem]:
        kinds = [change_items(self.store, self._unseen), recall_items(self.store)]
        kinds += [recall_items(role.store) for role in self._roles.all]
        for role in self._roles.apart:
            kinds.append(change_items(role.store, role.store.history.unseen(_LISTED_UNSEEN)))
        items = list(heapq.merge(*kinds, key=lambda item: item.time, reverse=True))
        for item in items if self._roles.all else ():
            if owner := self._roles.of(item.store, item.path(0)):
                item.role = owner.place.role
        return items

    def _change(self) -> ChangeItem:
        item = self._feed.current
        assert isinstance(item, ChangeItem), "check_action offers these keys for changes only"
        return item

    def _move_to(self, place: int, part: int = 0) -> None:
        self._feed.move_to(place, part)
        self._follow_cursor()

    def _follow_cursor(self) -> None:
        self._redraw()
        self.refresh_bindings()

    def _mark_seen(self, store: Store, ids: list[int]) -> None:
        self._record(lambda: store.history.mark_seen(ids))
        self.post_message(self.SeenChanged())

    def _record(self, write: Callable[[], None]) -> None:
        try:
            write()
        except MemtendError as error:
            show_error(self, error)
        self.reload()

    def _redraw(self) -> None:
        feed = self._feed
        feed.width, feed.height = self.size.width, self.size.height - bool(self._banner)
        if feed.browsing:
            feed.reveal_cursor()
        unseen = self._count_listed(before=math.inf) + self._unlisted
        counts = [(feed.top, f"↑ {feed.top:,} newer"), (unseen, f"{unseen:,} unseen")]
        self.border_subtitle = " · ".join(text for count, text in counts if count)
        self.refresh()

    def _count_listed(self, before: float) -> int:
        return sum(item.unseen and item.time < before for item in self._feed.items)

    def _count_unlisted(self, before: float) -> int:
        return self.store.history.count_unseen(self._unseen[0].id, before) if self._unseen else 0

    def _alarm(self) -> Content | None:
        if not self._deleted:
            return None
        key = key_for(self.app, "restore_deleted")
        return Content.styled(
            f"! {len(self._deleted):,} deleted · {key} restores all", "bold $error"
        )

    def _welcome(self) -> Content | None:
        missed = self._count_listed(self._opened) + self._count_unlisted(self._opened)
        text = f"{counted(missed, 'change')} while you were away"
        return Content.styled(text, "$accent") if missed else None
