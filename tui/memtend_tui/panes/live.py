"""The Live pane: who changed what and what was recalled, as it happens."""

import math
from dataclasses import dataclass

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from memtend.base.characters import counted
from memtend.folder.entry import Entry
from memtend.history.usage import Recall
from memtend_tui.actions import bindings_for
from memtend_tui.keymap import key_for
from memtend_tui.panes.live_feed import Feed
from memtend_tui.panes.live_items import ChangeItem, LiveItem, RecallItem
from memtend_tui.snapshot import Event, EventKey, Snapshot
from memtend_tui.untrusted import refuse
from memtend_tui.widgets.lists import on_cursor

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

    @dataclass
    class Opened(Message):
        event: Event
        path: str

    @dataclass
    class Expanded(Message):
        event: Event
        heading: Content

    @dataclass
    class Kept(Message):
        event: Event

    @dataclass
    class AllKept(Message):
        events: tuple[Event, ...]

    @dataclass
    class Reverted(Message):
        event: Event

    @dataclass
    class Rejected(Message):
        """The user found the recall not relevant, or took that back."""

        event: Event
        recall: Recall

    @dataclass
    class Scrolled(Message):
        """Changes have come into sight whose texts the snapshot lacks."""

        in_sight: set[EventKey]

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        self._snapshot = snapshot
        self._feed = Feed()
        self._banner: Content | None = None
        self._asked_for: set[EventKey] = set()

    def on_mount(self) -> None:
        self._list()

    def show(self, snapshot: Snapshot) -> None:
        before, self._snapshot = self._snapshot, snapshot
        if snapshot.live is not before.live:
            self._list()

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
            return bool(self._snapshot.live.deleted)
        if action == "mark_all_seen":
            return any(item.unseen for item in self._feed.items)
        if action in ChangeItem.actions | RecallItem.actions:
            return self._feed.current is not None and action in self._feed.current.actions
        return True

    def selected_path(self) -> str | None:
        """The one file of this store that the cursor is on. Says why, if there is none."""
        item = self._feed.current
        if item is None:
            refuse(self, "No change is selected.")
        elif item.event.place:
            key = key_for(self.app, "open_change")
            refuse(self, f"That is in the store of a role. {key} opens it there.")
        elif item.file_count > 1:
            key = key_for(self.app, "expand_change")
            refuse(self, f"That change is about {item.file_count:,} files. {key} shows them.")
        else:
            return item.path(self._feed.part)
        return None

    def selected_file(self) -> Entry | None:
        """Like `selected_path`, for a file that must still be there."""
        path = self.selected_path()
        entry = self._snapshot.contents.by_path.get(path) if path else None
        if path and not entry:
            key = key_for(self.app, "history")
            refuse(self, f"{path} is no longer there. {key} shows its history.")
        return entry

    def go_to_unseen(self) -> None:
        items, cursor = self._feed.items, self._feed.cursor
        onward = [*range(cursor, len(items)), *range(cursor)]
        self._move_to(next((place for place in onward if items[place].unseen), 0))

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

    # `check_action` offers the keys below only where the cursor is on an item of their kind.

    def action_open_change(self) -> None:
        self.post_message(self.Opened(self._item.event, self._item.path(self._feed.part)))

    def action_reject_recall(self) -> None:
        event = self._item.event
        self.post_message(self.Rejected(event, event.recalls[self._feed.part]))

    def action_expand_change(self) -> None:
        self.post_message(self.Expanded(self._item.event, self._item.heading(self.app.size.width)))

    def action_mark_seen(self) -> None:
        self.post_message(self.Kept(self._item.event))

    def action_mark_all_seen(self) -> None:
        self.post_message(self.AllKept(self._snapshot.live.events))

    def action_revert(self) -> None:
        self.post_message(self.Reverted(self._item.event))

    def action_restore_deleted(self) -> None:
        self.post_message(self.Reverted(Event(self._snapshot.live.deleted)))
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

    @property
    def _item(self) -> LiveItem:
        return self._feed.items[self._feed.cursor]

    def _list(self) -> None:
        live = self._snapshot.live
        items: list[LiveItem] = [
            ChangeItem(event, live.texts.get(event.key)) if event.changes else RecallItem(event)
            for event in live.events
        ]
        self._feed.replace(items, hold_cursor=self.has_focus)
        self._banner = self._alarm() or self._welcome()
        self._follow_cursor()

    def _move_to(self, place: int, part: int = 0) -> None:
        self._feed.move_to(place, part)
        self._follow_cursor()

    def _follow_cursor(self) -> None:
        self._redraw()
        self.refresh_bindings()

    def _redraw(self) -> None:
        feed = self._feed
        feed.width, feed.height = self.size.width, self.size.height - bool(self._banner)
        if feed.browsing:
            feed.reveal_cursor()
        unseen = self._count_listed(before=math.inf) + self._snapshot.live.unlisted
        counts = [(feed.top, f"↑ {feed.top:,} newer"), (unseen, f"{unseen:,} unseen")]
        self.border_subtitle = " · ".join(text for count, text in counts if count)
        self.refresh()
        shown = (feed.items[place] for place, _ in feed.visible())
        lacking = {item.key for item in shown if isinstance(item, ChangeItem) and not item.texts}
        if lacking and lacking != self._asked_for:
            self.post_message(self.Scrolled(lacking))
        self._asked_for = lacking

    def _count_listed(self, before: float) -> int:
        return sum(item.unseen and item.time < before for item in self._feed.items)

    def _alarm(self) -> Content | None:
        if not (deleted := self._snapshot.live.deleted):
            return None
        key = key_for(self.app, "restore_deleted")
        return Content.styled(f"! {len(deleted):,} deleted · {key} restores all", "bold $error")

    def _welcome(self) -> Content | None:
        live = self._snapshot.live
        missed = self._count_listed(live.opened) + live.unlisted_missed
        text = f"{counted(missed, 'change')} while you were away"
        return Content.styled(text, "$accent") if missed else None
