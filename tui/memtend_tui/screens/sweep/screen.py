"""The sweep: one card at a time, then a summary."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from textual import on, work
from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from memtend.base.characters import counted
from memtend.base.errors import MemtendError
from memtend.history.records import Operation
from memtend.store.operations import Plan
from memtend.store.store import Store
from memtend.sweep.cards import MAX_CARDS
from memtend.sweep.checks import index_size
from memtend.sweep.checks.candidates import candidate_id
from memtend.sweep.ledger import Result
from memtend.sweep.runner import Report, run_checks
from memtend.sweep.sweep import Sweep
from memtend_tui.actions import bindings_for, ids_in
from memtend_tui.jobs import in_background
from memtend_tui.messages import Decided
from memtend_tui.screens.dialogs import Confirm
from memtend_tui.screens.store_picker import learn_other_rules
from memtend_tui.screens.subscreen import DecisionScreen
from memtend_tui.screens.sweep.card import CardEditor
from memtend_tui.screens.sweep.decisions import Decisions
from memtend_tui.screens.sweep.fit import FITTING, FitScreen
from memtend_tui.screens.sweep.summary import Ending, SweepBar
from memtend_tui.screens.waiting import write_slowly
from memtend_tui.untrusted import plain
from memtend_tui.widgets.bars import KeyBar, RetypeBar
from memtend_tui.widgets.editor import Editor

_OWN_ACTIONS = ids_in("sweep", "screen")


class TourStop(NamedTuple):
    """One store's part in a sweep of several. `most` limits its cards."""

    label: str
    report: Report
    most: int


