"""A failing store is a message, and a crash quotes no memory."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from textual.app import App
from textual.dom import DOMNode
from textual.message import Message
from textual.widget import Widget
from textual.worker import WorkerFailed

from memtend.base.errors import MemtendError
from memtend_tui.untrusted import show_error

_EXPECTED = (MemtendError, OSError)


class SturdyApp(App[None]):
    """Textual ends on any error and has no public way to go on, so this overrides private ones.

    An error that leaves a handler also ends that widget's message loop, so it is caught there.
    """

    def _register(self, parent: DOMNode, *widgets: Widget, **placing: Any) -> list[Widget]:
        for widget in widgets:
            if "_dispatch_message" not in vars(widget):
                vars(widget)["_dispatch_message"] = partial(self._handle, widget._dispatch_message)
        return super()._register(parent, *widgets, **placing)

    async def _dispatch_message(self, message: Message) -> None:
        await self._handle(super()._dispatch_message, message)

    def _handle_exception(self, error: Exception) -> None:
        """Errors of timers, callbacks and workers arrive here."""
        cause = error.error if isinstance(error, WorkerFailed) else error
        if isinstance(cause, _EXPECTED) and self.is_running:
            show_error(self, cause)
        else:
            super()._handle_exception(cause if isinstance(cause, Exception) else error)

    def _fatal_error(self) -> None:
        # Not at the top: it loads Pygments, which the first frame can do without.
        from rich.traceback import Traceback

        self.panic(Traceback(show_locals=False, width=None))

    async def _handle(
        self, dispatch: Callable[[Message], Awaitable[None]], message: Message
    ) -> None:
        try:
            await dispatch(message)
        except _EXPECTED as error:
            show_error(self, error)
