"""What the keys do to the card on show."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from memtend.folder.layout import is_instruction_file
from memtend.inbox.inbox import Inbox
from memtend.machine.instruction_edits.target import Move
from memtend.store.store import Store
from memtend.sweep.cards import Decision, OpenCard
from memtend.sweep.checks.candidates import candidate_id
from memtend.sweep.ledger import Result
from memtend.sweep.sweep import Sweep
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import job, run
from memtend_tui.screens.asking import ask_for_request
from memtend_tui.screens.diff import DiffScreen
from memtend_tui.screens.inbox import Reword, Reworded
from memtend_tui.screens.merge_split import SplitScreen
from memtend_tui.screens.promotion import demote, promote
from memtend_tui.screens.subscreen import if_answered
from memtend_tui.screens.sweep.card import CardView
from memtend_tui.widgets.bars import RetypeBar

_DECISIONS: dict[str, Decision] = {
    "apply_fix": "fix",
    "show_fix": "fix",
    "split_card": "split",
    "keep": "keep",
    "snooze": "snooze",
    "archive_card": "archive",
    "prune_card": "prune",
    "retype_card": "retype",
    "keep_left": "keep_left",
    "keep_right": "keep_right",
    "merge": "merge",
    "edit_card": "edit",
    "reject_card": "reject",
}
_WHY_NOT = {
    "apply_fix": "there is none",
    "merge": "only for a pair",
    "keep_left": "only for a pair",
    "keep_right": "only for a pair",
    "leave_out": "only in a group",
    "reject_card": "only for a proposal",
}
_VERBS = {"fix": "fixed", "keep": "kept", "snooze": "snoozed", "reject": "rejected"}


class Decisions(Widget, can_focus=True):
    BINDINGS = bindings_for("card")
    DEFAULT_CSS = "Decisions { height: 1fr; }"

    card: OpenCard

    @dataclass
    class Made(Message):
        """`verb` says what `carry_out` does, in the past tense, in case it changes no file."""

        verb: str
        carry_out: Callable[[Sweep], Result]

    @dataclass
    class EditWanted(Message):
        merging: bool

    class Answered(Message):
        """The agent has proposed something in answer to a request."""

    def __init__(self, store: Store, retype_bar: RetypeBar) -> None:
        super().__init__()
        self._store = store
        self._retype_bar = retype_bar
        self._view = CardView(store)
        self.has_card = False

    def compose(self) -> ComposeResult:
        yield self._view

    def show(self, card: OpenCard) -> None:
        self.card, self.has_card = card, True
        self._view.show(card)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """None keeps a key out of the footer, but does not make it look like prose."""
        if not self.has_card or (action == "reject_card" and not self.card.is_from_inbox):
            return False
        if action == "move_rule":
            return self.card.suggests_move or None
        if action == "leave_out":
            return self.card.is_group or None
        if action == "whole_kind":  # It would accept edits that are not on show.
            return not self.card.proposal or None
        if action == "ask_about_card":
            return not candidate_id(self.card.shown) or None
        decision = _DECISIONS.get(action)
        return decision is None or self.card.allows(decision) or None

    def why_not(self, id: str) -> str:
        return _WHY_NOT.get(id, "not on this card")

    def on_key(self, event: events.Key) -> None:
        active = self.screen.active_bindings.get(event.key)
        if active and not active.enabled:
            self.app.clear_notifications()
            self.notify(f"This card has nothing to {active.binding.description}.", timeout=2)

    def action_apply_fix(self) -> None:
        self._decide("fix")

    def action_show_fix(self) -> None:
        diff = partial(self._view.diff_of, self.card.targets, context=2)
        self.app.push_screen(DiffScreen(Content("What the fix changes"), diff))

    def action_keep(self) -> None:
        self._decide("keep")

    def action_snooze(self) -> None:
        self._decide("snooze")

    def action_archive_card(self) -> None:
        self._decide("archive")

    def action_prune_card(self) -> None:
        self._decide("prune")

    def action_retype_card(self) -> None:
        self._retype_bar.ask(partial(self._decide, "retype"))

    def action_keep_left(self) -> None:
        self._decide("keep_left")

    def action_keep_right(self) -> None:
        self._decide("keep_right")

    def action_reject_card(self) -> None:
        self._decide("reject")

    @job(holds_keys=True)
    async def action_edit_card(self) -> None:
        def accept(edit: Reworded | None) -> None:
            if edit:
                self.post_message(self.Made("accepted", lambda sweep: sweep.accept(finding, *edit)))

        if id := candidate_id(finding := self.card.shown):
            self.app.push_screen(Reword(await run(Inbox(self._store).get, id)), accept)
        else:
            self.post_message(self.EditWanted(merging=False))

    def action_merge(self) -> None:
        self.post_message(self.EditWanted(merging=True))

    def action_split_card(self) -> None:
        card = self.card

        def split(at: list[int]) -> None:
            self.post_message(self.Made("split", lambda sweep: sweep.split(card, at)))

        self.app.push_screen(SplitScreen(self._store, card.path), if_answered(split))

    def action_move_rule(self) -> None:
        def agreed(move: Move) -> None:
            act = partial(Sweep.perform, action=move.action, plan=move.plan, findings=[finding])
            self.post_message(self.Made("moved", act))

        finding = self.card.shown
        if is_instruction_file(finding.path):
            demote(self, self._store, finding.path, agreed, finding)
        else:
            promote(self, self._store, finding.path, agreed)

    def action_ask_about_card(self) -> None:
        findings = self.card.targets or [self.card.shown]
        paths = list(dict.fromkeys(path for finding in findings for path in finding.paths))
        ask_for_request(self, self._store, paths, lambda _: self.post_message(self.Answered()))

    def action_leave_out(self) -> None:
        self.show(self.card.toggled())

    def action_next_finding(self) -> None:
        self.show(self.card.moved(1))

    def action_previous_finding(self) -> None:
        self.show(self.card.moved(-1))

    def action_whole_kind(self) -> None:
        self.show(self.card.widened())

    def action_card_page_down(self) -> None:
        self._view.turn_page(1)

    def action_card_page_up(self) -> None:
        self._view.turn_page(-1)

    def _decide(self, decision: Decision, type: str = "") -> None:
        decide = partial(Sweep.decide, card=self.card, decision=decision, type=type)
        self.post_message(self.Made(_VERBS.get(decision, "settled"), decide))
