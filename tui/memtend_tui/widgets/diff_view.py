"""A scrolling view of a whole diff or text, of any size."""

from collections.abc import Callable

from textual import work
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from memtend.base.errors import MemtendError
from memtend_tui.widgets.diff import SIGN_WIDTH, Line
from memtend_tui.widgets.wrapping import Row, wrap


class DiffView(ScrollView, can_focus=False):
    """Compares and wraps in a thread, and styles only the rows in sight."""

    ALLOW_SELECT = False
    DEFAULT_CSS = """
    DiffView {
        overflow-x: hidden;
        scrollbar-size-vertical: 1;
        scrollbar-gutter: stable;
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self._source: Callable[[], list[Line]] = list
        self._lines: list[Line] = []
        self._rows: list[Row] = []
        self._request = 0

    def show(self, source: Callable[[], list[Line]]) -> None:
        self._source = source
        self.scroll_to(y=0, animate=False)
        self._start()

    def on_resize(self) -> None:
        self._start()

    def render_line(self, y: int) -> Strip:
        number, width = self.scroll_offset.y + y, self.size.width
        if number >= len(self._rows):
            return Strip.blank(width, self.visual_style.rich_style)
        row = self._rows[number]
        content = self._lines[row.line].row(row)
        return Visual.to_strips(self, content, width, 1, self.visual_style, pad=True)[0]

    def _start(self) -> None:
        self._request += 1
        if width := self.scrollable_content_region.width:
            self._lay_out(self._request, self._source, width)

    @work(thread=True, exclusive=True, group="diff")
    def _lay_out(self, request: int, source: Callable[[], list[Line]], width: int) -> None:
        try:
            lines = source()
        except MemtendError as error:
            lines = [Line("", str(error))]
        rows: list[Row] = []
        for number, line in enumerate(lines):
            if request != self._request:
                return
            rows += wrap(number, line.text, max(width - SIGN_WIDTH, 2))
        self.call_later(self._present, request, lines, rows)

    def _present(self, request: int, lines: list[Line], rows: list[Row]) -> None:
        if request == self._request:
            self._lines, self._rows = lines, rows
            self.virtual_size = Size(self.scrollable_content_region.width, len(rows))
            self.refresh()
