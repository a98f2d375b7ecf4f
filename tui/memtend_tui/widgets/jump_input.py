"""The line in which a few letters are typed to narrow a list."""

from dataclasses import dataclass

from textual.message import Message
from textual.widgets import Input

from memtend_tui.actions import bindings_for


class JumpInput(Input):
    BINDINGS = bindings_for("jump")

    @dataclass
    class Stepped(Message):
        rows: int

    class Accepted(Message):
        pass

    class Cancelled(Message):
        pass

    def __init__(self, placeholder: str = "name or description") -> None:
        super().__init__(placeholder=placeholder, compact=True, max_length=200)
        self.cursor_blink = False

    def action_accept_jump(self) -> None:
        self.post_message(self.Accepted())

    def action_cancel_jump(self) -> None:
        self.post_message(self.Cancelled())

    def action_next_match(self) -> None:
        self.post_message(self.Stepped(1))

    def action_previous_match(self) -> None:
        self.post_message(self.Stepped(-1))
