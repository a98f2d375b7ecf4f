"""The Index pane: every entry, in the order in which the agent meets them."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events, getters, on
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, Static

from memtend.base.clock import MINUTE
from memtend.base.text import printable
from memtend.folder.entry import Entry
from memtend.folder.layout import is_archived
from memtend.search.jump import JumpIndex
from memtend.store.store import Store
from memtend_tui.actions import bindings_for
from memtend_tui.panes.index_empty import empty_notice
from memtend_tui.panes.index_jump import JumpInput
from memtend_tui.panes.index_list import EntryList
from memtend_tui.panes.index_menus import choose_filter, choose_order
from memtend_tui.panes.index_row import WIDEST_TYPE
from memtend_tui.panes.index_view import Place, Row, View


class IndexPane(Vertical, can_focus=True):
    BINDINGS = bindings_for("index")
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

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.opening = True
        self._store = store
        self._view = View()
        self._entries: Sequence[Entry] = []
        self._jump_index: JumpIndex | None = None
        self._left_at: dict[Place, str | None] = {}
        self._jumped_from: str | None = None

    def compose(self) -> ComposeResult:
        with HorizontalGroup(id="jump"):
            yield Static("/")
            yield JumpInput()
        yield EntryList()
        yield Static(id="notice")

    def on_mount(self) -> None:
        self.set_interval(MINUTE, self.entry_list.refresh)

    @property
    def current(self) -> Entry | None:
        return self.entry_list.current

    @property
    def current_path(self) -> str | None:
        return self.current.path if self.current else None

    @property
    def place(self) -> Place:
        return self._view.place

    @property
    def selection(self) -> list[Entry]:
        """The marked entries, or else the current one."""
        if marked := self.entry_list.marked:
            return [entry for entry in self._entries if entry.path in marked]
        return [self.current] if self.current else []

    def reload(self) -> None:
        self._read()
        self._list(self.current_path, self.entry_list.cursor)

    def show_unseen(self, paths: set[str]) -> None:
        # In place: the filter for new changes looks at this very set.
        self.entry_list.unseen.clear()
        self.entry_list.unseen.update(paths)
        self.entry_list.refresh()

    def select(self, path: str) -> None:
        """Put the cursor on `path`, leaving whatever view hides it."""
        entry = self._store.catalog.entry(path)
        if entry is None:
            return
        self._end_jump()
        if entry.kind != "entry":
            self._go_to("index files")
        else:
            self._go_to("archive" if is_archived(path) else "entries")
        if not self._view.narrow([entry]):
            self._view = self._view._replace(criteria=())
        self._list(path)

    def reveal(self, path: str) -> None:
        """Put the cursor on `path` if it is listed."""
        if (position := self.entry_list.position_of(path)) is not None:
            self.entry_list.move_to(position)

    def unmark(self) -> None:
        self.entry_list.marked.clear()
        self._list(self.current_path)

    def start_jump(self) -> None:
        self._jumped_from = self.current_path
        self.jump_line.display = True
        self.screen.set_focus(self.jump_input)
        # Built between `/` and the first letter, where nobody waits for it.
        self.call_after_refresh(self._jumper)

    def action_down(self) -> None:
        self.entry_list.move_by(1)

    def action_up(self) -> None:
        self.entry_list.move_by(-1)

    def action_top(self) -> None:
        self.entry_list.move_to(0)

    def action_bottom(self) -> None:
        self.entry_list.move_to(len(self.entry_list.rows))

    def action_next_page(self) -> None:
        self.entry_list.move_by(self.entry_list.size.height)

    def action_previous_page(self) -> None:
        self.entry_list.move_by(-self.entry_list.size.height)

    def action_open(self) -> None:
        self.post_message(self.Opened())

    def action_mark(self) -> None:
        self._toggle_mark()
        self.entry_list.move_by(1)

    def action_mark_all(self) -> None:
        listed = {entry.path for entry in self._view.narrow(self._entries)}
        self.entry_list.marked = set() if listed == self.entry_list.marked else listed
        self._list(self.current_path)

    def action_filter(self) -> None:
        choose_filter(
            self.app, self._view, self._entries, self.entry_list.unseen, self._change_view
        )

    def action_sort(self) -> None:
        choose_order(self.app, self._view, self._change_view)

    def action_show_archive(self) -> None:
        self._visit("entries" if self.place == "archive" else "archive")

    def action_show_index_files(self) -> None:
        self._visit("entries" if self.place == "index files" else "index files")

    def action_clear(self) -> None:
        if self.entry_list.marked:
            self.unmark()
        elif self._view.criteria:
            self._change_view(self._view._replace(criteria=()))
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
            self.entry_list.marked ^= {self.current.path}
            self._caption()

    def _change_view(self, view: View) -> None:
        if view.place != self.place:
            self._go_to(view.place)
        keep = self.current_path if view.order == self._view.order else None
        self._view = view
        # A marked entry that the filter hides would be pruned unseen.
        self.entry_list.marked &= {entry.path for entry in view.narrow(self._entries)}
        self._list(keep)

    def _visit(self, place: Place) -> None:
        self._go_to(place)
        self._list(self._left_at[place] if place in self._left_at else None)

    def _go_to(self, place: Place) -> None:
        self._left_at[self.place] = self.current_path
        if place != self.place:
            self._view = View(place, self._view.order)
            self._read()
            self.refresh_bindings()

    def _read(self) -> None:
        catalog = self._store.catalog
        if self.place == "index files":
            main = catalog.index_state().path
            self._entries = sorted(self._documents(), key=lambda entry: entry.path != main)
        else:
            self._entries = catalog.entries(archived=self.place == "archive")
        self._jump_index = None
        types = {entry.type for entry in self._entries}
        self.entry_list.type_width = min(max(map(len, types), default=0), WIDEST_TYPE)
        if self.entry_list.marked:
            self.entry_list.marked &= {entry.path for entry in self._entries}

    def _documents(self) -> list[Entry]:
        return [entry for entry in self._store.catalog.documents() if not entry.archived]

    def _jumper(self) -> JumpIndex:
        if self._jump_index is None:
            documents = self._documents() if self.place == "entries" else []
            self._jump_index = JumpIndex([*self._entries, *documents])
        return self._jump_index

    def _list(self, path: str | None, otherwise: int = 0) -> None:
        """Fill the list, with the cursor on `path` if that is in it."""
        entry_list = self.entry_list
        entry_list.lit = query = self.jump_input.value.strip()
        rows: Sequence[Row]
        if query:
            rows = self._jumper().find(query)
        else:
            has_index = self._store.catalog.index_state().path is not None
            rows = self._view.arrange(self._entries, has_index)
        entry_list.rows = rows
        position = entry_list.position_of(path) if path else None
        entry_list.show(rows, otherwise if position is None else position)
        entry_list.display = bool(rows)
        self.notice.display = not rows
        if not rows:
            self.notice.update(
                empty_notice(self, self._store.root, self._view, query, self.opening)
            )
        self._caption()

    def _caption(self) -> None:
        words = self._view.caption
        if self.entry_list.lit:
            words = [f"{len(self.entry_list.rows):,} found"]
        elif self._view.criteria:
            words.append(f"{len(self._view.narrow(self._entries)):,} of {len(self._entries):,}")
        if marked := len(self.entry_list.marked):
            words.insert(0, f"{marked:,} marked")
        self.border_subtitle = Content(printable(" · ".join(words)))
