"""Small charts of growth, the index budget and use."""

import math
from collections.abc import Sequence
from datetime import datetime

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from memtend.base.clock import short_age
from memtend.folder.index import MAX_LINES, MAX_UNITS
from memtend.search.catalog import IndexState
from memtend.store.store import Store
from memtend.sweep.stats import Stats, Use, gather_stats
from memtend_tui.jobs import job, run
from memtend_tui.panes.index_list import TYPE_COLORS
from memtend_tui.screens.subscreen import Subscreen
from memtend_tui.widgets.bars import KeyBar, budget_color, budget_meter
from memtend_tui.widgets.changes import short_path

_LEVELS = " ▁▂▃▄▅▆▇█"
_LABEL_CELLS = 10
_FIGURE_CELLS = 7
_BAR_CELLS = 6
_ROOM_FOR_BARS = 32
# Under this height, a chart is one row high.
_TALL_SCREEN = 36


class StatsScreen(Subscreen[None]):
    DEFAULT_CSS = "StatsScreen Static { padding: 0 1; text-wrap: nowrap; }"

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._growth = _panel("Growth by type").add_class("-snug")
        self._budget = _panel("Index budget").add_class("-snug")
        self._most = _panel("Most used")
        self._least = _panel("Least used")

    def compose(self) -> ComposeResult:
        yield self._growth
        yield self._budget
        with Horizontal():
            yield self._most
            yield self._least
        yield KeyBar()

    @job("Counting", replaces=True)
    async def on_resize(self) -> None:
        width, height = self.app.size
        edges = self._growth.gutter.width
        points = max(width - edges - _LABEL_CELLS - _FIGURE_CELLS, 1)
        stats = await run(gather_stats, self._store, points, ranks=height)
        index = await run(self._store.catalog.index_state)
        rows = 1 if height < _TALL_SCREEN else 2
        self._growth.update(_growth(stats, rows))
        self._budget.update(self._index_budget(stats, index, rows))
        top = max((use.times for use in stats.most_used), default=1)
        self._most.update(_ranking(stats.most_used, top, width // 2 - edges))
        self._least.update(_ranking(stats.least_used, top, width // 2 - edges))

    def _index_budget(self, stats: Stats, index: IndexState, rows: int) -> Content:
        if not index.path:
            return Content.styled("There is no index.", "$text-muted")
        shares = [share or 0 for share in stats.budget]
        color, figure = budget_color(index.fraction), f"{index.fraction:.0%}"
        lines = _chart("over time", shares, max(1, *shares), color, figure, rows)
        limits = ("lines", index.lines, MAX_LINES), ("characters", index.units, MAX_UNITS)
        for label, used, limit in limits:
            bar = budget_meter(used / limit)
            lines.append(
                Content.assemble(f"{label:<{_LABEL_CELLS}} ", bar, f" {used:,} of {limit:,}")
            )
        return Content("\n").join(lines)


def _panel(title: str) -> Static:
    panel = Static(classes="pane")
    panel.border_title = title
    return panel


def _growth(stats: Stats, rows: int) -> Content:
    if not stats.growth:
        return Content.styled("No entries yet.", "$text-muted")
    top = max(counts[-1] for counts in stats.growth.values())
    lines = []
    for type, counts in stats.growth.items():
        lines += _chart(
            type, counts, top, TYPE_COLORS.get(type, "$text-muted"), f"{counts[-1]:,}", rows
        )
    start = f"{datetime.fromtimestamp(stats.moments[0]):%Y-%m-%d}"
    axis = " " * (_LABEL_CELLS + 1) + start + "now".rjust(len(stats.moments) - len(start))
    return Content("\n").join([*lines, Content.styled(axis, "$text-muted")])


def _chart(
    label: str, values: Sequence[float], top: float, color: str, figure: str, rows: int
) -> list[Content]:
    steps = len(_LEVELS) - 1
    # One step short of the top, so that a full chart does not touch the one above.
    heights = [math.ceil(value / top * (steps * rows - 1)) for value in values]
    lines = []
    for row in reversed(range(rows)):
        bars = "".join(_LEVELS[max(0, min(height - row * steps, steps))] for height in heights)
        left, right = ("", "") if row else (label, figure)
        lines.append(
            Content.assemble(
                f"{left:<{_LABEL_CELLS}} ", (bars, color), f"{right:>{_FIGURE_CELLS - 1}}"
            )
        )
    return lines


def _ranking(uses: Sequence[Use], top: int, width: int) -> Content:
    if not uses:
        return Content.styled("No use recorded yet.", "$text-muted")
    lines = []
    cells = _BAR_CELLS if width >= _ROOM_FOR_BARS else 0
    bars = ["━" * math.ceil(cells * use.times / top) for use in uses]
    for use, bar in zip(uses, bars, strict=True):
        age = short_age(use.last_used) if use.times else "never"
        figures = Content.assemble(
            (f" {bar:>{max(map(len, bars))}}", "$primary"),
            f" {use.times:>3,}",
            (f" {age:>5}", "$text-muted"),
        )
        room = max(width - figures.cell_length, 1)
        name = Content(short_path(use.path, room))
        lines.append(name.truncate(room, ellipsis=True, pad=True) + figures)
    return Content("\n").join(lines)
