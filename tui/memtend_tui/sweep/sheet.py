"""One file on a card, with its secrets masked."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from memtend.base.clock import long_age
from memtend.base.secrets import mask
from memtend.store.store import Store
from memtend_tui.sweep.case import plain
from memtend_tui.widgets.highlighting import header_length
from memtend_tui.widgets.reader import Reader

# Enough of a line to recognise it in the evidence, which may have cut it short.
_TELLING_LENGTH = 30


class Sheet(Vertical):
    def __init__(self, store: Store) -> None:
        super().__init__(classes="pane")
        self._store = store
        self._showing: tuple[str, str | None, Sequence[str]] | None = None
        self.reader = Reader()

    def compose(self) -> ComposeResult:
        yield self.reader

    def show(self, path: str, evidence: Sequence[str], offer: Content | None = None) -> None:
        """`offer` is a key that is about this file alone, which only those of a pair have."""
        entry, text = self._store.catalog.entry(path), self._store.history.current_text(path)
        self.border_title = Content(plain(path))
        age = Content(f"written {long_age(entry.modified)}" if entry else "")
        self.border_subtitle = Content(" · ").join(filter(None, [offer, age]))
        if (path, text, evidence) != self._showing:
            self._showing = (path, text, evidence)
            masked = "This file is not in the folder." if text is None else mask(text)
            self.reader.show(masked)
            # Once the card is laid out, which decides how much of the file is in view.
            self.call_after_refresh(self._reveal, masked.split("\n"), evidence, bool(offer))

    def _reveal(self, lines: Sequence[str], evidence: Sequence[str], narrow: bool) -> None:
        """Scroll to the first line that the evidence quotes, if it is likely out of sight."""
        quoted = " ".join(map(plain, evidence))
        starts = (plain(line).lstrip("-* ")[:_TELLING_LENGTH] for line in lines)
        rows = (
            n
            for n, start in enumerate(starts)
            if len(start) > _TELLING_LENGTH // 2 and start in quoted
        )
        body = (n for n in range(header_length(lines), len(lines)) if lines[n].strip())
        row = next(rows, next(body, 0) if narrow else 0)
        width, height = self.reader.size
        above = sum(len(line) // max(width, 1) + 1 for line in lines[:row])
        self.reader.go_to_line(row if above > height - 3 else 0)
