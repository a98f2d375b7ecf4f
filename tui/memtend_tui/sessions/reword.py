"""Change a candidate's text or type on its way into memory."""

from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static, TextArea

from memtend.folder.entry import TYPES
from memtend.inbox.proposals import KINDS, Candidate
from memtend_tui.actions import bindings_for
from memtend_tui.keymap import key_for
from memtend_tui.screens.dialogs import Dialog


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
