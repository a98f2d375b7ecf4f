"""What the keys do to the card on show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from memtend.base.errors import MemtendError
from memtend.folder.layout import kind_of
from memtend.inbox.inbox import Inbox, draft_entry
from memtend.store import archive, rename
from memtend.store.operations import Plan
from memtend.store.store import Store
from memtend.sweep.checks.candidates import CANDIDATE, candidate_id
from memtend.sweep.checks.sync_conflicts import SYNC_CONFLICT
from memtend.sweep.findings import Finding
from memtend.sweep.ledger import Result
from memtend.sweep.merge import prefer_copy, supersede
from memtend.sweep.sweep import Sweep
from memtend_tui.actions import bindings_for
from memtend_tui.screens.diff import DiffScreen
from memtend_tui.screens.inbox import Reword, Reworded
from memtend_tui.screens.sweep.card import CardView
from memtend_tui.screens.sweep.open_card import OpenCard
from memtend_tui.untrusted import show_error
from memtend_tui.widgets.bars import RetypeBar

_ANSWERS = ("edit_card", "reject_card")
_FOR_FILES = ("keep", "archive_card", "prune_card", "retype_card")


class Decisions(Widget, can_focus=True):
    BINDINGS = bindings_for("card")
    DEFAULT_CSS = "Decisions { height: 1fr; }"

    hand: OpenCard

    @dataclass
    class Made(Message):
        """`verb` says what `carry_out` does, in the past tense, in case it changes no file."""

        verb: str
        carry_out: Callable[[], Result]

    @dataclass
    class EditWanted(Message):
        merging: bool

    def __init__(self, store: Store, retype_bar: RetypeBar) -> None:
        super().__init__()
        self._retype_bar = retype_bar
        self._view = CardView(store)
        self._inbox = Inbox(store)
        self._dealt = False

    def compose(self) -> ComposeResult:
        yield self._view

    def show(self, sweep: Sweep) -> None:
        if not self._dealt or self.hand.card is not sweep.card:
            self.hand, self._dealt = OpenCard(sweep), True
        self._redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """None keeps a key out of the footer, but does not make it look like prose."""
        if not self._dealt:
            return False
        hand, targets = self.hand, self.hand.targets
        if hand.card.rule == CANDIDATE.name and action in (*_ANSWERS, *_FOR_FILES):
            applies = action in _ANSWERS and bool(targets) and all(map(candidate_id, targets))
        elif action == "reject_card":
            return False
        elif action == "apply_fix" and hand.keeps_by_default:
            applies = bool(targets)
        elif action in ("apply_fix", "show_fix"):
            applies = any(finding.fix for finding in targets)
        elif action in ("keep_left", "keep_right", "merge"):
            applies = hand.is_pair and targets == [hand.shown]
        elif action in ("archive_card", "prune_card", "retype_card"):
            pairs = any(finding.other for finding in targets) and len(targets) > 1
            entries = all(kind_of(finding.path) == "entry" for finding in targets)
            applies = bool(targets) and entries and not pairs
        else:
            applies = bool(targets) or action not in ("keep", "snooze")
        return applies or None

    def on_key(self, event: events.Key) -> None:
        active = self.screen.active_bindings.get(event.key)
        if active and not active.enabled:
            self.app.clear_notifications()
            self.notify(f"This card has nothing to {active.binding.description}.", timeout=2)

    def action_apply_fix(self) -> None:
        if self.hand.keeps_by_default:
            self.action_keep()
            return
        fixable = [finding for finding in self.hand.targets if finding.fix]
        self.post_message(self.Made("fixed", partial(self.hand.sweep.apply_fixes, fixable)))

    def action_show_fix(self) -> None:
        diff = partial(self._view.diff_of, self.hand.targets, context=2)
        self.app.push_screen(DiffScreen(Content("What the fix changes"), diff))

    def action_keep(self) -> None:
        self._decide("kept", self.hand.sweep.keep)

    def action_snooze(self) -> None:
        self._decide("snoozed", self.hand.sweep.snooze)

    def action_archive_card(self) -> None:
        paths = [self.hand.path]
        self._perform(
            "archive",
            lambda draft: archive.archive(draft, paths),
            partial(self.hand.sweep.change, how="archive"),
        )

    def action_prune_card(self) -> None:
        paths = [self.hand.path]
        self._perform(
            "prune",
            lambda draft: archive.prune(draft, paths),
            partial(self.hand.sweep.change, how="prune"),
        )

    def action_retype_card(self) -> None:
        self._retype_bar.ask(self._retype)

    def action_keep_left(self) -> None:
        self._supersede(*self.hand.shown.paths)

    def action_keep_right(self) -> None:
        left, right = self.hand.shown.paths
        if self.hand.card.rule == SYNC_CONFLICT.name:
            plan = partial(prefer_copy, original=left, copy=right)
            self._decide("settled", partial(self.hand.sweep.perform, "supersede", plan))
        else:
            self._supersede(right, left)

    def action_edit_card(self) -> None:
        if id := candidate_id(finding := self.hand.shown):

            def accept(edit: Reworded | None) -> None:
                if edit:
                    plan = partial(draft_entry, id=id, text=edit.text, type=edit.type)
                    perform = partial(self.hand.sweep.perform, "accept", plan, [finding])
                    self.post_message(self.Made("accepted", perform))

            try:
                self.app.push_screen(Reword(self._inbox.get(id)), accept)
            except MemtendError as error:
                show_error(self, error)
        else:
            self.post_message(self.EditWanted(merging=False))

    def action_reject_card(self) -> None:
        self._decide("rejected", self.hand.sweep.reject)

    def action_merge(self) -> None:
        self.post_message(self.EditWanted(merging=True))

    def action_next_finding(self) -> None:
        self.hand.move(1)
        self._redraw()

    def action_previous_finding(self) -> None:
        self.hand.move(-1)
        self._redraw()

    def action_whole_kind(self) -> None:
        self.hand.widen()
        self._redraw()

    def action_card_page_down(self) -> None:
        for file in self._view.files:
            file.reader.scroll_page_down(animate=False)

    def action_card_page_up(self) -> None:
        for file in self._view.files:
            file.reader.scroll_page_up(animate=False)

    def _retype(self, type: str) -> None:
        plan = partial(rename.retype, references=[self.hand.path], type=type, follow=False)
        self._perform("retype", plan, partial(self.hand.sweep.change, how="retype", type=type))

    def _supersede(self, keep: str, drop: str) -> None:
        plan = partial(supersede, keep=keep, drop=drop)
        self._decide("settled", partial(self.hand.sweep.perform, "supersede", plan))

    def _perform(
        self, action: str, on_side: Plan, on_targets: Callable[[Sequence[Finding]], Result]
    ) -> None:
        """Of a pair, only the chosen side is meant."""
        perform = partial(self.hand.sweep.perform, action, on_side)
        self._decide("settled", perform if self.hand.is_pair else on_targets)

    def _decide(self, verb: str, decide: Callable[[Sequence[Finding]], Result]) -> None:
        self.post_message(self.Made(verb, partial(decide, self.hand.targets)))

    def _redraw(self) -> None:
        self._view.show(self.hand)
        self.refresh_bindings()
