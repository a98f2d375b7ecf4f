"""A text to read, as it was written or rendered, with links to follow and words to copy."""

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
from textual.selection import Selection
from textual.strip import Strip

from memtend.base.characters import spelt_out
from memtend.folder.link_syntax import Link
from memtend_tui.widgets.highlighting import (
    HIGHLIGHT_CLASSES,
    HIGHLIGHT_CSS,
    Highlighter,
    Span,
    highlighted,
)
from memtend_tui.widgets.rendering import Line
from memtend_tui.widgets.wrapping import Row, wrap

Resolve = Callable[[Link], str | None]

_ROWS_ABOVE = 2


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
        self._resolve: Resolve | None = None
        self._written = [""]
        self._rendered: Sequence[Line] = ()
        # The line of the file that is pointed at, and a pattern for the words to mark.
        self._pointer: tuple[int | None, str] = None, ""
        self._pointed: tuple[int, int] | None = None
        self._must_show_pointer = False
        self._height = 0
        self._load(80)

    def show(
        self, text: str | Sequence[Line], resolve: Resolve | None = None, *, again: bool = False
    ) -> None:
        """Show a text as it was written, or its rendered lines. `resolve` makes links live.

        If it is the same file `again`, the place and what is pointed at stay.
        """
        self._resolve = resolve
        top_line, self._pointer = (self.top_line, self._pointer) if again else (0, (None, ""))
        if isinstance(text, str):
            self._written = spelt_out(text).expandtabs(4).removesuffix("\n").split("\n")
        self._rendered = () if isinstance(text, str) else text or [Line()]
        if self.is_attached and self.text_selection:
            self.screen.clear_selection()
        self._rewrap(top_line)

    @property
    def top_line(self) -> int:
        """Which of the lines on show is at the top of the view."""
        return self._rows[min(self.scroll_offset.y, len(self._rows) - 1)].line if self._rows else 0

    @property
    def file_line(self) -> int:
        """The line of the file that is pointed at, if that is in view, or else the top one."""
        in_view = self._rows[self.scroll_offset.y :][: max(self.size.height, 1)]
        if self._pointed and any(row.line == self._pointed[0] for row in in_view):
            return self._pointer[0] or 0
        if not self._rendered:
            return self.top_line
        below = (line.sources[0][1] for line in self._shown[self.top_line :] if line.sources)
        return next(below, 0) if self.scroll_offset.y else 0

    def go_to_file_line(self, line: int) -> None:
        self._scroll_to_row(self._row_of(*self._place_of(line)) if line else 0)

    def point_at(self, line: int | None, words: Sequence[str] = ()) -> None:
        """Bring this line of the file into view, and mark `words` in any letter case."""
        pointer = line, "|".join(map(re.escape, filter(None, words)))
        if pointer != self._pointer:
            self._pointer, self._must_show_pointer = pointer, pointer != (None, "")
            self._find_pointed()
            self._show_pointer()
            self.refresh()

    def height_at(self, width: int, most: int) -> int:
        """How many rows the text needs in a reader of this outer width, up to `most`."""
        width = max(width - self.gutter.width - self.styles.scrollbar_size_vertical, 1)
        lines = self._rendered or map(Line, self._written)
        rows = (wrap(0, line.text, width, line.hanging) for line in lines if width in line.widths)
        return sum(1 for _ in islice(chain.from_iterable(rows), most))

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        spans = ((text, selection.get_span(line)) for line, text in enumerate(self._lines))
        parts = (text[span[0] : None if span[1] < 0 else span[1]] for text, span in spans if span)
        return "\n".join(parts), "\n"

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
        text = highlighted(
            self, self._lines[line][start:end], self._all_spans(line, start, end), start
        )
        if (selection := self.text_selection) and (span := selection.get_span(line)):
            style = self.screen.get_component_rich_style("screen--selection")
            last = end if span[1] < 0 else span[1]
            text.stylize(
                Style(bgcolor=style.bgcolor), max(span[0] - start, 0), max(last - start, 0)
            )
        text.truncate(self._width - indent, pad=True)
        hanging = (self._shown[line].hanging if self._rendered else "") or ""
        margin = highlighted(self, hanging[:indent].ljust(indent), [Span(0, indent, "mark")])
        strip = Strip(text.render(self.app.console)).apply_offsets(start, line)
        if indent:
            before = Strip(margin.render(self.app.console)).apply_offsets(start - indent, line)
            strip = Strip.join([before, strip])
        return strip.apply_style(self._background)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        self._wrap_past(round(new_value))
        super().watch_scroll_y(old_value, new_value)

    def on_resize(self) -> None:
        # A notice that comes above the text must not push its end out of view.
        was_at_end = 0 < len(self._rows) - self._height <= self.scroll_offset.y
        self._height = self.size.height
        if self._width != self.scrollable_content_region.width:
            self._rewrap(self.top_line)
        if was_at_end:
            self.scroll_end()
        self._wrap_past(self.scroll_offset.y)
        self._show_pointer()
        # Rows that a greater height uncovers were drawn before they were wrapped.
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        x, y = event.offset - self.gutter.top_left + self.scroll_offset
        if not 0 <= y < len(self._rows) or self.text_selection:
            return
        row = self._rows[y]
        for anchor in self._anchors(row.line):
            left, right = (
                row.indent + cell_len(self._lines[row.line][row.start : min(column, row.end)])
                for column in (anchor.start, anchor.end)
            )
            if anchor.path and left <= x < right:
                self.post_message(self.LinkFollowed(anchor.path))

    def _load(self, width: int) -> None:
        self.selected = None
        self._width = width
        self._shown = [line for line in self._rendered if width in line.widths]
        self._lines = [line.text for line in self._shown] if self._rendered else self._written
        self._highlighter = Highlighter(self._lines)
        self._known_spans: dict[int, list[Span]] = {}
        self._known_anchors: dict[int, list[Anchor]] = {}
        self._rows: list[Row] = []
        self._rows_ahead: Iterator[Row] = chain.from_iterable(
            wrap(number, line, width, self._shown[number].hanging if self._rendered else None)
            for number, line in enumerate(self._lines)
        )
        self._find_pointed()

    def _place_of(self, wanted: int) -> tuple[int, int]:
        """The line and column that show this line of the file, or else the nearest before it."""
        if not self._rendered:
            return min(wanted, len(self._lines) - 1), 0
        places = (
            (wanted - source, number, column)
            for number, line in enumerate(self._shown)
            for column, source in line.sources
            if source <= wanted
        )
        return min(places, default=(0, 0, 0))[1:]

    def _find_pointed(self) -> None:
        line, words = self._pointer
        self._pointed = None if line is None else self._place_of(line)
        if self._pointed and words:
            number, column = self._pointed
            if found := re.compile(words, re.IGNORECASE).search(self._lines[number], column):
                self._pointed = number, found.start()

    def _show_pointer(self) -> None:
        """A hidden reader has no height, and does this once it is shown."""
        if self._must_show_pointer:
            self._must_show_pointer = not self.size.height
            row = self._row_of(*self._pointed) if self._pointed else 0
            self._scroll_to_row(row - _ROWS_ABOVE if row + _ROWS_ABOVE >= self.size.height else 0)

    def _anchors(self, line: int) -> list[Anchor]:
        if line not in self._known_anchors and self._resolve:
            links = self._shown[line].links if self._rendered else self._highlighter.links(line)
            self._known_anchors[line] = [
                Anchor(line, link.start, link.end, path)
                for link in sorted(links, key=lambda link: link.start)
                # A file name in prose is a link only if the store has such a file.
                if (path := self._resolve(link)) or link.kind != "mention"
            ]
        return self._known_anchors.get(line, [])

    def _spans(self, line: int) -> list[Span]:
        if line not in self._known_spans:
            spans = self._shown[line].spans if self._rendered else self._highlighter.spans(line)
            self._known_spans[line] = [*spans] + [
                Span(anchor.start, anchor.end, "link" if anchor.path else "broken-link")
                for anchor in self._anchors(line)
            ]
        return self._known_spans[line]

    def _all_spans(self, line: int, start: int, end: int) -> list[Span]:
        """With those that come and go, for the row from `start` to `end`."""
        spans = [*self._spans(line)]
        if self.selected and self.selected.line == line:
            spans.append(Span(self.selected.start, self.selected.end, "selected-link"))
        if words := self._pointer[1]:
            around = max(start - len(words), 0), end + len(words)
            found = re.compile(words, re.IGNORECASE).finditer(self._lines[line], *around)
            spans += [Span(*match.span(), "match") for match in found]
        return spans

    def _rewrap(self, top_line: int) -> None:
        # A hidden reader has no width. It keeps its place until it is shown and wrapped anew.
        self._load(self.scrollable_content_region.width or 80)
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
