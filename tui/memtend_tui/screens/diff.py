"""The whole diff of a plan."""

from collections.abc import Callable
from typing import TypeVar

from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget

from memtend.store.operations import Plan
from memtend.store.store import Store
from memtend_tui.actions import bindings_for
from memtend_tui.screens.subscreen import Subscreen
from memtend_tui.untrusted import plain
from memtend_tui.widgets.bars import KeyBar
from memtend_tui.widgets.diff import DiffView, Line, compare
from memtend_tui.widgets.navigation import TextKeys

T = TypeVar("T")


class PreviewScreen(TextKeys, Subscreen[T]):
    """A diff that fills the screen, with these widgets below it."""

    def __init__(self, title: Content | None = None, *below: Widget) -> None:
        super().__init__()
        self._view = DiffView().add_class("pane", "-chosen")
        self._view.border_title = title
        self._below = below

    @property
    def text_view(self) -> DiffView:
        return self._view

    def compose(self) -> ComposeResult:
        yield self._view
        yield from self._below
        yield KeyBar()


class DiffScreen(PreviewScreen[None]):
    BINDINGS = bindings_for("text")

    def __init__(self, title: Content, source: Callable[[], list[Line]]) -> None:
        super().__init__(title)
        self._source = source

    def on_mount(self) -> None:
        self._view.show(self._source)


def plan_diff(store: Store, plan: Plan, context: int = 0) -> list[Line]:
    """Each file's changes under a line that names it."""
    # Live shows diffs too, and should not wait for the checks to load.
    from memtend.sweep.ledger import preview

    lines = []
    for file in preview(store, plan):
        lines += [Line("", plain(file.title)), *compare(file.before, file.after, context)]
    return lines
