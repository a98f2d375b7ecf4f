"""The one place beside the panes: sessions, people, the week and stores, with the same keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from memtend.store.store import Store
from memtend_tui.actions import BY_ID, bindings_for
from memtend_tui.screens.browser import Browser
from memtend_tui.widgets.bars import clickable, offer
from memtend_tui.widgets.lists import Item, JumpInput
from memtend_tui.widgets.reader import Reader

T = TypeVar("T")

# Each is named for the action of the panes that opens it.
TABS = {"sessions": "Sessions", "entities": "People", "review": "Week", "stores": "Stores"}


@dataclass
class TabRequested(Message):
    tab: str


class TabBar(Widget):
    ALLOW_SELECT = False

    def __init__(self, current: str) -> None:
        super().__init__()
        self.auto_links = False
        self._current = current

    def render(self) -> Content:
        return Content("  ").join(map(self._label, TABS))

    def _label(self, tab: str) -> Content:
        label = offer(self.app, f"{tab}_tab", TABS[tab])
        if tab == self._current:
            label = Content.styled(label.plain, "bold underline $primary")
        return clickable(label, f"screen.{tab}_tab") + " "


class Tab(Browser[T]):
    """`TAB` is one of `TABS`. Typing narrows the list, unless a subclass has its own search."""

    BINDINGS = bindings_for("tabs")
    TAB: ClassVar[str]
    SOUGHT: ClassVar[str] = "words in this list"

    def __init__(self, store: Store, detail: Reader) -> None:
        super().__init__(store, detail)
        self.typed = JumpInput(self.SOUGHT)
        self.typed.display = False
        self._all: tuple[Sequence[Item[T]], Content] = (), Content()

    def compose(self) -> ComposeResult:
        yield TabBar(self.TAB)
        yield from super().compose()

    def on_mount(self) -> None:
        self.listing.mount(self.typed, before=0)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action not in BY_ID if self.focused is self.typed else self.allows(action)

    def allows(self, action: str) -> bool | None:
        """None keeps a key out of the footer, but does not make it look like prose."""
        return True

    def show(self, items: Sequence[Item[T]], if_none: Content, position: int | None = None) -> None:
        self._all = items, if_none
        self.items.lit = query = self.typed.value.strip()
        if query and items:
            items, if_none = self.narrowed(items, query), Content("Nothing matches.")
        super().show(items, if_none, position)

    def narrowed(self, items: Sequence[Item[T]], query: str) -> Sequence[Item[T]]:
        def fits(item: Item[T]) -> bool:
            text = f"{item.title} {item.tag} {item.detail}".casefold()
            return not item.heading and all(word in text for word in query.casefold().split())

        return list(filter(fits, items))

    def search(self) -> None:
        self.show(*self._all, position=0)

    async def open_found(self) -> None:
        await self.run_action(self.OPENS)

    def action_search_sessions(self) -> None:
        self.say("")
        self.typed.display = True
        self.set_focus(self.typed)

    def action_sessions_tab(self) -> None:
        self._go_to("sessions")

    def action_entities_tab(self) -> None:
        self._go_to("entities")

    def action_review_tab(self) -> None:
        self._go_to("review")

    def action_stores_tab(self) -> None:
        self._go_to("stores")

    def action_next_tab(self, step: int = 1) -> None:
        tabs = list(TABS)
        self._go_to(tabs[(tabs.index(self.TAB) + step) % len(tabs)])

    def action_previous_tab(self) -> None:
        self.action_next_tab(-1)

    def action_close(self) -> None:
        if self.typed.display:
            self._drop_search()
        else:
            self.dismiss()

    def _go_to(self, tab: str) -> None:
        if tab != self.TAB:
            self.app.screen_stack[0].post_message(TabRequested(tab))

    @on(Input.Changed)
    def _search_again(self) -> None:
        self.search()

    @on(JumpInput.Stepped)
    def _step(self, message: JumpInput.Stepped) -> None:
        self.items.move_by(message.rows)

    @on(JumpInput.Accepted)
    async def _accept_search(self) -> None:
        self.set_focus(None)
        await self.open_found()

    @on(JumpInput.Cancelled)
    def _drop_search(self) -> None:
        self.set_focus(None)
        self.typed.display = False
        self.typed.value = ""
