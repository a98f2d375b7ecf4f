"""The sweep: one card at a time, then a summary."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from memtend.base.characters import counted
from memtend.base.errors import MemtendError
from memtend.history.records import Operation
from memtend.store.operations import Plan
from memtend.store.store import Store
from memtend.sweep.cards import MAX_CARDS, OpenCard
from memtend.sweep.checks.candidates import candidate_id
from memtend.sweep.checks.proposed_edits import proposal_id
from memtend.sweep.ledger import Result
from memtend.sweep.runner import Report, run_checks, suspects
from memtend.sweep.sweep import Sweep
from memtend.sweep.verify.run import Run, plan
from memtend_tui.actions import bindings_for, ids_in
from memtend_tui.jobs import job, run
from memtend_tui.messages import Decided, SynthesisRequested
from memtend_tui.screens.asking import AgentAtWork, agent_of, consents
from memtend_tui.screens.proposal import PROPOSAL_CSS, edit_proposal
from memtend_tui.screens.store_picker import learn_other_rules
from memtend_tui.screens.subscreen import DecisionScreen, if_answered
from memtend_tui.screens.sweep.card import CardEditor
from memtend_tui.screens.sweep.decisions import Decisions
from memtend_tui.screens.sweep.fit import FitScreen
from memtend_tui.screens.sweep.summary import Ending, Progress, SweepBar
from memtend_tui.untrusted import plain
from memtend_tui.widgets.bars import KeyBar, RetypeBar, offer
from memtend_tui.widgets.dialogs import Confirm
from memtend_tui.widgets.editor import Editor

_OWN_ACTIONS = ids_in("sweep", "screen")


class CheckedStore(NamedTuple):
    """One store's part in a sweep of several. `most` limits its cards."""

    label: str
    report: Report
    most: int


