"""Three small questions: yes or no, a line of text, one of a few."""

from collections.abc import Sequence
from typing import TypeVar

from textual import events, on
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Input, OptionList, Static

from memtend.base.characters import printable
from memtend_tui.keymap import key_name

T = TypeVar("T")


class Dialog(ModalScreen[T]):
    """A titled box over the screen. Escape, or a click beside it, cancels."""

    BINDINGS = [Binding("escape", "cancel", "cancel")]

    def action_cancel(self) -> None:
        self.dismiss()

    def on_click(self, event: events.Click) -> None:
        if self.get_widget_at(*event.screen_offset)[0] is self:
            self.action_cancel()

    def dismiss(self, result: T | None = None) -> AwaitComplete:
        """Only once: the second click of a double click would close the screen below."""
        return super().dismiss(result) if self in self.app.screen_stack else AwaitComplete()

    @staticmethod
    def box(title: str, keys: str) -> VerticalGroup:
        box = VerticalGroup(classes="box")
        box.border_title = Content(printable(title))
        box.border_subtitle = Content(keys)
        return box


class Confirm(Dialog[bool]):
    """Enter alone answers no, so that a key too many does no harm."""

    AUTO_FOCUS = "#no"
    BINDINGS = [
        Binding("y", "answer(True)", "yes"),
        Binding("n", "answer(False)", "no"),
        Binding("left,right", "app.focus_next", show=False),
    ]

    def __init__(self, question: str, detail: str = "") -> None:
        super().__init__()
        self._question = question
        self._detail = detail

    def compose(self) -> ComposeResult:
        with self.box("", "esc cancel"):
            yield Static(Content(printable(self._question)), classes="question")
            if self._detail:
                yield Static(Content(printable(self._detail)), classes="detail")
            with HorizontalGroup(classes="buttons"):
                yield Button("y  yes", id="yes", action="screen.answer(True)", compact=True)
                yield Button("n  no", id="no", action="screen.answer(False)", compact=True)

    def action_answer(self, answer: bool) -> None:
        self.dismiss(answer)

    def action_cancel(self) -> None:
        self.dismiss(False)


class Ask(Dialog[str | None]):
    def __init__(self, prompt: str, value: str = "", detail: str = "") -> None:
        super().__init__()
        self._prompt = prompt
        self._value = value
        self._detail = detail

    def compose(self) -> ComposeResult:
        with self.box(self._prompt, "enter accept · esc cancel"):
            if self._detail:
                yield Static(Content(self._detail), classes="detail")
            yield Input(printable(self._value), compact=True)

    @on(Input.Submitted)
    def _accept(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())


class Choose(Dialog[str | None]):
    """Answers with an option's key, which also picks it if it is a single character."""

    BINDINGS = [Binding("j", "move(True)"), Binding("k", "move(False)")]

    def __init__(self, title: str, options: Sequence[tuple[str, str]], detail: str = "") -> None:
        super().__init__()
        self._heading = title
        self._detail = detail
        self._options = dict(options)
        for key in self._options:
            if len(key) == 1:
                self._bindings.bind(key_name(key), f"dismiss({key!r})")

    def compose(self) -> ComposeResult:
        lines = (
            Content.assemble((key if len(key) == 1 else " ", "bold $accent"), "  ", printable(text))
            for key, text in self._options.items()
        )
        with self.box(self._heading, "esc cancel"):
            if self._detail:
                yield Static(Content(printable(self._detail)), classes="detail")
            yield OptionList(*lines, compact=True)

    def action_move(self, down: bool) -> None:
        options = self.query_one(OptionList)
        options.action_cursor_down() if down else options.action_cursor_up()

    @on(OptionList.OptionSelected)
    def _accept(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(list(self._options)[event.option_index])
