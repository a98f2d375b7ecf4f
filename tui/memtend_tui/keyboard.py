"""Hand keys to the app one at a time, and keep out those that were meant for another window."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.widget import Widget

Keystroke = events.Key | events.Paste

# A widget that is never done must not freeze the keyboard.
_LONGEST_WAIT = 2.0


def takes_text(widget: Widget | None) -> bool:
    return widget is not None and widget.check_consume_key("a", "a")


class Keyboard:
    """Delivers each key only when the one before it has had its whole effect.

    Textual sends a key to whatever has the focus when it arrives. Left alone, the letters typed
    right after `/` would reach the list, and act as commands, before the focus has moved.
    """

    def __init__(self, app: App[Any], deliver: Callable[[Keystroke], Awaitable[None]]) -> None:
        self._app = app
        self._deliver = deliver
        self._waiting: deque[Keystroke] = deque()
        self._arrived = asyncio.Event()

    @property
    def idle(self) -> bool:
        return not self._arrived.is_set()

    def receive(self, keystroke: Keystroke) -> None:
        self._waiting.append(keystroke)
        self._arrived.set()

    async def run(self, ready: asyncio.Event) -> None:
        """Deliver keys for ever. Each time `ready` is clear, they wait a moment for it."""
        await self._await(ready)
        while await self._arrived.wait():
            while self._waiting:
                was_ready = ready.is_set()
                self._app.call_later(self._deliver, self._waiting.popleft())
                await self._settle()
                if was_ready and not ready.is_set():
                    await self._await(ready)
            self._arrived.clear()

    async def _await(self, ready: asyncio.Event) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(ready.wait(), _LONGEST_WAIT)
        await self._settle()

    async def _settle(self) -> None:
        deadline = time.monotonic() + _LONGEST_WAIT
        while time.monotonic() < deadline:
            app_is_free = asyncio.Event()
            self._app.call_later(app_is_free.set)
            await app_is_free.wait()
            if not self._busy():
                return

    def _busy(self) -> bool:
        return self._app.message_queue_size > 0 or any(
            widget.message_queue_size or not widget.is_mounted
            for screen in self._app.screen_stack
            for widget in screen.walk_children(Widget, with_self=True)
        )
