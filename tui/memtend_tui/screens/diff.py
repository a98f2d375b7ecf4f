"""The whole diff of one change, over the main screen."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.content import Content

from memtend_tui.actions import bindings_for
from memtend_tui.screens.subscreen import Subscreen
from memtend_tui.widgets.bars import KeyBar
from memtend_tui.widgets.diff import DiffView, Line
from memtend_tui.widgets.navigation import TextKeys


class DiffScreen(TextKeys, Subscreen[None]):
    BINDINGS = bindings_for("text")

    def __init__(self, title: Content, source: Callable[[], list[Line]]) -> None:
        super().__init__()
        self._view = DiffView().add_class("pane", "-chosen")
        self._view.border_title = title
        self._source = source

    @property
    def text_view(self) -> DiffView:
        return self._view

    def compose(self) -> ComposeResult:
        yield self._view
        yield KeyBar()

    def on_mount(self) -> None:
        self._view.show(self._source)
