"""A write that can take seconds: the screen stays alive, and nothing else is written meanwhile."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from textual.app import App, ComposeResult
from textual.content import Content
from textual.widgets import Static

from memtend_tui.jobs import in_background, start_in_background
from memtend_tui.screens.dialogs import Dialog

T = TypeVar("T")

# Most such writes are over by then, and need no dialog.
_UNNOTICED_SECONDS = 0.2


class Waiting(Dialog[None]):
    def __init__(self, text: str, work: Future[Any]) -> None:
        super().__init__()
        self._text = text
        self._work = work
        self._seconds = 0
        self._line = Static(Content(text))

    def compose(self) -> ComposeResult:
        with self.box("", ""):
            yield self._line

    def on_mount(self) -> None:
        self.set_interval(1, self._count_second)
        self.run_worker(self._close_when_done())

    def action_cancel(self) -> None:
        """A write cannot be called off halfway, and the dialog closes itself after it."""

    def _count_second(self) -> None:
        self._seconds += 1
        self._line.update(Content.assemble(self._text, (f" {self._seconds} s", "$text-muted")))

    async def _close_when_done(self) -> None:
        await in_background(lambda: wait([self._work]))
        self.dismiss()


def write_slowly(
    app: App[Any], text: str, write: Callable[[], T], then: Callable[[Callable[[], T]], object]
) -> None:
    """`then` is given a function that returns or raises what `write` did."""
    work = start_in_background(write)

    def finish(_: None = None) -> None:
        then(work.result)

    if wait([work], _UNNOTICED_SECONDS).done:
        finish()
    else:
        app.push_screen(Waiting(text, work), finish)
