"""The Index pane: every entry, in the order in which the agent meets them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from textual import events, getters, on
from textual.app import App, ComposeResult
from textual.containers import HorizontalGroup, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, Static

from memtend.base.characters import counted, printable
from memtend.base.clock import MINUTE
from memtend.base.paths import abbreviate
from memtend.folder.entry import Entry
from memtend_tui.actions import bindings_for
from memtend_tui.keymap import key_for
from memtend_tui.panes.index_list import EntryList
from memtend_tui.panes.index_view import ORDERS, Listing, Place, View, criteria_for
from memtend_tui.snapshot import Snapshot
from memtend_tui.widgets.dialogs import Choose
from memtend_tui.widgets.lists import JumpInput
from memtend_tui.widgets.navigation import ListKeys

_ARCHIVED = "a"
_EVERYTHING = "x"


def empty_notice(
    app: App[Any], snapshot: Snapshot, view: View, query: str, opening: bool, stranded: int
) -> Content:
    def notice(text: str, action: str, effect: str) -> Content:
        key = (key_for(app, action), "bold $accent")
        return Content.assemble(printable(text), "\n\n", key, f" {effect}")

    if query:
        return notice("Nothing matches.", "cancel_jump", "goes back")
    if view.criteria:
        return notice("Nothing passes this filter.", "clear", "shows everything")
    if view.place == "archive":
        return notice("The archive is empty.", "clear", "goes back")
    if view.place == "index files":
        return notice("This folder has no index file.", "clear", "goes back")
    if opening:
        return Content("Reading the folder…")
    if snapshot.overview.is_gone:
        text = f"{abbreviate(snapshot.folder.root)} is gone. History still has every entry."
        return notice(text, "focus_live", "opens Live, which can bring them back")
    if stranded:
        entries = counted(stranded, "entry", "entries")
        text = f"Nothing here, but this project seems to have left {entries} under an old path."
        return notice(text, "adopt", "previews a merge")
    text = "No memories yet. What the agent saves will appear here as it lands."
    return notice(text, "new_entry", "writes the first one yourself")


def choose_filter(app: App[Any], listing: Listing, apply: Callable[[View], None]) -> None:
    view = listing.view
    criteria = {each.key: each for each in criteria_for(listing.entries, listing.unseen)}
    active = {criterion.key for criterion in view.criteria}
    options = [(key, _ticked(each.label, key in active)) for key, each in criteria.items()]
    options.append((_ARCHIVED, _ticked("archived", view.place == "archive")))
    if active:
        options.append((_EVERYTHING, "no filter"))

    def chosen(key: str | None) -> None:
        if key == _ARCHIVED:
            apply(View("entries" if view.place == "archive" else "archive", view.order))
        elif key == _EVERYTHING:
            apply(view._replace(criteria=()))
        elif key:
            apply(view.toggled(criteria[key]))

    app.push_screen(Choose("Show only", options), chosen)


def choose_order(app: App[Any], view: View, apply: Callable[[View], None]) -> None:
    orders = {order.key: order for order in ORDERS}
    options = [(key, _ticked(order.label, order == view.order)) for key, order in orders.items()]

    def chosen(key: str | None) -> None:
        if key:
            apply(view._replace(order=orders[key]))

    app.push_screen(Choose("Sort", options), chosen)


def _ticked(label: str, active: bool) -> str:
    return f"{label} ✓" if active else label


class IndexPane(ListKeys, Vertical, can_focus=True):
    BINDINGS = bindings_for("index", "list")
    BORDER_TITLE = "Index"

    entry_list = getters.query_one(EntryList)
    jump_input = getters.query_one(JumpInput)
    jump_line = getters.query_one("#jump", HorizontalGroup)
    notice = getters.query_one("#notice", Static)

    @dataclass
    class Highlighted(Message):
        """`in_passing`: a jump is being typed, so the next key will likely move on."""

        in_passing: bool

    class Opened(Message):
        """The user wants to edit the current entry."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        self.opening = True
        self._snapshot = snapshot
        self._stranded = 0
        self._listing = Listing()
        self._left_at: dict[Place, str | None] = {}
        self._jumped_from: str | None = None

    def compose(self) -> ComposeResult:
        with HorizontalGroup(id="jump"):
            yield Static("/")
            yield JumpInput()
        yield EntryList(self._listing)
        yield Static(id="notice")

    def on_mount(self) -> None:
        self.set_interval(MINUTE, self.entry_list.refresh)
        self.show(self._snapshot, anew=True)

    @property
    def cursor_list(self) -> EntryList:
        return self.entry_list

    @property
    def current(self) -> Entry | None:
        return self.entry_list.current

    @property
    def current_path(self) -> str | None:
        return self.current.path if self.current else None

    @property
    def place(self) -> Place:
        return self._listing.view.place

    @property
    def selection(self) -> list[Entry]:
        """The marked entries, or else the current one."""
        if marked := self._listing.marked:
            return [entry for entry in self._listing.entries if entry.path in marked]
        return [self.current] if self.current else []

    def show(self, snapshot: Snapshot, *, anew: bool = False) -> None:
        before, self._snapshot = self._snapshot, snapshot
        listing, overview = self._listing, snapshot.overview
        if anew or overview != before.overview or snapshot.findings is not before.findings:
            # In place: the filter for new changes looks at this very set.
            listing.unseen.clear()
            listing.unseen.update(overview.unseen)
            worst = {path: found[0][0] for path, found in snapshot.findings.reasons.items()}
            listing.flags = worst | dict.fromkeys(overview.doubted, "doubted")
            self.entry_list.refresh()
        if anew or snapshot.contents is not before.contents:
            listing.fill(snapshot.contents)
        elif self.entry_list.rows and not (listing.view.criteria and overview != before.overview):
            return
        self._list(self.current_path, self.entry_list.cursor)

    def point_out(self, stranded: int) -> None:
        """While the list is empty, say that so many entries seem to have been left behind."""
        self._stranded = stranded
        self.show(self._snapshot)

    def select(self, path: str) -> None:
        """Put the cursor on `path`, leaving whatever view hides it."""
        if entry := self._snapshot.contents.by_path.get(path):
            self._end_jump()
            if (view := self._listing.view_with(entry)) != self._listing.view:
                self._change_view(view)
            self._list(path)

    def reveal(self, path: str) -> None:
        """Put the cursor on `path` if it is listed."""
        if (position := self.entry_list.position_of(path)) is not None:
            self.entry_list.move_to(position)

    def unmark(self) -> None:
        self._listing.marked.clear()
        self._list(self.current_path)

    def start_jump(self) -> None:
        self._jumped_from = self.current_path
        self.jump_line.display = True
        self.screen.set_focus(self.jump_input)
        # Built between `/` and the first letter, where nobody waits for it.
        self.call_after_refresh(self._listing.jumper.prepare)

    def action_open(self) -> None:
        self.post_message(self.Opened())

    def action_mark(self) -> None:
        self._toggle_mark()
        self.entry_list.move_by(1)

    def action_mark_all(self) -> None:
        self._listing.mark_all()
        self._list(self.current_path)

    def action_filter(self) -> None:
        choose_filter(self.app, self._listing, self._change_view)

    def action_sort(self) -> None:
        choose_order(self.app, self._listing.view, self._change_view)

    def action_show_archive(self) -> None:
        self._visit("archive")

    def action_show_index_files(self) -> None:
        self._visit("index files")

    def action_clear(self) -> None:
        if self._listing.marked:
            self.unmark()
        elif self._listing.view.criteria:
            self._change_view(self._listing.view._replace(criteria=()))
        else:
            self._visit("entries")

    @on(EntryList.Moved)
    def _announce_cursor(self) -> None:
        self.post_message(self.Highlighted(in_passing=self.jump_line.display))

    @on(EntryList.Clicked)
    def _click(self, message: EntryList.Clicked) -> None:
        if message.to_mark:
            self._toggle_mark()
        elif message.twice:
            self.action_open()

    @on(Input.Changed)
    def _find(self) -> None:
        if self.jump_line.display:
            self._list(None if self.jump_input.value.strip() else self._jumped_from)

    @on(JumpInput.Stepped)
    def _step(self, message: JumpInput.Stepped) -> None:
        self.entry_list.move_by(message.rows)

    @on(JumpInput.Accepted)
    def _accept_jump(self) -> None:
        # With no match the line stays open, or the next key would act on some other entry.
        if self.current:
            self.select(self.current.path)

    @on(JumpInput.Cancelled)
    def _cancel_jump(self) -> None:
        self._end_jump()
        self._list(self._jumped_from)

    def on_descendant_blur(self, event: events.DescendantBlur) -> None:
        # A click on a match takes the focus first, and needs the matches to stay where they are.
        if self.jump_line.display and self.app.app_focus and not self.has_focus_within:
            self._cancel_jump()

    def on_click(self) -> None:
        if self.jump_line.display and not self.jump_input.has_focus:
            self._accept_jump() if self.current else self._cancel_jump()

    def _end_jump(self) -> None:
        if self.screen.focused is self.jump_input:
            self.screen.set_focus(self)
        self.jump_line.display = False
        self.jump_input.clear()

    def _toggle_mark(self) -> None:
        if self.current:
            self._listing.marked ^= {self.current.path}
            self._list(self.current_path)

    def _change_view(self, view: View) -> None:
        """The cursor returns to where it last was in that place, unless the order is new."""
        self._left_at[self.place] = self.current_path
        path = self._left_at.get(view.place) if view.order == self._listing.view.order else None
        self._listing.change_view(view)
        self._list(path)
        self.refresh_bindings()

    def _visit(self, place: Place) -> None:
        """Go there, or come back from there."""
        self._change_view(
            View("entries" if place == self.place else place, self._listing.view.order)
        )

    def _list(self, path: str | None, otherwise: int = 0) -> None:
        """Fill the list, with the cursor on `path` if that is in it."""
        self.entry_list.lit = query = self.jump_input.value.strip()
        rows = self._listing.rows(query)
        self.entry_list.show(rows, path, otherwise)
        self.entry_list.display, self.notice.display = bool(rows), not rows
        if not rows:
            view = self._listing.view
            notice = empty_notice(
                self.app, self._snapshot, view, query, self.opening, self._stranded
            )
            self.notice.update(notice)
        self.border_title = "Index" if self.place == "entries" else f"Index · {self.place}"
        words = [f"{len(rows):,} found"] if query else self._listing.caption()
        if not words and self.place != "entries":
            words = [f"{key_for(self.app, 'clear')} goes back"]
        self.border_subtitle = Content(printable(" · ".join(words)))
