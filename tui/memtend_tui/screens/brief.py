"""Exactly what the agent is given when it starts, and what that costs."""

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from memtend.agent.brief import Brief, compose_brief
from memtend.agent.brief.budget import names
from memtend.agent.tiers import TIER_LABELS
from memtend.base.characters import utf16_length
from memtend.machine.clients import CLIENTS
from memtend.store.store import Store
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import job, run
from memtend_tui.keymap import key_for
from memtend_tui.screens.subscreen import Subscreen
from memtend_tui.untrusted import plain
from memtend_tui.widgets.bars import KeyBar, meter
from memtend_tui.widgets.navigation import TextKeys
from memtend_tui.widgets.reader import Reader

_METER_CELLS = 20
_LABEL_CELLS = 25


class BriefScreen(TextKeys, Subscreen[None]):
    BINDINGS = bindings_for("brief", "text")

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._quick = False
        self._clients = list(CLIENTS.values())
        self._reader = Reader()
        self._frame = Vertical(self._reader, classes="pane -chosen")
        self._cost = Static(classes="pane -snug")
        self._cost.border_title = "Cost in characters"

    @property
    def text_view(self) -> Reader:
        return self._reader

    def compose(self) -> ComposeResult:
        yield self._cost
        yield self._frame
        yield KeyBar()

    def on_resize(self) -> None:
        self.reload()

    @job("Composing the brief", replaces=True, holds_keys=True)
    async def reload(self) -> None:
        client = self._clients[0]
        title = "Quick brief · what a subagent of" if self._quick else "Brief · what"
        self._frame.border_title = Content(f"{title} {client.title} gets")
        brief = await run(compose_brief, self._store, quick=self._quick, client=client.name)
        width = self.app.size.width - self._cost.gutter.width
        self._cost.update(_costs(brief, width) if brief.text else self._why_empty(brief))
        line = self._reader.top_line
        self._reader.show(brief.text)
        self._reader.go_to_line(line)

    def action_toggle_quick(self) -> None:
        self._quick = not self._quick
        self.action_text_top()
        self.reload()

    def action_next_client(self) -> None:
        self._clients.append(self._clients.pop(0))
        self.reload()

    def _why_empty(self, brief: Brief) -> Content:
        if brief.budget:
            pin = key_for(self.app, "pin")
            return Content(f"Nothing is pinned, so it is empty. {pin} on an entry pins it.")
        return Content(f"Switched off by budget.{'quick' if self._quick else 'brief'}.")


def _costs(brief: Brief, width: int) -> Content:
    rows = []
    for tier, label in TIER_LABELS.items():
        if cost := sum(utf16_length(each.text) for each in brief.sections if each.tier == tier):
            rows.append(_row(f"tier {tier}, {label}", cost, brief.budget, width))
    total = _row(f"total, of {brief.budget:,}", utf16_length(brief.text), brief.budget, width)
    return Content("\n").join([*rows, total.stylize("bold"), _left_out(brief, width)])


def _row(label: str, cost: int, budget: int, width: int) -> Content:
    figures = f"{label:<{_LABEL_CELLS}}{cost:>6,} {cost / budget:>4.0%} "
    cells = max(min(_METER_CELLS, width - len(figures)), 0)
    return Content(figures) + meter(cost / budget, cells, "$primary")


def _left_out(brief: Brief, width: int) -> Content:
    if not brief.omitted:
        return Content.styled("Nothing was left out.", "$text-muted")
    label = "Left out or cut short: "
    paths = [plain(path) for path in brief.omitted]
    return Content.assemble((label, "$warning"), names(paths, 2 * width - 2 * len(label)))
