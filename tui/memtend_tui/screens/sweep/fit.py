"""The plan that brings the index within its limits, before any of it is done."""

from functools import partial

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from memtend.base.characters import counted
from memtend.folder.index import Extent
from memtend.store.operations import Plan
from memtend.store.store import Store
from memtend.sweep.fit import FitPlan, plan_fit
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import job, run
from memtend_tui.screens.diff import DiffScreen, plan_diff
from memtend_tui.screens.subscreen import Subscreen
from memtend_tui.untrusted import plain
from memtend_tui.widgets.bars import KeyBar, budget_meter
from memtend_tui.widgets.diff import DiffView, Line
from memtend_tui.widgets.navigation import TextKeys

_HEADINGS = {"archive": "Archive", "move": "Move to a second-level index"}


class FitScreen(TextKeys, Subscreen[Plan | None]):
    """Answers with the plan if it is to be applied."""

    BINDINGS = bindings_for("fit", "text")

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._plan: Plan | None = None
        self._figures = Static(classes="pane -snug")
        self._figures.border_title = Content.styled("Fit the index", "bold $primary")
        self._moves = DiffView().add_class("pane")
        self._moves.border_title = "The plan, least useful first"

    @property
    def text_view(self) -> DiffView:
        return self._moves

    def compose(self) -> ComposeResult:
        yield self._figures
        yield self._moves
        yield KeyBar()

    @job("Working out a plan")
    async def on_mount(self) -> None:
        fit = await run(plan_fit, self._store)
        self._plan = fit.plan if fit.moves else None
        rows = [_extent("now", fit.before), *([_extent("after", fit.after)] if fit.moves else [])]
        self._figures.update(Content("\n").join([*rows, _verdict(fit)]))
        self._moves.visible = bool(fit.moves)
        self._moves.show(partial(_steps, fit))
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._plan is not None or action not in ("apply_fit", "show_fit")

    def action_apply_fit(self) -> None:
        self.dismiss(self._plan)

    def action_show_fit(self) -> None:
        if self._plan:
            diff = partial(plan_diff, self._store, self._plan, 1)
            self.app.push_screen(DiffScreen(Content("What fitting changes"), diff))


def _extent(label: str, extent: Extent) -> Content:
    return Content.assemble(
        f"{label:<6}",
        budget_meter(extent.fraction),
        (f"{extent.fraction:>6.0%}", "bold"),
        (
            f"   {counted(extent.lines, 'line')}, {counted(extent.units, 'character')}",
            "$text-muted",
        ),
    )


def _verdict(fit: FitPlan) -> Content:
    if not fit.reached:
        return Content.styled(plain(fit.obstacle), "$warning")
    if not fit.moves:
        return Content.styled("✓ The index fits already.", "$success")
    return Content.styled("No text is destroyed, and one undo takes it all back.", "$text-muted")


def _steps(fit: FitPlan) -> list[Line]:
    lines = []
    for verb, heading in _HEADINGS.items():
        if moves := [move for move in fit.moves if move.verb == verb]:
            lines.append(Line("", f"{heading}: {len(moves):,}"))
            lines += [Line(" ", f"  {plain(move.path)} · {plain(move.reason)}") for move in moves]
    return lines
