"""The whole diff of one change, over the main screen."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen

from memtend_tui.actions import bindings_for
from memtend_tui.bars.keys import KeyBar
from memtend_tui.widgets.diff import Line
from memtend_tui.widgets.diff_view import DiffView


class DiffScreen(Screen[None]):
    BINDINGS = bindings_for("diff")
    DEFAULT_CSS = """
    DiffScreen DiffView {
        border: round $border;
        padding-left: 1;
    }
    """

    def __init__(self, title: Content, source: Callable[[], list[Line]]) -> None:
        super().__init__()
        self._view = DiffView()
        self._view.border_title = title
        self._source = source

    def compose(self) -> ComposeResult:
        yield self._view
        yield KeyBar()

    def on_mount(self) -> None:
        self._view.show(self._source)

    def action_diff_down(self) -> None:
        self._view.scroll_down(animate=False)

    def action_diff_up(self) -> None:
        self._view.scroll_up(animate=False)

    def action_diff_page_down(self) -> None:
        self._view.scroll_page_down(animate=False)

    def action_diff_page_up(self) -> None:
        self._view.scroll_page_up(animate=False)

    def action_diff_top(self) -> None:
        self._view.scroll_home(animate=False)

    def action_diff_bottom(self) -> None:
        self._view.scroll_end(animate=False)

    def action_close_diff(self) -> None:
        self.dismiss()
