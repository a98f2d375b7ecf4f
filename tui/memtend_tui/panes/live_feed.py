"""A window onto a long list of items whose heights are unknown until they are drawn."""

from collections.abc import Hashable, Iterator

from textual.content import Content

from memtend_tui.panes.live_items import LiveItem
from memtend_tui.untrusted import plain
from memtend_tui.widgets.changes import time_label

_INDENT = 2
_MAX_CACHED = 500


class Feed:
    """Items, newest first, with a cursor. Unless someone is `browsing`, the newest is in sight."""

    def __init__(self) -> None:
        self.items: list[LiveItem] = []
        self.cursor = 0
        self.part = 0
        self.top = 0
        self.browsing = False
        self.width = self.height = 0
        self._details: dict[Hashable, list[Content]] = {}

    @property
    def current(self) -> LiveItem | None:
        return self.items[self.cursor] if self.items else None

    def replace(self, items: list[LiveItem], hold_cursor: bool) -> None:
        """`hold_cursor` keeps a key that is about to be pressed from hitting a newer item."""
        chosen = self.current
        self._replace(items, hold_cursor)
        if not (chosen and self.current and chosen.key == self.current.key):
            self.part = 0

    def forget_details(self) -> None:
        self._details.clear()

    def step(self, step: int) -> None:
        """Go to the next (1) or previous (-1) stop of the cursor."""
        if self.current and 0 <= self.part + step < self.current.parts:
            self.move_to(self.cursor, self.part + step)
        elif 0 <= (place := self.cursor + step) < len(self.items):
            self.move_to(place, 0 if step > 0 else self.items[place].parts - 1)

    def start_of(self, place: int) -> int:
        """Writes that are grouped only by their times are taken one by one, not by the heading."""
        below = self.items[place + 1 : place + 2]
        if not (below and below[0].nested) or self.items[place].nested or below[0].event.prompt:
            return place
        onward = range(place + 1, len(self.items))
        first = next((at for at in onward if self.items[at].unseen), place)
        return first if self.items[place].unseen else place

    def cursor_row(self) -> int:
        """Which of the current item's rows the cursor is on."""
        item = self.items[self.cursor]
        return 1 + self.part * len(self._details_of(item)) // item.parts if item.parts else 0

    def move_to(self, place: int, part: int = 0) -> None:
        self.cursor = max(0, min(place, len(self.items) - 1))
        self.part = max(part, 0)
        self.browsing = self.cursor > self.start_of(0) or self.part > 0
        self.reveal_cursor()

    def reveal_cursor(self) -> None:
        self.top = max(min(self.top, self.cursor), self.cursor - self.height)
        if self.top == self.cursor > 0 and self.items[self.cursor].nested:
            self.top -= 1  # The heading of its turn may be there.
        while self.top < self.cursor and not self._cursor_fits():
            self.top += 1

    def visible(self) -> Iterator[tuple[int, list[Content]]]:
        """The place and rows of each item in sight. The last may be cut short."""
        room = self.height
        for place in range(self.top, len(self.items)):
            if room <= 0:
                return
            rows = self._rows(place)[:room]
            room -= len(rows)
            yield place, rows

    def stop_at(self, y: int) -> tuple[int, int] | None:
        """The place of the item on that row, and the part of it."""
        rows = [(place, row) for place, rows in self.visible() for row in range(len(rows))]
        if not 0 <= y < len(rows):
            return None
        place, row = rows[y]
        item = self.items[place]
        return place, (row - 1) * item.parts // len(self._details_of(item)) if row else 0

    def _replace(self, items: list[LiveItem], hold_cursor: bool) -> None:
        earlier, self.items = self.items, items
        places = {item.key: place for place, item in enumerate(items)}

        def place_now(place: int) -> int:
            """That of the item, or of the nearest above it if it was folded away."""
            above = (places.get(each.key) for each in earlier[place::-1])
            return next((found for found in above if found is not None), 0)

        top, cursor = place_now(self.top), place_now(self.cursor)
        if self.browsing or (hold_cursor and earlier and places.get(earlier[0].key) == 0):
            self.top, self.cursor = min(top, cursor), cursor
            return
        self.top, self.cursor = 0, cursor if hold_cursor and earlier else self.start_of(0)
        if not self._cursor_in_sight():
            self.cursor = self.start_of(0)

    def _cursor_in_sight(self) -> bool:
        return any(place == self.cursor for place, _ in self.visible())

    def _cursor_fits(self) -> bool:
        places = range(self.top, self.cursor + 1)
        return sum(len(self._rows(place)) for place in places) <= self.height

    def _rows(self, place: int) -> list[Content]:
        item = self.items[place]
        start = Content.assemble(
            ("● " if item.unseen else "  ", "$accent"), (f"{time_label(item.time)} ", "$text-muted")
        )
        if item.role:
            role = Content.styled(plain(item.role), "italic $secondary")
            start += role.truncate(self.width // 4, ellipsis=True) + " › "
        if item.nested:
            start = Content.styled("  ● " if item.unseen else "    ", "$accent")
        heading = start + item.heading(self.width - start.cell_length)
        # What has been dealt with shrinks to one row, and leaves the room to what has not.
        unfolded = item.unseen or place == self.cursor
        indent = _INDENT * (1 + item.nested)
        rows = [heading, *(row.pad_left(indent) for row in item.remark(self.width - indent))]
        return [*rows, *self._details_of(item)] if unfolded else rows

    def _details_of(self, item: LiveItem) -> list[Content]:
        indent = _INDENT * (1 + item.nested)
        width, height = self.width - indent, max(2, (self.height + 2) // 2)
        key = (item.key, item.state, width, height)
        if key not in self._details:
            if len(self._details) >= _MAX_CACHED:
                self.forget_details()
            self._details[key] = [row.pad_left(indent) for row in item.details(width, height)]
        return self._details[key]
