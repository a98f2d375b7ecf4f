"""A file's text, shown literally, with highlighting and links to follow."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from rich.cells import cell_len
from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from memtend.base.characters import printable
from memtend.folder.link_syntax import Link
from memtend_tui.untrusted import plain
from memtend_tui.widgets.highlighting import (
    HIGHLIGHT_CLASSES,
    HIGHLIGHT_CSS,
    Highlighter,
    Span,
    highlighted,
)
from memtend_tui.widgets.wrapping import Row, wrap

Resolve = Callable[[Link], str | None]


class Anchor(NamedTuple):
    """Where a link stands in the text, and the path it leads to, if any."""

    line: int
    start: int
    end: int
    path: str | None


class Reader(ScrollView, can_focus=False):
    """Wraps and highlights only as far as is scrolled, so a long file opens like a short one."""

    COMPONENT_CLASSES = HIGHLIGHT_CLASSES
    DEFAULT_CSS = f"""
    Reader {{
        height: 1fr;
        padding-left: 1;
        overflow-x: hidden;
        scrollbar-size-vertical: 1;
        scrollbar-gutter: stable;
    }}
    {HIGHLIGHT_CSS}
    """

    @dataclass
    class LinkFollowed(Message):
        path: str

    def __init__(self) -> None:
        super().__init__()
        self.selected: Anchor | None = None
        self._background = Style()
        self._load("", None, (), ())

    def show(
        self,
        text: str,
        resolve: Resolve | None = None,
        backlinks: Sequence[str] = (),
        facts: Sequence[str] = (),
    ) -> None:
        """Show `text` from its top. `resolve` makes its links live; the rest follows its end."""
        self._load(text, resolve, backlinks, facts)
        self._rewrap(top_line=0)

    @property
    def top_line(self) -> int:
        """The line of the text that is at the top of the view."""
        return self._rows[min(self.scroll_offset.y, len(self._rows) - 1)].line if self._rows else 0

    @property
    def current_line(self) -> int:
        """The line that is pointed at, or else the top one."""
        return self.top_line if self._pointed is None else self._pointed

    def point_at(self, line: int | None, words: Sequence[str] = ()) -> None:
        """Bring `line` into view, and mark `words` wherever they stand, in any letter case."""
        pattern = "|".join(map(re.escape, filter(None, words)))
        if (line, pattern) != (self._pointed, self._words):
            self._pointed, self._words = line, pattern
            self.go_to_line(max((line or 0) - 2, 0))
            self.refresh()

    def go_to_line(self, line: int) -> None:
        self._scroll_to_row(self._row_of(line, 0))

    def scroll_end(self, *_: object, **__: object) -> None:
        """Wraps all the text first, since its height is a guess until then."""
        self.go_to_line(len(self._lines))

    def select_link(self, step: int) -> bool:
        """Select the next (1) or previous (-1) link. False if none leads anywhere."""
        lines = range(len(self._lines))
        anchors = [anchor for line in lines for anchor in self._anchors(line) if anchor.path]
        if not anchors:
            return False
        if self.selected in anchors:
            position = anchors.index(self.selected) + step
        else:
            position = sum(anchor.line < self.top_line for anchor in anchors) + min(step, 0)
        self.selected = anchor = anchors[position % len(anchors)]
        row = self._row_of(anchor.line, anchor.start)
        self.scroll_to_region(Region(0, row, 1, 2), animate=False, force=True, immediate=True)
        self.refresh()
        return True

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual works this style out anew each time, which costs more than drawing a row.
        self._background = self.rich_style
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        if y >= len(self._rows):
            return Strip.blank(self._width, self._background)
        line, start, end, indent = self._rows[y]
        spans = self._spans(line)
        if self.selected and self.selected.line == line:
            spans = [*spans, Span(self.selected.start, self.selected.end, "selected-link")]
        if self._words:
            found = re.finditer(self._words, self._lines[line][start:end], re.IGNORECASE)
            spans = [*spans, *(Span(start + m.start(), start + m.end(), "match") for m in found)]
        text = highlighted(self, self._lines[line][start:end], spans, start)
        text.pad_left(indent)
        text.truncate(self._width, pad=True)
        return Strip(text.render(self.app.console)).apply_style(self._background)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        self._wrap_past(round(new_value))
        super().watch_scroll_y(old_value, new_value)

    def on_resize(self) -> None:
        if self._width != self.scrollable_content_region.width:
            self._rewrap(self.top_line)
        self._wrap_past(self.scroll_offset.y)

    def on_click(self, event: events.Click) -> None:
        x, y = event.offset - self.gutter.top_left + self.scroll_offset
        if not 0 <= y < len(self._rows):
            return
        row = self._rows[y]
        for anchor in self._anchors(row.line):
            left, right = (
                row.indent + cell_len(self._lines[row.line][row.start : min(column, row.end)])
                for column in (anchor.start, anchor.end)
            )
            if anchor.path and left <= x < right:
                self.post_message(self.LinkFollowed(anchor.path))

    def _load(
        self, text: str, resolve: Resolve | None, backlinks: Sequence[str], facts: Sequence[str]
    ) -> None:
        self.selected = None
        self._pointed: int | None = None
        self._words = ""
        self._resolve = resolve
        self._lines: list[str] = printable(text).expandtabs(4).removesuffix("\n").split("\n")
        self._text_length = len(self._lines)
        self._highlighter = Highlighter(self._lines)
        self._known_spans: dict[int, list[Span]] = {}
        self._known_anchors: dict[int, list[Anchor]] = {}
        if facts:
            self._lines += ["", "── about", *facts]
        if backlinks:
            self._lines += ["", "── linked from"]
        for path in backlinks:
            line, label = len(self._lines), f"← {plain(path)}"
            self._known_anchors[line] = [Anchor(line, 2, len(label), path)]
            self._lines.append(label)
        self._width = 0
        self._rows: list[Row] = []
        self._rows_ahead: Iterator[Row] = iter(())

    def _anchors(self, line: int) -> list[Anchor]:
        if line not in self._known_anchors and self._resolve and line < self._text_length:
            self._known_anchors[line] = [
                Anchor(line, link.start, link.end, path)
                for link in self._highlighter.links(line)
                # A file name in prose is a link only if the store has such a file.
                if (path := self._resolve(link)) or link.kind != "mention"
            ]
        return self._known_anchors.get(line, [])

    def _spans(self, line: int) -> list[Span]:
        if line not in self._known_spans:
            if line < self._text_length:
                spans = self._highlighter.spans(line)
            else:
                spans = [Span(0, len(self._lines[line]), "mark")]
            self._known_spans[line] = spans + [
                Span(anchor.start, anchor.end, "link" if anchor.path else "broken-link")
                for anchor in self._anchors(line)
            ]
        return self._known_spans[line]

    def _rewrap(self, top_line: int) -> None:
        # A hidden reader has no width. It keeps its place until it is shown and wrapped anew.
        self._width = width = self.scrollable_content_region.width or 80
        self._rows = []
        self._rows_ahead = chain.from_iterable(
            wrap(number, line, width) for number, line in enumerate(self._lines)
        )
        self.go_to_line(top_line)
        self.refresh()

    def _row_of(self, line: int, column: int) -> int:
        """The row that shows this character, or the last row."""
        self._wrap_past(0)
        row = 0
        while row + 1 < len(self._rows) and self._rows[row + 1][:2] <= (line, column):
            row += 1
            self._rows.extend(islice(self._rows_ahead, 1))
        self._wrap_past(row)
        return row

    def _scroll_to_row(self, row: int) -> None:
        self.scroll_to(y=row, animate=False, force=True, immediate=True)

    def _wrap_past(self, row: int) -> None:
        """Wrap enough to page down from `row`, and guess the height of the rest."""
        wanted = row + 2 * self.size.height + 2
        self._rows.extend(islice(self._rows_ahead, max(wanted - len(self._rows), 0)))
        if self._rows:
            line, _, end, _ = self._rows[-1]
            lines = self._lines[line:]
            rest = len(lines) - 1 + (sum(map(len, lines)) - end) // self._width
            self.virtual_size = Size(self._width, len(self._rows) + rest)
