"""Saving work when the terminal is closed under the app."""

import asyncio
import signal
import sys
from collections.abc import Callable


def before_being_killed(save: Callable[[], object]) -> None:
    """Run `save` on SIGHUP and SIGTERM, which then take their usual course."""
    if sys.platform == "win32":
        return
    loop = asyncio.get_running_loop()

    def handle(number: signal.Signals) -> None:
        try:
            save()
        finally:
            loop.remove_signal_handler(number)
            signal.raise_signal(number)

    for number in (signal.SIGHUP, signal.SIGTERM):
        loop.add_signal_handler(number, handle, number)