class SweepScreen(DecisionScreen):
    """Only jobs that write move the sweep on or read its place, so they take turns at it."""

    BINDINGS = bindings_for("sweep")
    AUTO_FOCUS = "Ending"
    CSS = f"""
    #fix {{ height: auto; min-height: 3; max-height: 65%; }}
    #body.-beside {{ layout: horizontal; }}
    #body.-no-file > Horizontal {{ display: none; }}
    #body.-beside #fix, #body.-no-file #fix {{ height: 1fr; max-height: 100%; }}
    {PROPOSAL_CSS}
    """

    _sweep: Sweep

    def __init__(self, store: Store, checked: CheckedStore | None = None) -> None:
        super().__init__()
        self._store = store
        self._checked = checked
        self.was_left = False
        self._is_open = False
        self._progress = Progress()
        self._not_checked: list[str] = []
        self._suspects: set[str] = set()
        self._bar = SweepBar(checked.label if checked else "")
        self._retype_bar = RetypeBar()
        self._decisions = Decisions(store, self._retype_bar)
        self._editor = CardEditor(store)
        self._ending = Ending(one_of_several=checked is not None)
        self._agent = AgentAtWork()
        self._has_consent = False
        self._news = Static(id="news")
        self._decisions.display = self._editor.display = False

    def compose(self) -> ComposeResult:
        yield from (self._bar, self._decisions, self._editor, self._ending, self._news)
        yield self._agent
        yield KeyBar()
        yield self._retype_bar

    @property
    def card_count(self) -> int:
        return len(self._progress.outcomes)

    @job("Checking")
    async def on_mount(self) -> None:
        self._ending.wait("Checking…")
        try:
            _, report, most = self._checked or await run(self._check)
            self._sweep = sweep = await run(Sweep.open, self._store, report, most)
        except MemtendError as error:
            self._ending.wait(str(error))
            return
        self._is_open, self._not_checked = True, report.skipped
        self._suspects = set(suspects(report.findings))
        if sweep.card:
            self._say(Content.styled(_welcome(sweep, report.skipped), "$text-muted"))
        self._return_to_cards()

    def on_resize(self) -> None:
        if self._decisions.display:
            self._decisions.show(self._decisions.card)

    @job(writes=True)
    async def reload(self) -> None:
        self._editor.editor.reload()
        if self._is_open and (card := await self._read()) and self._decisions.display:
            self._decisions.show(card)

    def take_back(self) -> None:
        self._move(Sweep.undo)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action not in _OWN_ACTIONS:
            return True
        if self._editor.display or self.focused is self._retype_bar:
            return False
        if action in ids_in("screen"):
            return True
        if action == "skip":
            return self._progress.position < self.card_count
        return self._is_open and (action in ("sweep_fit", "verify") or self.card_count > 0)

    def action_skip(self) -> None:
        self._move(Sweep.skip)

    def action_back(self) -> None:
        self._move(Sweep.back)

    @job("Undoing", writes=True)
    async def action_sweep_undo(self) -> None:
        operation = await run(self._sweep.undo) or Operation(0, "undo", "taken back", ())
        self._announce(operation, Result(None, []))
        await self._show()

    def action_undo_whole(self) -> None:
        def answered(yes: bool | None) -> None:
            if yes:
                self._decide(Decisions.Made("undone", Sweep.undo_all))

        detail = "What others have written meanwhile stays."
        self.app.push_screen(Confirm("Undo the whole sweep?", detail), answered)

    def action_sweep_fit(self) -> None:
        self.app.push_screen(FitScreen(self._store), if_answered(self._fit))

    def action_verify(self) -> None:
        if self._agent.is_busy:
            self._agent.stop()
        else:
            self._verify()

    def action_close(self) -> None:
        self._leave(Ending.Finished(was_left=True))

    @on(Ending.Finished)
    def _leave(self, message: Ending.Finished) -> None:
        def leave(_: bool) -> None:
            self.was_left = message.was_left
            self.dismiss()
            if message.to_synthesis:
                self.app.screen_stack[0].post_message(SynthesisRequested())

        if self._agent.is_busy:
            detail = "What it has answered so far is kept, and the next run goes on from there."
            self.app.push_screen(Confirm("Stop the agent, and leave?", detail), if_answered(leave))
        else:
            leave(True)

    @job(replaces=True)
    async def _verify(self) -> None:
        self._say(Content.styled("Looking for what is due…", "$text-muted"))
        try:
            due = await run(plan, self._store)
            self._say(Content())
            if not due.questions:
                self._say(Content("Nothing is due: no entry has changed since it was verified."))
                return
            agent_of(due)
            if not (self._has_consent or await consents(self, self._store, due)):
                return
            self._has_consent = True
            result = await self._agent.ask(self._store, due, offer(self.app, "verify", "stops it"))
        except MemtendError as error:
            result = Run(0, 0, error=str(error))
        self._take_in(result, due_later=0 if result.error or result.stopped else due.left)

    @job("Adding the cards", writes=True)
    async def _take_in(self, result: Run, due_later: int) -> None:
        self._suspects -= {each.path for each in result.outcomes if not each.dropped}
        was_on_a_card = self._progress.position < self.card_count
        added = await run(self._sweep.add_proposals)
        news = [Content.styled(plain(result.error), "$error")] if result.error else []
        if result.done or not result.error:
            news.append(Content(plain(result.summary)))
        if added and was_on_a_card:
            news.append(Content(f"{counted(added, 'card')} added after this one."))
        if due_later:
            news.append(offer(self.app, "verify", f"asks about {due_later:,} more."))
        self._say(Content(" ").join(news))
        await (self._read() if was_on_a_card else self._show())

    @on(Decisions.Answered)
    @job("Adding the card", writes=True)
    async def _show_answer(self) -> None:
        added = await run(self._sweep.add_proposals, first=True)
        self._say(Content("" if added else "That proposal has a card in this sweep already."))
        await self._show()

    def _check(self) -> CheckedStore:
        learn_other_rules(self.app)
        return CheckedStore("", run_checks(self._store), MAX_CARDS)

    @job("Moving on", writes=True)
    async def _move(self, step: Callable[[Sweep], object]) -> None:
        self._say(Content())
        await run(step, self._sweep)
        await self._show()

    @on(Decisions.Made)
    @job("Saving the decision", writes=True)
    async def _decide(self, decision: Decisions.Made) -> None:
        await self._tell(decision.verb, await run(decision.carry_out, self._sweep))

    @job("Fitting the index", writes=True)
    async def _fit(self, plan: Plan) -> None:
        await self._tell("fitted", await run(self._sweep.fit, plan))

    @on(Decisions.EditWanted)
    @job("Opening", holds_keys=True)
    async def _edit(self, message: Decisions.EditWanted) -> None:
        finding = self._decisions.card.shown
        if id := proposal_id(finding):

            def accept(texts: Mapping[str, str]) -> Operation | None:
                return self._sweep.accept_edited(finding, texts).operation

            edit_proposal(self, self._store, id, accept, self._accepted)
            return
        await self._editor.open(self._sweep, self._decisions.card, merging=message.merging)
        self._bring_forward(self._editor, focus=self._editor.editor.area)

    def _accepted(self, operation: Operation) -> None:
        self.app.clear_notifications()
        self._say(Content.styled(f"✓ {plain(operation.summary)}", "$success"))
        self._return_to_cards()

    @on(Editor.Saved)
    @job("Saving the decision", writes=True)
    async def _saved(self, saved: Editor.Saved) -> None:
        self._editor.editor.close()
        self._say(Content.styled(f"✓ {plain(saved.operation.summary)}", "$success"))
        try:
            if not saved.created:
                await run(self._sweep.record, saved.operation)
        finally:
            self._return_to_cards()

    @on(Editor.Closed)
    @job(writes=True)
    async def _return_to_cards(self) -> None:
        await self._show(past_decided=True)

    @job("Checking again", replaces=True)
    async def _sum_up(self) -> None:
        """Checking takes long, and the keys that go back to a card must work meanwhile."""
        try:
            if self.card_count:
                summary = await run(self._sweep.summary)
                self._ending.show_summary(summary, len(self._suspects), self._not_checked)
            else:
                entries = await run(self._store.catalog.count)
                self._ending.show_clean(entries, len(self._suspects), self._not_checked)
        except MemtendError as error:
            self._ending.wait(str(error))

    async def _read(self) -> OpenCard | None:
        """Bring the bar up to date, and return the current card."""
        sweep = self._sweep

        def read() -> tuple[Progress, OpenCard | None]:
            index = self._store.catalog.index_state(with_cut=False)
            outcomes = tuple(map(sweep.outcome, sweep.cards))
            progress = Progress(sweep.position, outcomes, index.fraction if index.path else None)
            return progress, sweep.open_card()

        self._progress, card = await run(read)
        self._bar.show(self._progress)
        # What is chosen is looked at last: a key may have changed it during the reading.
        return self._decisions.card.renewed(card) if card and self._decisions.has_card else card

    async def _show(self, *, past_decided: bool = False) -> None:
        if card := await self._read():
            self._decisions.show(card.past_decided() if past_decided else card)
            self._bring_forward(self._decisions)
        else:
            self._ending.wait("Checking again…")
            self._bring_forward(self._ending)
            self._sum_up()
            await run(self._sweep.finish)

    async def _tell(self, verb: str, result: Result) -> None:
        done = result.done
        what = done[0].path if len(done) == 1 else counted(len(done), "finding")
        if any(map(candidate_id, done)):
            what = counted(len(done), "proposal")
        if any(map(proposal_id, done)):
            what = f"the proposal for {what}" if len(done) == 1 else counted(len(done), "proposal")
        verdict = Operation(0, verb, f"{verb} {what}", ()) if done else None
        self._announce(result.operation or verdict, result)
        await self._show(past_decided=True)

    def _announce(self, operation: Operation | None, result: Result) -> None:
        news = [Content.styled(plain(cause), "$error") for cause in result.failed[:1]]
        if result.skipped:
            skipped = f"Skipped {', '.join(result.skipped)}: changed during the sweep."
            news.insert(0, Content.styled(plain(skipped), "$warning"))
        if operation:
            self.app.post_message(Decided(operation, self._store))
            news.insert(0, Content.styled(f"✓ {plain(operation.summary)}", "$success"))
        self._say(Content("  ").join(news))

    def _say(self, news: Content) -> None:
        """On a line of its own, because a toast would cover the next card's fix."""
        self._news.update(news)

    def _bring_forward(self, chosen: Widget, focus: Widget | None = None) -> None:
        for widget in (self._decisions, self._editor, self._ending):
            widget.display = widget is chosen
        self.set_focus(focus or chosen)
        self.refresh_bindings()


def _welcome(sweep: Sweep, not_checked: list[str]) -> str:
    news = ["Resumed where you left off."] if sweep.position else []
    if sweep.remaining:
        news.append(f"{counted(sweep.remaining, 'lesser finding')} will wait for another sweep.")
    if not_checked:
        news.append("Some checks could not run: the summary says why.")
    return " ".join(news)
