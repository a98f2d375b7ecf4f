"""The Live pane: who changed what and what was recalled, as it happens."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from textual import events
from textual.content import Content
from textual.geometry import Offset
from textual.message import Message
from textual.widget import Widget

from memtend.base.characters import counted
from memtend.folder.entry import Entry
from memtend.history.feed import Item
from memtend.history.usage import Recall
from memtend_tui.actions import bindings_for
from memtend_tui.keymap import key_for
from memtend_tui.panes.change import ChangePane, Stop, stops_in
from memtend_tui.panes.live_feed import Feed
from memtend_tui.panes.live_items import ChangeItem, LiveItem, NoticeItem, RecallItem, TurnItem
from memtend_tui.snapshot import DiffKey, Event, Snapshot
from memtend_tui.untrusted import plain, refuse
from memtend_tui.widgets.lists import on_cursor

_FILES_IN_A_DIFF = 30
_EMPTY = Content.assemble(
    "Watching the folder.\n\n",
    ("Each write shows here as it lands, for you to keep or take back.", "$text-muted"),
)
_ALL_SEEN = Content.styled("✓ Nothing new to look at", "$success")


class LivePane(Widget, can_focus=True):
    """Lists turns, changes and recalls, newest first, under a banner for what is urgent."""

    ALLOW_SELECT = False
    BORDER_TITLE = "Live"
    BINDINGS = bindings_for("live")
    DEFAULT_CSS = "LivePane { padding: 0 1; }"

    @dataclass
    class Opened(Message):
        event: Event
        path: str

    @dataclass
    class Kept(Message):
        """The event's items or, with a `hunk`, just that."""

        event: Event
        hunk: Stop | None = None

    @dataclass
    class Edited(Message):
        event: Event
        hunk: Stop

    @dataclass
    class AllKept(Message):
        events: tuple[Event, ...]

    @dataclass
    class Reverted(Message):
        event: Event
        hunk: Stop | None = None

    @dataclass
    class PutBack(Message):
        """These locked entries are to be as they were locked."""

        paths: tuple[str, ...]

    @dataclass
    class Rejected(Message):
        """The user found the recall not relevant, or took that back."""

        event: Event
        recall: Recall

    @dataclass
    class Scrolled(Message):
        """Other changes are in sight, whose diffs the snapshot has to hold."""

        in_sight: set[DiffKey]

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        self._snapshot = snapshot
        self._feed = Feed()
        self.diff = ChangePane()
        self._stops: list[Stop] = []
        # Which of them the cursor is on, if it has gone into the diff.
        self._hunk: int | None = None
        self._unfolded: set[Hashable] = set()
        self._banner: Content | None = None
        # Kept, so that a row does not change its name when its entry is pruned.
        self._titles: dict[str, str] = {}
        self._next_step = Content()
        self._asked_for: set[DiffKey] = set()
        self._pressed: Offset | None = None

    def on_mount(self) -> None:
        self._list()

    def show(self, snapshot: Snapshot) -> None:
        before, self._snapshot = self._snapshot, snapshot
        if snapshot.contents is not before.contents:
            # They may hold titles that have changed.
            self._feed.forget_details()
            self.refresh()
        if snapshot.live is not before.live:
            self._list()

    def suggest(self, step: Content | None) -> None:
        """For as long as there is nothing to list."""
        self._next_step = Content("\n") + step if step else Content()
        self.refresh()

    def render(self) -> Content:
        feed = self._feed
        if not feed.items:
            return _EMPTY + self._next_step
        shown = [self._banner] if self._banner else []
        for place, rows in feed.visible():
            if place == feed.cursor and self.has_focus:
                row = min(feed.cursor_row(), len(rows) - 1)
                rows[row] = on_cursor(rows[row], feed.width, plain=self.app.native_ansi_color)
            shown += rows
        return Content("\n").join(row.truncate(feed.width, ellipsis=True) for row in shown)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "restore_deleted":
            return bool(self._snapshot.live.deleted or self._snapshot.live.breached)
        if action == "leave_diff":
            return self._hunk is not None
        if action in ("mark_seen", "mark_all_seen") and self._all_seen():
            return False
        if action in ChangeItem.actions | RecallItem.actions:
            return self._feed.current is not None and action in self._feed.current.actions
        return True

    def selected_path(self) -> str | None:
        """The one file of this store that the cursor is on. Says why, if there is none."""
        item = self._feed.current
        if item is None:
            refuse(self, "No change is selected.")
        elif (stop := self._stop) and not item.event.place:
            return stop.patch.change.path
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

    def edit_at_change(self) -> bool:
        """Ask to edit where the cursor's hunk is, or else its file's first. False if none."""
        item = self._feed.current
        if not (item and self._stops) or item.event.place:
            return False
        if self.selected_file():
            self.post_message(self.Edited(item.event, self._stop or self._stops[0]))
        return True

    def go_on(self) -> None:
        """After a decision: to the next hunk that is open, or else to what is next unseen."""
        if self._hunk is not None:
            onward = [*range(self._hunk + 1, len(self._stops)), *range(self._hunk + 1)]
            for place in onward:
                stop = self._stops[place]
                if stop.item.unseen and stop.number not in stop.item.verdicts:
                    return self._go_to_hunk(place)
        items, cursor = self._feed.items, self._feed.cursor
        onward = [*range(cursor, len(items)), *range(cursor)]
        return self._move_to(
            self._feed.start_of(next((at for at in onward if items[at].unseen), 0))
        )

    def action_live_down(self) -> None:
        if self._hunk is None:
            self._step(1)
        elif not self.diff.page_through_hunk():
            self._go_to_hunk(self._hunk + 1)

    def action_live_up(self) -> None:
        if self._hunk is None:
            self._step(-1)
        else:
            self._go_to_hunk(self._hunk - 1)

    def action_live_top(self) -> None:
        if self._hunk is None:
            self._move_to(0)
        else:
            self._go_to_hunk(0)
            self.diff.scroll_home(animate=False, immediate=True)

    def action_live_bottom(self) -> None:
        if self._hunk is None:
            self._move_to(len(self._feed.items))
        else:
            self._go_to_hunk(len(self._stops))
            self.diff.scroll_end(animate=False)

    def action_diff_page_down(self) -> None:
        self.diff.scroll_page_down(animate=False)

    def action_diff_page_up(self) -> None:
        self.diff.scroll_page_up(animate=False)

    def action_leave_diff(self) -> None:
        self._hunk = None
        self._follow_cursor()

    def choose_hunk(self, place: int, *, edit: bool) -> None:
        self._go_to_hunk(place)
        if edit:
            self.edit_at_change()

    # `check_action` offers the keys below only where the cursor is on an item of their kind.

    def action_open_change(self) -> None:
        item = self._item
        if isinstance(item, TurnItem) and not item.unseen:
            self._unfolded ^= {item.key}
            self._list()
        elif item.file_count > 1 and self._hunk is None:
            self._go_to_hunk(0)
        else:
            path = self._stop.patch.change.path if self._stop else item.path(self._feed.part)
            self.post_message(self.Opened(item.event, path))

    def action_reject_recall(self) -> None:
        event = self._item.event
        self.post_message(self.Rejected(event, event.recalls[self._feed.part]))

    def action_expand_change(self) -> None:
        if self._hunk is None:
            self._go_to_hunk(0)
        else:
            self.action_leave_diff()

    def action_mark_seen(self) -> None:
        self.post_message(self.Kept(self._item.event._replace(items=self._item.items), self._stop))

    def action_mark_all_seen(self) -> None:
        self.post_message(self.AllKept(self._snapshot.live.events))

    def action_revert(self) -> None:
        chosen = self._item.event._replace(items=self._item.items)
        self.post_message(self.Reverted(chosen, self._stop))

    def action_restore_deleted(self) -> None:
        live = self._snapshot.live
        if live.deleted:
            self.post_message(self.Reverted(Event((Item(live.deleted),))))
        else:
            self.post_message(self.PutBack(live.breached))
        self._move_to(0)

    def on_resize(self) -> None:
        self._redraw()

    def on_focus(self) -> None:
        self._redraw()

    def on_blur(self) -> None:
        self._feed.browsing = False
        self.action_leave_diff()

    def on_leave(self) -> None:
        self._feed.browsing &= self.has_focus

    def on_mouse_scroll_down(self) -> None:
        self._step(1)

    def on_mouse_scroll_up(self) -> None:
        self._step(-1)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        # The focus makes a stacked pane grow, so that the button comes up over another row.
        self._pressed = event.get_content_offset(self)

    async def on_click(self, event: events.Click) -> None:
        offset = self._pressed
        stop = self._feed.stop_at(offset.y - bool(self._banner)) if offset else None
        if event.chain == 2:
            # The first click chose the item, and may have moved it by unfolding it.
            await self.run_action("open_change")
        elif offset and stop:
            self._move_to(*stop)
            if (
                offset.x == 2 * self._item.nested
                and self._item.unseen
                and offset.y == self._row_y()
            ):
                await self.run_action("mark_seen")

    @property
    def _item(self) -> LiveItem:
        return self._feed.items[self._feed.cursor]

    @property
    def _stop(self) -> Stop | None:
        return None if self._hunk is None else self._stops[self._hunk]

    def _row_y(self) -> int:
        """Where the heading of the cursor's item is drawn."""
        above = (rows for place, rows in self._feed.visible() if place < self._feed.cursor)
        return bool(self._banner) + sum(map(len, above))

    def _list(self) -> None:
        items = [item for event in self._snapshot.live.events for item in self._items_of(event)]
        self._feed.replace(items, hold_cursor=self.has_focus)
        self._banner = self._alarm() or self._welcome() or self._all_seen()
        self._follow_cursor()

    def _items_of(self, event: Event) -> Iterator[LiveItem]:
        if event.notice:
            yield NoticeItem(event, self._title_at, event.notice)
            return
        if not event.items:
            yield RecallItem(event, self._title_at)
            return
        if nested := bool(event.prompt and event.prompt.line) or len(event.items) > 1:
            turn = TurnItem(event, self._title_at)
            turn.folded &= turn.key not in self._unfolded
            yield turn
            if turn.folded:
                return
        diffs = self._snapshot.live.diffs
        for item in event.items:
            patches = diffs.get(event.diff_key(item))
            yield ChangeItem(event, self._title_at, item, patches, nested=nested)

    def _title_at(self, path: str) -> str:
        entry = self._snapshot.contents.by_path.get(path)
        if entry and entry.kind in ("entry", "instructions"):
            self._titles[path] = plain(entry.title)
        return self._titles.get(path, "")

    def _step(self, step: int) -> None:
        self._hunk = None
        self._feed.step(step)
        self._follow_cursor()

    def _move_to(self, place: int, part: int = 0) -> None:
        self._hunk = None
        self._feed.move_to(place, part)
        self._follow_cursor()

    def _go_to_hunk(self, place: int) -> None:
        if self._stops:
            self._hunk = max(0, min(place, len(self._stops) - 1))
            self._feed.browsing = True
            self._follow_cursor()

    def _show_diff(self) -> set[DiffKey]:
        """Have the middle pane follow the cursor. Returns the diffs that this takes."""
        current, known, before = self._feed.current, self._snapshot.live.diffs, self._stop
        if not (current and current.items and self.screen.focused is self):
            self._stops, self._hunk = [], None
            return set()
        items = current.items[:_FILES_IN_A_DIFF]
        keys = [current.event.diff_key(item) for item in items]
        diffs = [(item, known[key]) for item, key in zip(items, keys, strict=True) if key in known]
        self._stops = stops_in(diffs)
        if before:
            # A write that joins the turn must not move another hunk under the cursor.
            same = (
                place
                for place, stop in enumerate(self._stops)
                if (stop.item.span[0], stop.hunk) == (before.item.span[0], before.hunk)
            )
            self._hunk = next(same, 0 if self._stops else None)
        prompt, more = current.event.prompt, len(current.items) - len(items)
        opening = f"“{plain(prompt.line)}”" if prompt and prompt.line else ""
        ending = f"and {counted(more, 'more change')}, listed in Live" if more else ""
        self.diff.present(diffs, opening, ending, self._hunk)
        self.diff.border_title = "Turn" if isinstance(current, TurnItem) else "Change"
        self.diff.border_subtitle = (
            counted(len(self._stops), "hunk")
            if self._hunk is None
            else f"hunk {self._hunk + 1:,} of {len(self._stops):,}"
        )
        return set(keys)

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
        wanted = self._show_diff()
        self.screen.update_classes({"-diff": bool(wanted), "-hunks": self._hunk is not None})
        self.diff.set_class(self._hunk is not None, "-chosen")
        shown = (feed.items[place] for place, _ in feed.visible())
        wanted |= {it.event.diff_key(it.items[0]) for it in shown if isinstance(it, ChangeItem)}
        if wanted != self._asked_for or not wanted <= self._snapshot.live.diffs.keys():
            self.post_message(self.Scrolled(wanted))
        self._asked_for = wanted

    def _count_listed(self, before: float) -> int:
        items = (item for event in self._snapshot.live.events for item in event.items)
        return sum(item.unseen and item.changes[-1].time < before for item in items)

    def _alarm(self) -> Content | None:
        live, key = self._snapshot.live, key_for(self.app, "restore_deleted")
        if live.deleted:
            return Content.styled(
                f"! {len(live.deleted):,} deleted · {key} restores all", "bold $error"
            )
        if live.breached:
            names = ", ".join(self._title_at(path) or plain(path) for path in live.breached)
            return Content.styled(f"! lock broken · {key} restores {names}", "bold $error")
        return None

    def _all_seen(self) -> Content | None:
        return None if any(item.unseen for item in self._feed.items) else _ALL_SEEN

    def _welcome(self) -> Content | None:
        live = self._snapshot.live
        missed = self._count_listed(live.opened) + live.unlisted_missed
        text = f"{counted(missed, 'change')} while you were away"
        return Content.styled(text, "$accent") if missed else None