class SweepScreen(DecisionScreen):
    BINDINGS = bindings_for("sweep")
    AUTO_FOCUS = "Ending"

    _sweep: Sweep

    def __init__(self, store: Store, stop: TourStop | None = None) -> None:
        super().__init__()
        self._store = store
        self._stop = stop
        self.was_left = False
        self._is_open = self._is_fitting = False
        self._not_checked: list[str] = []
        self._bar = SweepBar(store, stop.label if stop else "")
        self._retype_bar = RetypeBar()
        self._decisions = Decisions(store, self._retype_bar)
        self._editor = CardEditor(store)
        self._ending = Ending(on_tour=stop is not None)
        self._news = Static(id="news")
        self._decisions.display = self._editor.display = False

    def compose(self) -> ComposeResult:
        yield from (self._bar, self._decisions, self._editor, self._ending, self._news)
        yield KeyBar()
        yield self._retype_bar

    @property
    def card_count(self) -> int:
        return len(self._sweep.cards) if self._is_open else 0

    def on_mount(self) -> None:
        self._bar.show(None)
        self._ending.wait("Checking…")
        self._open()

    def on_resize(self) -> None:
        self.reload()

    def reload(self) -> None:
        if self._is_fitting:  # Another thread is changing the sweep.
            return
        self._bar.show(self._sweep if self._is_open else None)
        self._editor.editor.reload()
        if self._decisions.display:
            self._decisions.show(self._sweep)

    def keep_unsaved(self) -> str:
        return self._editor.editor.keep_unsaved()

    def take_back(self) -> None:
        self._sweep.undo()
        self._say(Content())
        self._show()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action not in _OWN_ACTIONS:
            return True
        if self._editor.display or self.focused is self._retype_bar:
            return False
        if action in ids_in("screen"):
            return True
        if not self._is_open or (action == "skip" and not self._sweep.card):
            return False
        return action == "sweep_fit" or bool(self._sweep.cards)

    def action_skip(self) -> None:
        self._say(Content())
        self._guarded(self._sweep.skip)

    def action_back(self) -> None:
        self._say(Content())
        self._guarded(self._sweep.back)

    def action_sweep_undo(self) -> None:
        def undo() -> None:
            operation = self._sweep.undo() or Operation(0, "undo", "taken back", ())
            self._announce(operation, Result(None, []))

        self._guarded(undo)

    def action_undo_whole(self) -> None:
        def answered(yes: bool | None) -> None:
            if yes:
                self._carry_out("undone", self._sweep.undo_all)

        detail = "What others have written meanwhile stays."
        self.app.push_screen(Confirm("Undo the whole sweep?", detail), answered)

    def action_sweep_fit(self) -> None:
        def answered(plan: Plan | None) -> None:
            if plan:
                rules = {rule.name for rule in index_size.RULES}
                cards = (card for card in self._sweep.cards if card.rule in rules)
                settled = [each for card in cards for each in self._sweep.open_findings(card)]
                fit = partial(self._sweep.perform, "fit", plan, settled)
                self._is_fitting = True
                write_slowly(self.app, FITTING, fit, fitted)

        def fitted(outcome: Callable[[], Result]) -> None:
            self._is_fitting = False
            self._carry_out("fitted", outcome)

        self.app.push_screen(FitScreen(self._store), answered)

    def action_close(self) -> None:
        self.was_left = True
        self.dismiss()

    def _check(self) -> TourStop:
        learn_other_rules(self.app)
        return TourStop("", run_checks(self._store), MAX_CARDS)

    @work
    async def _open(self) -> None:
        try:
            _, report, most = self._stop or await in_background(self._check)
            self._sweep = await in_background(partial(Sweep.open, self._store, report, most))
        except MemtendError as error:
            self._ending.wait(str(error))
            return
        self._is_open, self._not_checked = True, report.skipped
        if self._sweep.card:
            self._say(Content.styled(_welcome(self._sweep, report.skipped), "$text-muted"))
        self._show()

    @work(exclusive=True, group="summary")
    async def _sum_up(self) -> None:
        try:
            self._sweep.finish()
            if self._sweep.cards:
                summary = await in_background(self._sweep.summary)
                self._ending.show_summary(summary, self._not_checked)
            else:
                self._ending.show_clean(self._store.catalog.count(), self._not_checked)
        except MemtendError as error:
            self._ending.wait(str(error))

    @on(Decisions.Made)
    def _decide(self, decision: Decisions.Made) -> None:
        self._carry_out(decision.verb, decision.carry_out)

    @on(Decisions.EditWanted)
    def _edit(self, message: Decisions.EditWanted) -> None:
        self._bring_forward(self._editor)
        try:
            self._editor.open(self._decisions.hand, merging=message.merging)
        except MemtendError as error:
            self._refuse(error)
            self._show()

    @on(Editor.Saved)
    def _saved(self, saved: Editor.Saved) -> None:
        self._editor.editor.close()
        self._say(Content.styled(f"✓ {plain(saved.operation.summary)}", "$success"))
        if not saved.created:
            self._sweep.record(saved.operation)
        self._decisions.hand.move_past_decided()
        self._show()

    @on(Editor.Closed)
    def _show(self) -> None:
        self._bar.show(self._sweep)
        if self._sweep.card:
            self.workers.cancel_group(self, "summary")
            self._decisions.show(self._sweep)
            self._bring_forward(self._decisions)
        else:
            self._ending.wait("Checking again…")
            self._bring_forward(self._ending)
            self._sum_up()

    def _carry_out(self, verb: str, decide: Callable[[], Result]) -> None:
        def carry_out() -> None:
            result = decide()
            paths = list(dict.fromkeys(finding.path for finding in result.done))
            what = paths[0] if len(result.done) == 1 else counted(len(result.done), "finding")
            if any(map(candidate_id, result.done)):
                what = counted(len(result.done), "candidate")
            verdict = Operation(0, verb, f"{verb} {what}", ()) if result.done else None
            self._announce(result.operation or verdict, result)
            if self._decisions.display:
                self._decisions.hand.move_past_decided()

        self._guarded(carry_out)

    def _guarded(self, step: Callable[[], None]) -> None:
        try:
            step()
        except MemtendError as error:
            self._refuse(error)
        self._show()

    def _announce(self, operation: Operation | None, result: Result) -> None:
        news = [Content.styled(plain(cause), "$error") for cause in result.failed[:1]]
        if result.skipped:
            skipped = f"Skipped {', '.join(result.skipped)}: changed during the sweep."
            news.insert(0, Content.styled(plain(skipped), "$warning"))
        if operation:
            self.app.post_message(Decided(operation, self._store))
            news.insert(0, Content.styled(f"✓ {plain(operation.summary)}", "$success"))
        self._say(Content("  ").join(news))

    def _refuse(self, error: MemtendError) -> None:
        self._say(Content.styled(plain(str(error)), "$error"))

    def _say(self, news: Content) -> None:
        """On a line of its own, because a toast would cover the next card's fix."""
        self._news.update(news)

    def _bring_forward(self, chosen: Widget) -> None:
        for widget in (self._decisions, self._editor, self._ending):
            widget.display = widget is chosen
        self.set_focus(chosen)
        self.refresh_bindings()


def _welcome(sweep: Sweep, not_checked: list[str]) -> str:
    news = ["Resumed where you left off."] if sweep.position else []
    if sweep.remaining:
        news.append(f"{counted(sweep.remaining, 'lesser finding')} will wait for another sweep.")
    if not_checked:
        news.append("Some checks could not run: the summary says why.")
    return " ".join(news)
