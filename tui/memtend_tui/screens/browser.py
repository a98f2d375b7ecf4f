"""What the screens with a list beside a preview have in common."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import Static

from memtend.base.characters import printable
from memtend.base.errors import BusyError
from memtend.history.records import Operation
from memtend.store.store import Store
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import job, run
from memtend_tui.messages import Decided, EntryRequested
from memtend_tui.screens.subscreen import DecisionScreen
from memtend_tui.untrusted import plain
from memtend_tui.widgets.bars import KeyBar
from memtend_tui.widgets.lists import CursorList, Item, ItemList
from memtend_tui.widgets.navigation import ListKeys
from memtend_tui.widgets.reader import Reader

T = TypeVar("T")
Undo = Callable[[], Operation | None]


class Browser(ListKeys, DecisionScreen, Generic[T]):
    """`OPENS` is the action of a double click."""

    BINDINGS = bindings_for("list", "browser")
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-stacked"), (100, "-side-by-side")]
    OPENS: ClassVar[str]

    def __init__(self, store: Store, detail: Reader) -> None:
        super().__init__()
        self.store = store
        self.items: ItemList[T] = ItemList()
        self.detail = detail.add_class("pane")
        self._empty = Static(id="empty")
        self._news = Static(id="news")
        self.listing = Vertical(self.items, self._empty, id="listing", classes="pane -chosen")
        self._undos: list[tuple[int, Undo]] = []
        # Where the cursor goes when the list is next shown.
        self._return_to: int | None = None

    @property
    def cursor_list(self) -> ItemList[T]:
        return self.items

    def compose(self) -> ComposeResult:
        yield Container(self.listing, self.detail)
        yield self._news
        yield KeyBar()

    def preview(self, value: T) -> object:
        raise NotImplementedError

    def show(self, items: Sequence[Item[T]], if_none: Content, position: int | None = None) -> None:
        self._empty.update(if_none)
        self.listing.set_class(not items, "-empty")
        self.detail.display = bool(items)
        self.items.show(items, self._return_to if position is None else position)
        self._return_to = None

    def say(self, news: str, style: str = "$success") -> None:
        self._news.update(Content.styled(printable(news), style))

    def show_news(self, news: Content) -> None:
        self._news.update(news)

    @job("Saving", writes=True)
    async def write(
        self, change: Callable[[], Operation], then: Callable[[], object] | None = None
    ) -> None:
        """An answer that changes the folder. `then` is called if it went through."""
        place = self.items.cursor
        operation = await run(change)
        if operation.id:
            self._undos.append((place, self.store.undo))
        self._announce(operation, then)

    @job("Saving", writes=True)
    async def decide(
        self, summary: str, do: Callable[[], Undo], then: Callable[[], object] | None = None
    ) -> None:
        """An answer that changes no file. `do` returns the way to take it back."""
        self._undos.append((self.items.cursor, await run(do)))
        self._announce(Operation(0, "reject", summary, ()), then)

    @job("Undoing", writes=True)
    async def action_undo_answer(self) -> None:
        if self._undos:
            self._announce(await self._undo() or Operation(0, "undo", "taken back", ()))
        else:
            self.say("Nothing to undo here.", "$text-muted")

    def go_to_entry(self, path: str) -> None:
        panes = self.app.screen_stack[0]
        panes.pop_until_active()
        panes.post_message(EntryRequested(path))

    @job("Undoing", writes=True)
    async def take_back(self) -> None:
        if self._undos:
            await self._undo()
        self.say("")
        self.reload()

    def action_detail_down(self) -> None:
        self.detail.scroll_page_down(animate=False)

    def action_detail_up(self) -> None:
        self.detail.scroll_page_up(animate=False)

    @on(CursorList.Moved)
    def _follow_cursor(self) -> None:
        self.refresh_bindings()
        if (value := self.items.current) is not None:
            self.preview(value)

    @on(CursorList.Clicked)
    async def _open_clicked(self, click: CursorList.Clicked) -> None:
        if click.twice:
            await self.run_action(self.OPENS)

    async def _undo(self) -> Operation | None:
        place, undo = self._undos.pop()
        try:
            operation = await run(undo)
        except BusyError:
            self._undos.append((place, undo))
            raise
        self._return_to = place
        return operation

    def _announce(self, operation: Operation, then: Callable[[], object] | None = None) -> None:
        if then:
            then()
        self.reload()
        self.app.post_message(Decided(operation))
        self.say(f"✓ {plain(operation.summary)}")
