"""The line above the cards: how far the sweep has come, and how full the index is."""

from textual.content import Content
from textual.widget import Widget

from memtend.store.store import Store
from memtend.sweep.overflow import TARGET
from memtend.sweep.sweep import Sweep
from memtend_tui.bars.keys import offer
from memtend_tui.showing import plain
from memtend_tui.widgets.meter import index_meter

_GAP = "  "
_DOTS = {
    "": ("○", "$text-muted"),
    "skipped": ("○", "$warning"),
    "changed": ("○", "$warning"),
}


class SweepBar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "SweepBar { height: 1; padding: 0 1; color: $text-muted; text-wrap: nowrap; }"

    def __init__(self, store: Store, label: str) -> None:
        super().__init__()
        self._store = store
        self._label = Content.styled(f"{plain(label)}{_GAP}" if label else "", "$secondary")
        self._place = self._dots = self._meter = Content()

    def show(self, sweep: Sweep | None) -> None:
        index = self._store.catalog.index_state(with_cut=False)
        self._meter = index_meter(index.fraction) if index.path else Content()
        if index.fraction >= TARGET:
            self._meter += Content(_GAP) + offer(self.app, "sweep_fit", "fit it")
        if sweep and sweep.cards:
            place = f"{sweep.position + 1} of {len(sweep.cards)}" if sweep.card else "done"
            self._place = Content.styled(place, "$foreground")
            dots = [_DOTS.get(sweep.outcome(card), ("●", "$success")) for card in sweep.cards]
            if sweep.card:
                dots[sweep.position] = ("◆", "$accent")
            self._dots = Content.assemble(*dots)
        self.refresh()

    def render(self) -> Content:
        room = max(self.size.width - self._meter.cell_length, 0)
        left = Content.assemble(("sweep", "bold $primary"), _GAP, self._label, self._place, _GAP)
        if left.cell_length + self._dots.cell_length < room:
            left += self._dots
        return left.truncate(room, pad=True) + self._meter
