"""Lists whose rows are a title over a line of detail."""

import re
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from textual.content import Content

from memtend.base.clock import short_age
from memtend.text.words import STOP_WORDS
from memtend_tui.showing import plain
from memtend_tui.widgets.cursor_list import CursorList, draw_divider

T = TypeVar("T")

_LEAD_CELLS = 8
_SHORTEST_STEM = 4
_LONGEST_ENDING = 3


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
