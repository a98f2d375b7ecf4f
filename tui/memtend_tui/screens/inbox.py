"""The inbox of proposed memories and edits: accept, edit or reject each."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.widgets import Static, TextArea

from memtend.base.characters import shortened
from memtend.base.clock import long_age
from memtend.folder.entry import TYPES
from memtend.history.records import Operation
from memtend.inbox.edits import Proposal
from memtend.inbox.inbox import Inbox
from memtend.inbox.proposals import KINDS, Candidate
from memtend.store.store import Store
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import job, run
from memtend_tui.keymap import key_for
from memtend_tui.screens.browser import Browser, Undo
from memtend_tui.screens.conversation import ConversationScreen
from memtend_tui.screens.proposal import PROPOSAL_CSS, ProposalView, edit_proposal, heading_of
from memtend_tui.untrusted import plain
from memtend_tui.widgets.dialogs import Dialog
from memtend_tui.widgets.lists import Item
from memtend_tui.widgets.reader import Reader

_QUOTED_LENGTH = 60
_EMPTY = Content.assemble(
    ("Nothing is waiting.\n\n", "bold $foreground"),
    "Decisions, corrections and the like that came up in a session, and that memory lacks, are "
    "proposed here when it ends. `memtend catch` goes through older sessions.",
)


class Reworded(NamedTuple):
    text: str
    type: str


class Reword(Dialog[Reworded | None]):
    """Enter does not accept, because that is how a prompt typed into the wrong pane ends."""

    BINDINGS = bindings_for("reword")

    def __init__(self, candidate: Candidate) -> None:
        super().__init__()
        self._type = KINDS[candidate.kind]
        self._text = TextArea(candidate.text, compact=True, highlight_cursor_line=False)
        self._text.cursor_blink = False
        self._types = Static()

    def compose(self) -> ComposeResult:
        accept, retype = key_for(self.app, "accept_reworded"), key_for(self.app, "next_type")
        with self.box("Edit and accept", f"{accept} accept · {retype} type · esc cancel"):
            yield self._text
            yield self._types

    def on_mount(self) -> None:
        self._text.move_cursor(self._text.document.end)
        self._show_types()

    def on_click(self, event: events.Click) -> None:
        """A stray click must not throw the text away."""
        event.prevent_default()

    def action_next_type(self) -> None:
        self._type = TYPES[(TYPES.index(self._type) + 1) % len(TYPES)]
        self._show_types()

    def action_accept_reworded(self) -> None:
        self.dismiss(Reworded(self._text.text, self._type))

    def _show_types(self) -> None:
        self._types.update(
            Content("  ").join(
                Content.styled(f"● {type}", "bold $accent")
                if type == self._type
                else Content.styled(f"○ {type}", "$text-muted")
                for type in TYPES
            )
        )


class InboxScreen(Browser[Candidate | Proposal]):
    """The proposals with the ids in `first` lead the list."""

    BINDINGS = bindings_for("inbox", "answers")
    OPENS = "show_moment"
    CSS = f"""
    InboxScreen.-stacked ProposalView {{ height: 2fr; }}
    InboxScreen.-side-by-side ProposalView {{ width: 2fr; }}
    {PROPOSAL_CSS}
    """

    def __init__(self, store: Store, first: Sequence[int] = ()) -> None:
        super().__init__(store, Reader())
        self._inbox, self._first = Inbox(store), first
        self._proposal = ProposalView(store, ("accept_candidate", "first_side", "second_side"))
        self._proposal.display = False

    def on_mount(self) -> None:
        self.query_one(Container).mount(self._proposal)
        self.listing.border_title = "Inbox"
        self.reload()

    @job("Reading the inbox", replaces=True, holds_keys=True)
    async def reload(self) -> None:
        edits = sorted(await run(self._inbox.edits), key=lambda each: each.id not in self._first)
        waiting: list[Candidate | Proposal] = [*edits, *await run(self._inbox.open)]
        self.listing.border_subtitle = f"{len(waiting):,} waiting" if waiting else ""
        self.show([_item(each) for each in waiting], _EMPTY)
        self._proposal.display = False
        if current := self.items.current:
            self.preview(current)
        self.refresh_bindings()

    def preview(self, value: Candidate | Proposal) -> None:
        self._proposal.display = isinstance(value, Proposal)
        self.detail.display = not self._proposal.display
        if isinstance(value, Proposal):
            self._proposal.show(value)
        else:
            self.detail.border_title = Content(plain(f"{value.kind} → {KINDS[value.kind]} entry"))
            self.detail.show(candidate_text(value))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        current = self.items.current
        sides = len(current.sides) if isinstance(current, Proposal) else 0
        allowed = {"first_side": sides > 0, "second_side": sides > 1}
        if isinstance(current, Proposal):
            allowed |= {"accept_candidate": bool(current.edits), "show_moment": False}
        return allowed.get(action, True) or None

    def action_accept_candidate(self) -> None:
        if waiting := self.items.current:
            self.write(partial(self._inbox.accept, waiting.id))

    def action_edit_candidate(self) -> None:
        if isinstance(waiting := self.items.current, Proposal):
            with_texts = partial(self._inbox.accept_edited, waiting.id)
            edit_proposal(self, self.store, waiting.id, with_texts, self._accepted)
        elif candidate := waiting:

            def accept(edit: Reworded | None) -> None:
                if edit:
                    self.write(lambda: self._inbox.accept(candidate.id, **edit._asdict()))

            self.app.push_screen(Reword(candidate), accept)

    def action_reject_candidate(self) -> None:
        if waiting := self.items.current:

            def reject() -> Undo:
                self._inbox.reject(waiting.id)
                return partial(self._inbox.reopen, waiting.id)

            self.decide(f"reject “{shortened(_item(waiting).title, _QUOTED_LENGTH)}”", reject)

    def action_first_side(self) -> None:
        self._choose(0)

    def action_second_side(self) -> None:
        self._choose(1)

    def action_show_moment(self) -> None:
        if isinstance(candidate := self.items.current, Candidate):
            self.app.push_screen(ConversationScreen(candidate.session, candidate.uuid))

    def action_detail_down(self) -> None:
        super().action_detail_down()
        self._proposal.turn_page(1)

    def action_detail_up(self) -> None:
        super().action_detail_up()
        self._proposal.turn_page(-1)

    @job("Saving", writes=True)
    async def _choose(self, side: int) -> None:
        if isinstance(proposal := self.items.current, Proposal):
            operation = await run(self._inbox.choose, proposal.id, side)
            undo = self.store.undo if operation else partial(self._inbox.reopen, proposal.id)
            self._undos.append((self.items.cursor, undo))
            summary = f"confirm {proposal.evidence[side].file}"
            self._announce(operation or Operation(0, "reject", summary, ()))

    def _accepted(self, operation: Operation) -> None:
        self._undos.append((self.items.cursor, self.store.undo))
        self.app.clear_notifications()
        self.say(f"✓ {plain(operation.summary)}")
        self.reload()


def candidate_text(candidate: Candidate) -> str:
    parts = [candidate.text]
    if candidate.why:
        parts.append(f"**Why:** {candidate.why}")
    parts.append(f"## Said {long_age(candidate.time)}\n> {candidate.passage}")
    if candidate.entities:
        parts.append(f"About {', '.join(candidate.entities)}")
    return "\n\n".join(parts)


def _item(waiting: Candidate | Proposal) -> Item[Candidate | Proposal]:
    if isinstance(waiting, Proposal):
        title = waiting.why or waiting.label
        return Item(waiting, title, heading_of(waiting), waiting.path, waiting.time)
    repeats = f" · said {waiting.count}×" if waiting.count > 1 else ""
    detail = f"{waiting.confidence:.0%} sure{repeats}"
    return Item(waiting, waiting.text, waiting.kind, detail, waiting.time)
