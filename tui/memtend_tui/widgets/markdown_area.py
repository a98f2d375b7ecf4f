"""A text area for Markdown files that gives back every untouched byte as it was."""

from rich.text import Text
from textual import events
from textual.widgets import TextArea

from memtend.folder.link_syntax import Link
from memtend_tui.widgets.highlighting import (
    HIGHLIGHT_CLASSES,
    HIGHLIGHT_CSS,
    Highlighter,
    Span,
    header_length,
    highlighted,
)
from memtend_tui.widgets.verbatim import Verbatim


class MarkdownArea(TextArea):
    """Use `load_file` and `file_text` in place of `load_text` and `text`."""

    COMPONENT_CLASSES = HIGHLIGHT_CLASSES
    DEFAULT_CSS = f"""
    MarkdownArea {{
        padding: 0 0 0 1;
        scrollbar-size-vertical: 1;
    }}
    {HIGHLIGHT_CSS}
    """

    def __init__(self) -> None:
        self._verbatim = Verbatim("")
        self._highlighted_lines: list[str] = []
        self._highlighter = Highlighter([])
        self._drawn: dict[int, Text] = {}
        super().__init__(compact=True, highlight_cursor_line=False)
        self.cursor_blink = False
        self.header_is_form = False

    def load_file(self, text: str) -> None:
        self._verbatim = Verbatim(text)
        self._highlighted_lines = []
        self.load_text(self._verbatim.editable)

    @property
    def file_text(self) -> str:
        return self._verbatim.restore(self.text)

    @property
    def link_at_cursor(self) -> Link | None:
        row, column = self.cursor_location
        links = Highlighter(self.document.lines).links(row)
        return next((link for link in links if link.start <= column <= link.end), None)

    def get_line(self, line_index: int) -> Text:
        if self._highlighted_lines != self.document.lines:
            self._highlighted_lines = list(self.document.lines)
            self._highlighter = Highlighter(self._highlighted_lines)
            self._drawn.clear()
        # A wrapped line is asked for once for each of its rows.
        if line_index not in self._drawn:
            links = self._highlighter.links(line_index)
            spans = self._highlighter.spans(line_index)
            spans += [
                Span(link.start, link.end, "link") for link in links if link.kind != "mention"
            ]
            text = self._verbatim.visible(self._highlighted_lines[line_index])
            self._drawn[line_index] = highlighted(self, text, spans)
        return self._drawn[line_index].copy()

    def on_key(self, event: events.Key) -> None:
        """In a form, enter goes to the next field, and from the last one to the body."""
        if event.key != "enter" or not self.header_is_form:
            return
        lines, row = self.document.lines, self.cursor_location[0] + 1
        length = header_length(lines)
        if row < length:
            event.stop()
            event.prevent_default()
            self.move_cursor((row, len(lines[row])) if row < length - 1 else (length + 1, 0))

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._drawn.clear()
