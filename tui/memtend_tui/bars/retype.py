"""Covers the footer between `t` and the letter of a type."""

from collections.abc import Callable

from textual import events
from textual.content import Content
from textual.widget import Widget

from memtend_tui.actions import bindings_for
from memtend_tui.bars.keys import KeyBar


class RetypeBar(KeyBar, can_focus=True):
    """Takes one key. It is not a dialog, because a sweep may retype twice a second."""

    BINDINGS = bindings_for("retype")

    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self._return_to: Widget | None = None
        self._retype: Callable[[str], None] | None = None

    def ask(self, retype: Callable[[str], None]) -> None:
        self._retype = retype
        self._return_to = self.screen.focused
        self.display = True
        self.screen.set_focus(self)

    def render(self) -> Content:
        lead = Content.styled("retype to  ", "bold $foreground")
        keys = self.keys_within(self.size.width - lead.cell_length)
        return lead + keys

    def on_key(self, event: events.Key) -> None:
        if event.key not in self.screen.active_bindings:
            event.stop()
            self.action_cancel_retype()

    def on_blur(self) -> None:
        self.action_cancel_retype()

    def action_cancel_retype(self) -> None:
        if self.screen.focused is self:
            self.screen.set_focus(self._return_to)
        self.display = False

    def action_to_user(self) -> None:
        self._answer("user")

    def action_to_feedback(self) -> None:
        self._answer("feedback")

    def action_to_project(self) -> None:
        self._answer("project")

    def action_to_reference(self) -> None:
        self._answer("reference")

    def _answer(self, type: str) -> None:
        self.action_cancel_retype()
        if self._retype:
            self._retype(type)
