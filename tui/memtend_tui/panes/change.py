"""The diff of what Live has selected, which stands in for the entry while Live has the focus."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.message import Message

from memtend.folder.layout import is_instruction_file
from memtend.history.feed import Item
from memtend.history.patches import Hunk, Patch, numbered
from memtend_tui.untrusted import plain
from memtend_tui.widgets.changes import path_label, verb_label
from memtend_tui.widgets.diff import DiffView, Line, compare, whole_text
from memtend_tui.widgets.wrapping import Row

_STAMPS = "the client's header stamps are left out"


class Stop(NamedTuple):
    """One hunk of the selection. `number` is its place in its item."""

    item: Item
    number: int
    patch: Patch
    hunk: Hunk


Diffs = Sequence[tuple[Item, tuple[Patch, ...]]]


def stops_in(diffs: Diffs) -> list[Stop]:
    return [
        Stop(item, number, *pair)
        for item, patches in diffs
        for number, pair in enumerate(numbered(patches))
    ]


def hunk_lines(hunk: Hunk, most: int | None = None) -> list[Line]:
    return compare("".join(hunk.removed[:most]), "".join(hunk.added[:most]))


class ChangePane(DiffView):
    """Draws only. Live keeps the focus and the cursor, also while that goes from hunk to hunk."""

    MARGIN = 1
    DEFAULT_CSS = "ChangePane { display: none; }"

    @dataclass
    class Clicked(Message):
        hunk: int
        twice: bool

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Diffs, str, str] = ((), "", "")
        self._chosen: int | None = None

    def present(self, diffs: Diffs, opening: str, ending: str, chosen: int | None) -> None:
        is_new = (diffs, opening, ending) != self._shown
        self._shown, moved, self._chosen = (diffs, opening, ending), chosen != self._chosen, chosen
        if is_new:
            self.show(partial(_lines, diffs, opening, ending), rewind=chosen is None)
        elif moved:
            self.laid_out()

    def laid_out(self) -> None:
        if self._chosen is not None:
            start, end = self._extent(self._chosen)
            top = min(start, max(self.scroll_offset.y, end - self.size.height))
            self.scroll_to(y=top if self._chosen else 0, animate=False, immediate=True)
        self.refresh()

    def page_through_hunk(self) -> bool:
        """Show more of a hunk that is taller than the pane. False if its end is in sight."""
        below = self._extent(self._chosen or 0)[1] - self.scroll_offset.y - self.size.height
        if is_taller := below > 0 and self.scroll_offset.y < self.max_scroll_y:
            self.scroll_relative(y=min(below, self.size.height - 1), animate=False, immediate=True)
        return is_taller

    def draw(self, row: Row) -> Content:
        line = self._lines[row.line]
        is_chosen = line.hunk == self._chosen and line.sign
        return Content.styled("▌" if is_chosen else " ", "$accent") + line.row(row)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (number := self.scroll_offset.y + offset.y) < len(self._rows):
            self.post_message(self.Clicked(self._hunk_of(self._rows[number]), event.chain == 2))

    def _hunk_of(self, row: Row) -> int:
        return self._lines[row.line].hunk

    def _extent(self, stop: int) -> tuple[int, int]:
        start, end = (bisect_left(self._rows, n, key=self._hunk_of) for n in (stop, stop + 1))
        return start, end


def _lines(diffs: Diffs, opening: str, ending: str) -> list[Line]:
    lines = [Line("", opening, style="italic"), Line("", "")] if opening else []
    stop = 0
    for item, patches in diffs:
        first = stop
        for patch in patches:
            lines += (replace(line, hunk=stop) for line in _heading(patch))
            for place, hunk in enumerate(patch.hunks):
                own = [Line("…", "")] * bool(place) + _hunk(patch, hunk)
                if verdict := item.verdicts.get(stop - first):
                    own.append(Line(" ", f"✓ {verdict}", style="bold $text-primary"))
                lines += (replace(line, hunk=stop) for line in own)
                stop += 1
            lines.append(Line("", "", hunk=stop))
    return [*lines, Line("", ending, hunk=stop, style="$text-muted")]


def _heading(patch: Patch) -> Iterator[Line]:
    change = patch.change
    verb = "with it, in" if change.incidental else verb_label(change).plain
    name = path_label(change.path) if is_instruction_file(change.path) else plain(change.path)
    yield Line("", f"{verb} {name}", style="bold")
    if change.moved_from:
        yield Line(" ", plain(f"moved from {change.moved_from}"))
    elif not patch.hunks:
        yield Line(" ", f"Nothing differs; {_STAMPS}." if patch.stamped else "No line differs.")


def _hunk(patch: Patch, hunk: Hunk) -> list[Line]:
    if patch.change.incidental:
        # The neighbours of an index line are about other entries, and may fill the pane.
        return hunk_lines(hunk)
    above, below = (
        [replace(line, sign=" ") for line in whole_text("".join(lines))]
        for lines in (hunk.above, hunk.below)
    )
    return [*above, *hunk_lines(hunk), *below]
