"""Lists of which only the visible rows are drawn, and the line that narrows one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

from rich.segment import Segment
from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.reactive import Reactive
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widgets import Input

from memtend.base.clock import short_age
from memtend.text.words import STOP_WORDS
from memtend_tui.actions import bindings_for
from memtend_tui.untrusted import plain

T = TypeVar("T")

_CONTEXT_LINES = 2
_GUTTER_CELLS = 2
_CURSOR_STYLE = "$block-cursor-text-style $block-cursor-foreground on $block-cursor-background"


_LEAD_CELLS = 8
_SHORTEST_STEM = 4
_LONGEST_ENDING = 3


class CursorList(ScrollView, Generic[T], can_focus=False):
    """Each row takes `row_height` lines."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES = {"list--cursor"}

    class Moved(Message):
        """The cursor may be on another row."""

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, CursorList.Moved)

    @dataclass
    class Clicked(Message):
        twice: bool
        to_mark: bool

    def __init__(self, row_height: int = 1) -> None:
        super().__init__()
        self.rows: Sequence[T] = []
        self.cursor = 0
        self._row_height = row_height

    @property
    def rows_per_page(self) -> int:
        return self.size.height // self._row_height

    def draw(self, row: T, width: int) -> Sequence[Content]:
        raise NotImplementedError

    def is_divider(self, row: T) -> bool:
        return False

    def redraw(self) -> None:
        """The rows or the cursor have changed."""
        self.refresh()

    def fill(self, rows: Sequence[T]) -> None:
        """To be followed by `move_to`."""
        self.rows = rows
        height, room = len(rows) * self._row_height, self.size.height
        # Setting it lays the screen out again, which is needed only if the scrollbar comes or goes.
        has_scrollbar = height > room or self.styles.overflow_y == "scroll"
        if room and has_scrollbar == self.show_vertical_scrollbar:
            self.set_reactive(ScrollView.virtual_size, Size(0, height))
            self.scroll_y = min(self.scroll_y, self.max_scroll_y)
            if self.show_vertical_scrollbar:
                self.vertical_scrollbar.window_virtual_size = height
        else:
            self.virtual_size = Size(0, height)

    def move_to(self, position: int, step: int = 1) -> None:
        """Dividers are passed in the direction of `step`, or the other way at the list's end."""
        rows = self.rows
        position = max(min(position, len(rows) - 1), 0)
        down, up = range(position, len(rows)), range(position - (not rows), -1, -1)
        nearest_first = chain(down, up) if step > 0 else chain(up, down)
        self.cursor = next((at for at in nearest_first if not self.is_divider(rows[at])), position)
        self._reveal_cursor()
        self.redraw()
        self.post_message(self.Moved())

    def move_by(self, rows: int) -> None:
        self.move_to(self.cursor + rows, 1 if rows > 0 else -1)

    def render_line(self, y: int) -> Strip:
        position, part = divmod(y + self.scroll_offset.y, self._row_height)
        width = self.scrollable_content_region.width
        if position >= len(self.rows):
            return Strip.blank(width, self.rich_style)
        style = self.visual_style
        line = self.draw(self.rows[position], width)[part].truncate(width, pad=True)
        if position == self.cursor:
            style = self.get_visual_style("list--cursor")
            # Textual leaves reverse video out of that style.
            if self.get_component_styles("list--cursor").text_style.reverse:
                line = on_cursor(line, width, plain=True)
        parts = line.render(style, end="", parse_style=self.app.stylesheet.parse_style)
        return Strip([Segment(text, each.rich_style) for text, each in parts], width)

    def on_resize(self) -> None:
        self._reveal_cursor()

    def on_click(self, event: events.Click) -> None:
        position = (event.y + self.scroll_offset.y) // self._row_height
        if position < len(self.rows) and not self.is_divider(self.rows[position]):
            # No scrolling: the row has to stay under the pointer for a second click.
            self.cursor = position
            self.refresh()
            self.post_message(self.Moved())
            self.post_message(self.Clicked(event.chain == 2, event.ctrl or event.x < _GUTTER_CELLS))

    def _reveal_cursor(self) -> None:
        height = self._row_height
        context = min(_CONTEXT_LINES, max(self.size.height - height, 0) // 2)
        around = Region(0, max(self.cursor * height - context, 0), 1, 2 * context + height)
        self.scroll_to_region(around, animate=False, immediate=True, force=True, x_axis=False)


def draw_divider(label: str, width: int, warns: bool = False) -> Content:
    color = "$error" if warns else "$text-muted"
    rule = "$error" if warns else "$border-blurred"
    line = Content.assemble(("  ── ", rule), (label, color), (" " + "─" * width, rule))
    return line.truncate(width - 1)


def on_cursor(row: Content, width: int, plain: bool) -> Content:
    """The row as the cursor's bar. `plain` drops its colours, which reverse video would flip."""
    row = row.truncate(width, ellipsis=True, pad=True)
    return (Content(row.plain) if plain else row).stylize_before(_CURSOR_STYLE)


class Item(NamedTuple, Generic[T]):
    """A `heading` is a divider, which the cursor passes."""

    value: T
    title: str
    tag: str = ""
    detail: str = ""
    time: float = 0.0
    heading: bool = False


class ItemList(CursorList[Item[T]]):
    """The words of `lit` stand out."""

    def __init__(self) -> None:
        super().__init__(row_height=2)
        self.lit = ""

    @property
    def current(self) -> T | None:
        return self.rows[self.cursor].value if self.rows else None

    def show(self, items: Sequence[Item[T]], position: int | None = None) -> None:
        """Without a `position` the cursor stays on its row, or else in its place."""
        values, before = [item.value for item in items], self.current
        if position is None:
            position = values.index(before) if before and before in values else self.cursor
        self.fill(items)
        self.move_to(position)

    def is_divider(self, row: Item[T]) -> bool:
        return row.heading

    def draw(self, row: Item[T], width: int) -> list[Content]:
        if row.heading:
            return [Content(), draw_divider(row.title, width)]
        age = Content.styled(f" {short_age(row.time):>4} " if row.time else " ", "$text-muted")
        room = max(width - age.cell_length - 1, 1)
        title = self._light(Content(plain(row.title))).truncate(room, ellipsis=True, pad=True)
        tag = Content.styled(f"{plain(row.tag)}  " if row.tag else "", "$secondary")
        detail = self._light(Content.styled(self._from_match(plain(row.detail)), "$text-muted"))
        below = Content.assemble("   ", tag, detail).truncate(max(width - 1, 1), ellipsis=True)
        return [Content.assemble(" ", title, age), below]

    def _from_match(self, text: str) -> str:
        """A narrow row must still show why it was found."""
        match = words_like(self.lit).search(text)
        start = text.rfind(" ", 0, max(match.start() - _LEAD_CELLS, 0)) + 1 if match else 0
        return f"…{text[start:]}" if start > _LEAD_CELLS else text

    def _light(self, text: Content) -> Content:
        return text.highlight_regex(words_like(self.lit), style="bold $accent")


def words_like(query: str) -> re.Pattern[str]:
    """Finds its words whatever their endings, as search does. An empty query finds nothing."""
    words = (word for word in re.findall(r"\w+", query.lower()) if word not in STOP_WORDS)
    starts = [word[: max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING)] for word in words]
    patterns = (rf"\b{start}[^\W_]*" if start.isascii() else start for start in starts)
    return re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)


class JumpInput(Input):
    BINDINGS = bindings_for("jump")

    # Its width does not follow its text, so a keystroke need not lay the screen out again.
    virtual_size = Reactive(Size(0, 0))

    @dataclass
    class Stepped(Message):
        rows: int

    class Accepted(Message):
        pass

    class Cancelled(Message):
        pass

    def __init__(self, placeholder: str = "name or description") -> None:
        super().__init__(placeholder=placeholder, compact=True, max_length=200)
        self.cursor_blink = False
        # It has one line, which a scrollbar would cover.
        self.styles.scrollbar_size_horizontal = 0

    def action_accept_jump(self) -> None:
        self.post_message(self.Accepted())

    def action_cancel_jump(self) -> None:
        self.post_message(self.Cancelled())

    def action_next_match(self) -> None:
        self.post_message(self.Stepped(1))

    def action_previous_match(self) -> None:
        self.post_message(self.Stepped(-1))
