"""One file on a card, with its secrets masked."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from memtend.base.clock import long_age
from memtend.store.store import Store
from memtend.text.secrets import mask
from memtend_tui.showing import BORDER_CELLS, plain
from memtend_tui.widgets.highlighting import header_length
from memtend_tui.widgets.reader import Reader

# Enough of a line to recognise it in the evidence, which may have cut it short.
_TELLING_LENGTH = 30


class CardFile(Vertical):
    def __init__(self, store: Store) -> None:
        super().__init__(classes="pane")
        self._store = store
        self._showing: tuple[str, str | None, Sequence[str]] | None = None
        self._lines: list[str] = []
        self._telling_line = 0
        self.reader = Reader()

    def compose(self) -> ComposeResult:
        yield self.reader

    def show(self, path: str, evidence: Sequence[str], offer: Content | None = None) -> None:
        """`offer` is a key that is about this file alone, which only those of a pair have."""
        entry, text = self._store.catalog.entry(path), self._store.history.current_text(path)
        self.border_title = Content(plain(path))
        age = Content(f"written {long_age(entry.modified)}" if entry else "")
        both = Content(" · ").join(filter(None, [offer, age]))
        # The two of a pair have half the screen each.
        is_cramped = offer and both.cell_length > self.app.size.width // 2 - BORDER_CELLS
        self.border_subtitle = offer if is_cramped else both or None
        if (path, text, evidence) != self._showing:
            self._showing = (path, text, evidence)
            masked = "This file is not in the folder." if text is None else mask(text)
            self._lines = masked.split("\n")
            self._telling_line = _telling_line(self._lines, evidence, in_pair=bool(offer))
            self.reader.show(masked)
            self.call_after_refresh(self.on_resize)

    def on_resize(self) -> None:
        """Scroll to the line that matters if it is likely out of sight."""
        width, height = self.reader.size
        above = sum(len(line) // max(width, 1) + 1 for line in self._lines[: self._telling_line])
        self.reader.go_to_line(self._telling_line if above > height - 3 else 0)


def _telling_line(lines: Sequence[str], evidence: Sequence[str], in_pair: bool) -> int:
    """The first that the evidence quotes. Failing that, a pair is compared by its bodies."""
    quoted = " ".join(map(plain, evidence))
    for number, line in enumerate(lines):
        start = plain(line).lstrip("-* ")[:_TELLING_LENGTH]
        if len(start) > _TELLING_LENGTH // 2 and start in quoted:
            return number
    body = (number for number in range(header_length(lines), len(lines)) if lines[number].strip())
    return next(body, 0) if in_pair else 0
