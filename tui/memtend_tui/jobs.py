"""Work that must not hold up the screen."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from textual.widget import Widget
from textual.worker import NoActiveWorker, get_current_worker

T = TypeVar("T")

# Work that has started cannot be stopped, so it waits for a held key or a burst of typing to end.
DEBOUNCE_SECONDS = 0.04


async def in_background(work: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, except that quitting does not wait for the work."""
    try:
        return await asyncio.wrap_future(start_in_background(work))
    finally:
        # Textual cancels a widget's workers only after it has removed the widget's children.
        if _is_for_a_closing_widget():
            raise asyncio.CancelledError


def start_in_background(work: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # Raised again where the result is awaited.
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _is_for_a_closing_widget() -> bool:
    try:
        owner = get_current_worker().node
    except NoActiveWorker:
        return False
    if not isinstance(owner, Widget):
        return False
    # A dismissed screen leaves the stack at once, and stops running a little later.
    return not owner.is_running or owner.screen not in owner.app.screen_stack
