"""A failing store is a message, and a crash quotes no memory."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from rich.traceback import Traceback
from textual.app import App
from textual.dom import DOMNode
from textual.geometry import Region
from textual.message import Message
from textual.notifications import Notification
from textual.strip import Strip
from textual.widget import Widget
from textual.worker import WorkerFailed

from memtend.base.characters import printable
from memtend.base.errors import MemtendError

_EXPECTED = (MemtendError, OSError)
_SECONDS = 30


class SturdyApp(App[None]):
    """Textual ends on any error and has no public way to go on, so this overrides private ones.

    An error that leaves a handler also ends that widget's message loop, and one that leaves a
    widget's drawing loses the whole frame. Both are therefore caught at the widget.
    """

    def _register(self, parent: DOMNode, *widgets: Widget, **placing: Any) -> list[Widget]:
        for widget in widgets:
            if "render_lines" not in vars(widget):
                vars(widget).update(
                    _dispatch_message=partial(self._handle, widget._dispatch_message),
                    render_lines=partial(self._draw, widget.render_lines),
                )
        return super()._register(parent, *widgets, **placing)

    async def _dispatch_message(self, message: Message) -> None:
        await self._handle(super()._dispatch_message, message)

    def _handle_exception(self, error: Exception) -> None:
        """Errors of timers, callbacks and workers arrive here."""
        cause = error.error if isinstance(error, WorkerFailed) else error
        if isinstance(cause, _EXPECTED) and self.is_running:
            self._report(cause)
        else:
            super()._handle_exception(cause if isinstance(cause, Exception) else error)

    def _fatal_error(self) -> None:
        self.panic(Traceback(show_locals=False, width=None))

    async def _handle(
        self, dispatch: Callable[[Message], Awaitable[None]], message: Message
    ) -> None:
        try:
            await dispatch(message)
        except _EXPECTED as error:
            self._report(error)

    def _draw(self, render: Callable[[Region], list[Strip]], crop: Region) -> list[Strip]:
        try:
            return render(crop)
        except _EXPECTED as error:
            self._report(error)
            return [Strip.blank(crop.width)] * crop.height

    def _report(self, error: MemtendError | OSError) -> None:
        """Once for as long as its toast shows: every pane fails alike, and at every frame."""
        message = printable(str(error))
        if all(each.message != message for each in self._notifications):
            self._notifications.add(
                Notification(message, severity="error", timeout=_SECONDS, markup=False)
            )
            self._refresh_notifications()
