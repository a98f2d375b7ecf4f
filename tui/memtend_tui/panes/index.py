"""The Index pane: every entry, in the order in which the agent meets them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from textual import events, getters, on
from textual.app import App, ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from memtend.base.characters import counted, printable
from memtend.base.clock import MINUTE
from memtend.base.paths import abbreviate
from memtend.folder.entry import Entry
from memtend.search.finder import FILTERS, Wanted
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import job
from memtend_tui.keymap import key_for
from memtend_tui.messages import SessionRequested, StoreRequested
from memtend_tui.panes.finder import Finder
from memtend_tui.panes.index_list import EntryList
from memtend_tui.panes.index_view import (
    ORDERS,
    Listing,
    Place,
    Section,
    View,
    identity,
)
from memtend_tui.searches import Elsewhere, Searches, Session
from memtend_tui.snapshot import Page, Snapshot
from memtend_tui.untrusted import refuse
from memtend_tui.widgets.dialogs import Choose
from memtend_tui.widgets.lists import JumpInput
from memtend_tui.widgets.navigation import ListKeys


class Spot(NamedTuple):
    """What the finder found in the file at `path`. `line` counts from 0.

    What is not in this store comes with a way to `read` it.
    """

    path: str
    line: int | None = None
    words: Sequence[str] = ()
    read: Callable[[], Page] | None = None


def empty_notice(
    app: App[Any], snapshot: Snapshot, view: View, opening: bool, stranded: int
) -> Content:
    def notice(text: str, action: str, effect: str) -> Content:
        key = (key_for(app, action), "bold $accent")
        return Content.assemble(printable(text), "\n\n", key, f" {effect}")

    if view.filter.filters:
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


def finder_notice(app: App[Any], finder: Finder) -> Content:
    if finder.mistake:
        return Content.styled(printable(finder.mistake), "$text-warning")
    if not finder.is_asking:
        lines = (Content.assemble((f"{name}: ", "$accent"), each) for name, each in FILTERS.items())
        return Content("\n").join(lines)
    if finder.is_wide:
        return Content("Nothing matches in any store or session.")
    key = (key_for(app, "search_texts"), "bold $accent")
    return Content.assemble("Nothing matches.\n\n", key, " looks in all stores and sessions")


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
    notice = getters.query_one("#notice", Static)

    @dataclass
    class Highlighted(Message):
        """`in_passing`: a jump is being typed, so the next key will likely move on."""

        in_passing: bool

    class Opened(Message):
        """The user wants to edit the current entry."""

    def __init__(self, snapshot: Snapshot, searches: Searches) -> None:
        super().__init__()
        self.opening = True
        self.finder = Finder(snapshot, searches)
        self._snapshot = snapshot
        self._stranded = 0
        self._listing = Listing()
        self._left_at: dict[Place, str | None] = {}
        self._jumped_from: object = None
        self._titles = "Index", ""
        self._landed = Spot("")
        self._has_stepped = self._explains_filters = False
        # Whether the list has nothing but the folded instructions, if that.
        self._is_bare = True

    def compose(self) -> ComposeResult:
        yield self.finder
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
    def spot(self) -> Spot | None:
        """What the cursor is on, and what to point out in it."""
        row, words = self.entry_list.row, self.finder.wanted.terms
        if isinstance(row, Elsewhere):
            return Spot(row.title, row.match.line, words, row.read)
        if isinstance(row, Session):
            return Spot(row.title, None, words, row.read)
        if not (path := self.current_path):
            return None
        if words:
            match = self.finder.in_texts.get(path)
            return Spot(path, match.line if match else None, words)
        return self._landed if self._landed.path == path else Spot(path)

    @property
    def place(self) -> Place:
        return self._listing.view.place

    @property
    def selection(self) -> list[Entry]:
        """The marked entries, or else the current one."""
        if marked := self._listing.marked:
            return [entry for entry in self._listing.entries if entry.path in marked]
        return [self.current] if self.current else []

    @property
    def is_on_instructions(self) -> bool:
        """Whether keys would act on an instruction file."""
        entry = None if self._listing.marked else self.current
        return bool(entry and entry.kind == "instructions")

    def show(self, snapshot: Snapshot, *, anew: bool = False) -> None:
        before, self._snapshot = self._snapshot, snapshot
        listing, overview = self._listing, snapshot.overview
        is_restated = (overview, snapshot.loading) != (before.overview, before.loading)
        if anew or is_restated or snapshot.findings is not before.findings:
            listing.unseen, listing.loading = overview.unseen, snapshot.loading
            worst = {path: found[0][0] for path, found in snapshot.findings.reasons.items()}
            listing.flags = worst | dict.fromkeys(overview.doubted, "doubted")
            self.entry_list.redraw()
        is_changed = anew or snapshot.contents is not before.contents
        if is_changed:
            listing.fill(snapshot.contents)
        self.finder.show(snapshot, listing.types)
        if not self.opening and (is_changed or snapshot is before):
            self.finder.prepare()
        is_refiltered = listing.view.filter.filters and overview != before.overview
        if self._is_bare and not self.finder.display:
            self._list(None)
        elif is_changed or is_refiltered or not self.entry_list.rows:
            self._list_in_place()

    def point_out(self, stranded: int) -> None:
        """While the list is empty, say that so many entries seem to have been left behind."""
        self._stranded = stranded
        self.show(self._snapshot)

    def select(self, path: str, line: int | None = None, words: Sequence[str] = ()) -> None:
        """Put the cursor on `path`, leaving whatever view or fold hides it."""
        if entry := self._snapshot.contents.by_path.get(path):
            self._end_jump()
            self._landed = Spot(path, line, words)
            if (view := self._listing.view_with(entry)) != self._listing.view:
                self._change_view(view)
            if section := self._listing.section_of(entry):
                self._listing.fold(section, False)
            self._list(path)

    def reveal(self, path: str) -> None:
        """Put the cursor on `path` if it is listed."""
        if (position := self.entry_list.position_of(path)) is not None:
            self.entry_list.move_to(position)

    def unmark(self) -> None:
        self._listing.marked.clear()
        self._list_in_place()

    def start_jump(self, *filters: str) -> None:
        if not self.finder.display:
            self._jumped_from = identity(self.entry_list.row)
        typed = ["is:archived", *filters] if self.place == "archive" else filters
        self.entry_list.add_class("-finding")
        self.finder.open("".join(f"{each} " for each in typed))

    def action_open(self) -> None:
        if isinstance(self.entry_list.row, Section):
            self.action_unfold()
        else:
            self.post_message(self.Opened())

    def action_fold(self) -> None:
        if self.current and (section := self._listing.section_of(self.current)):
            self._listing.fold(section, True)
            self._list(section.key)

    def action_unfold(self) -> None:
        if isinstance(section := self.entry_list.row, Section):
            self._listing.fold(section, False)
            self._list(section.key)

    def action_fold_all(self) -> None:
        section = self._listing.section_of(self.current) if self.current else None
        self._listing.fold_all()
        self._list(identity(section or self.entry_list.row))

    def action_mark(self) -> None:
        self._toggle_mark()
        self.entry_list.move_by(1)

    def action_mark_all(self) -> None:
        self._listing.mark_all()
        self._list_in_place()

    def action_filter(self) -> None:
        self._explains_filters = True
        self.start_jump(*self._listing.view.filter.filters)
        self._list_in_place()

    def action_sort(self) -> None:
        choose_order(self.app, self._listing.view, self._change_view)

    def action_show_archive(self) -> None:
        self._visit("archive")

    def action_show_index_files(self) -> None:
        self._visit("index files")

    def action_clear(self) -> None:
        if self._listing.marked:
            self.unmark()
        elif self._listing.view.filter.filters:
            self._change_view(self._listing.view._replace(filter=Wanted()))
        else:
            self._visit("entries")

    @on(EntryList.Moved)
    def _announce_cursor(self) -> None:
        if self._landed.path != self.current_path:
            self._landed = Spot("")
        self.post_message(self.Highlighted(in_passing=self.finder.display))

    @on(EntryList.Clicked)
    def _click(self, message: EntryList.Clicked) -> None:
        if self.finder.display:
            return
        if message.to_mark:
            self._toggle_mark()
        elif message.twice:
            self.action_open()

    @on(EntryList.SectionClicked)
    def _fold_or_unfold(self, message: EntryList.SectionClicked) -> None:
        section, entry_list = message.section, self.entry_list
        self._listing.fold(section, section.key not in self._listing.folded)
        is_hidden = self.current in section.entries
        top = entry_list.scroll_y
        self._list(identity(section if is_hidden else entry_list.row))
        # The heading has to stay under the pointer, wherever the cursor is.
        entry_list.scroll_to(y=top, animate=False, immediate=True, force=True)

    @on(Finder.Found)
    def _show_found(self, message: Finder.Found) -> None:
        finder, entry_list = self.finder, self.entry_list
        is_shown = entry_list.rows and not message.is_new
        if not finder.display or (is_shown and entry_list.rows == finder.rows):
            return
        self._has_stepped &= not message.is_new
        if self._has_stepped:
            self._list_in_place()
        else:
            self._list(None if finder.is_asking else self._jumped_from)

    @on(JumpInput.Stepped)
    @job(holds_keys=True)
    async def _step(self, message: JumpInput.Stepped) -> None:
        """A step typed ahead of the body hits waits for them, or it would be lost."""
        if not (self._has_stepped or self.finder.has_several):
            await self.finder.searched_here()
            self._show_found(Finder.Found(is_new=False))
        self._has_stepped = True
        self.entry_list.move_by(message.rows)

    @on(JumpInput.Accepted)
    @job(replaces=True, holds_keys=True)
    async def _accept_when_answered(self) -> None:
        wanted = self.finder.wanted
        if not self._has_stepped:
            await self.finder.answered()
        if self.finder.display and wanted is self.finder.wanted:
            self._show_found(Finder.Found(is_new=False))
            self._accept_jump()

    def _accept_jump(self) -> None:
        """With no match the line stays open, or the next key would act on some other entry."""
        row, wanted, spot = self.entry_list.row, self.finder.wanted, self.spot
        if not self.finder.is_asking and self._explains_filters:
            self._change_view(View("entries", self._listing.view.order))
            self._cancel_jump()
        elif spot and isinstance(row, Entry):
            if wanted.filters:
                self._change_view(self._listing.view.filtered(wanted))
            self.select(spot.path, spot.line, spot.words)
        elif isinstance(row, Elsewhere):
            self._cancel_jump()
            path, line = row.match.entry.path, row.match.line
            self.app.post_message(StoreRequested(row.place, path, line, wanted.terms))
        elif isinstance(row, Session):
            self.post_message(SessionRequested(row.session, row.moment, wanted.words))
        elif row:
            self._cancel_jump()

    @on(JumpInput.Cancelled)
    def _cancel_jump(self) -> None:
        self._end_jump()
        self._list(self._jumped_from)

    def on_descendant_blur(self, event: events.DescendantBlur) -> None:
        # A click on a match takes the focus first, and needs the matches to stay where they are.
        is_left = self.app.app_focus and self.screen.is_current and not self.has_focus_within
        if self.finder.display and is_left:
            self._cancel_jump()

    def on_click(self) -> None:
        if self.finder.display and not self.finder.input.has_focus:
            self._has_stepped = True
            self.screen.set_focus(self.finder.input)
            self._accept_jump()

    def _end_jump(self) -> None:
        if self.screen.focused is self.finder.input:
            self.screen.set_focus(self)
        self._has_stepped = self._explains_filters = False
        self.entry_list.remove_class("-finding")
        self.finder.close()

    def _toggle_mark(self) -> None:
        if self.current and self.current.kind == "instructions":
            refuse(self, "Only entries can be marked.")
        elif self.current:
            self._listing.marked ^= {self.current.path}
            self._list_in_place()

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

    def _list_in_place(self) -> None:
        self._list(identity(self.entry_list.row), self.entry_list.cursor)

    def _list(self, wanted: object, otherwise: int = 0) -> None:
        """Fill the list, with the cursor on the row of that `identity` if there is one."""
        finder, entry_list = self.finder, self.entry_list
        is_finding = finder.is_asking or self._explains_filters
        rows = finder.rows if is_finding else self._listing.rows()
        entry_list.lit = finder.wanted.words
        above = 0 if is_finding else len(self._listing.rows_above())
        # With no row to go to, the cursor starts on an entry.
        entry_list.show(rows, wanted, otherwise if wanted else max(otherwise, above))
        self._is_bare = len(rows) == above <= 1
        is_empty = self._is_bare and not finder.is_looking
        entry_list.display, self.notice.display = bool(rows) or not is_empty, is_empty
        entry_list.set_class(is_empty, "-bare")
        if is_empty:
            view, snapshot = self._listing.view, self._snapshot
            self.notice.styles.padding = (0, 1) if self._explains_filters else None
            self.notice.update(
                finder_notice(self.app, finder)
                if is_finding
                else empty_notice(self.app, snapshot, view, self.opening, self._stranded)
            )
        where = "everywhere" if finder.is_wide else self.place
        words = [] if finder.display else self._listing.caption()
        if not (words or finder.display) and self.place != "entries":
            words = [f"{key_for(self.app, 'clear')} goes back"]
        titles = "Index" if where == "entries" else f"Index · {where}", " · ".join(words)
        # Setting either draws the whole pane again.
        if titles != self._titles:
            self._titles = titles
            self.border_title, self.border_subtitle = titles[0], Content(printable(titles[1]))
