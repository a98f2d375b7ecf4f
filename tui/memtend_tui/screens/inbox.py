"""The inbox of proposed memories: accept, edit or reject each."""

from functools import partial
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static, TextArea

from memtend.base.characters import shortened
from memtend.base.clock import long_age
from memtend.folder.entry import TYPES
from memtend.inbox.inbox import Inbox
from memtend.inbox.proposals import KINDS, Candidate
from memtend.store.store import Store
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import job, run
from memtend_tui.keymap import key_for
from memtend_tui.screens.browser import Browser, Undo
from memtend_tui.screens.conversation import ConversationScreen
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


class InboxScreen(Browser[Candidate]):
    BINDINGS = bindings_for("inbox", "answers")
    OPENS = "show_moment"

    def __init__(self, store: Store) -> None:
        super().__init__(store, Reader())
        self._inbox = Inbox(store)

    def on_mount(self) -> None:
        self.listing.border_title = "Inbox"
        self.reload()

    @job("Reading the inbox", replaces=True, holds_keys=True)
    async def reload(self) -> None:
        waiting = await run(self._inbox.open)
        self.listing.border_subtitle = f"{len(waiting):,} waiting" if waiting else ""
        self.show([_item(each) for each in waiting], _EMPTY)

    def preview(self, value: Candidate) -> None:
        self.detail.border_title = Content(plain(f"{value.kind} → {KINDS[value.kind]} entry"))
        self.detail.show(candidate_text(value))

    def action_accept_candidate(self) -> None:
        if candidate := self.items.current:
            self.write(partial(self._inbox.accept, candidate.id))

    def action_edit_candidate(self) -> None:
        if candidate := self.items.current:

            def accept(edit: Reworded | None) -> None:
                if edit:
                    self.write(lambda: self._inbox.accept(candidate.id, **edit._asdict()))

            self.app.push_screen(Reword(candidate), accept)

    def action_reject_candidate(self) -> None:
        if candidate := self.items.current:

            def reject() -> Undo:
                self._inbox.reject(candidate.id)
                return partial(self._inbox.reopen, candidate.id)

            self.decide(f"reject “{shortened(candidate.text, _QUOTED_LENGTH)}”", reject)

    def action_show_moment(self) -> None:
        if candidate := self.items.current:
            self.app.push_screen(ConversationScreen(candidate.session, candidate.uuid))


def candidate_text(candidate: Candidate) -> str:
    parts = [candidate.text]
    if candidate.why:
        parts.append(f"**Why:** {candidate.why}")
    parts.append(f"## Said {long_age(candidate.time)}\n> {candidate.passage}")
    if candidate.entities:
        parts.append(f"About {', '.join(candidate.entities)}")
    return "\n\n".join(parts)


def _item(candidate: Candidate) -> Item[Candidate]:
    repeats = f" · said {candidate.count}×" if candidate.count > 1 else ""
    detail = f"{candidate.confidence:.0%} sure{repeats}"
    return Item(candidate, candidate.text, candidate.kind, detail, candidate.time)
