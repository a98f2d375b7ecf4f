"""Keep the flags level with the store, without holding up the screen."""

import asyncio
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import TYPE_CHECKING

from memtend.base.errors import MemtendError
from memtend.store.registry import is_read_only
from memtend.store.store import Store
from memtend_tui.jobs import in_background

if TYPE_CHECKING:
    from memtend.sweep.flags import Flags

# Above this many entries, the checks would take the interpreter from the screen for too long.
LARGE_STORE = 500
_QUIET_SECONDS = 1.0
# A large store waits for a longer lull, because each run costs more.
_QUIET_SECONDS_PER_ENTRY = 0.002


class Checker:
    def __init__(self, store: Store, show: Callable[["Flags"], None]) -> None:
        self._store = store
        self._show = show
        self._asked = asyncio.Event()
        self._checked_at: int | None = None
        self._paused = False
        self.idle = False

    def follow_change(self) -> None:
        if self._checked_at != self._store.history.latest:
            self.idle = False
            self._asked.set()

    def pause(self) -> None:
        self._paused = True

    def check_again(self) -> None:
        """For a verdict, which changes the findings but no file. Also ends a pause."""
        self._paused, self._checked_at = False, None
        self.follow_change()

    async def run(self, ready: asyncio.Event) -> None:
        await ready.wait()
        while True:
            self._asked.clear()
            if not (self._paused or is_read_only(self._store.root)):
                # The watcher reports a failing disk, and a sweep reports failing checks.
                with suppress(MemtendError, OSError):
                    self._checked_at = self._store.history.latest
                    self._show(await self._find())
            self.idle = not self._asked.is_set()
            await self._asked.wait()
            lull = _QUIET_SECONDS
            with suppress(MemtendError, OSError):
                lull += _QUIET_SECONDS_PER_ENTRY * self._store.catalog.count()
            while self._asked.is_set():
                self._asked.clear()
                await asyncio.sleep(lull)

    async def _find(self) -> "Flags":
        if self._store.catalog.count() <= LARGE_STORE:
            return await in_background(self._find_here)
        command = [sys.executable, "-P", "-m", "memtend.sweep.flags", str(self._store.root)]
        # Not asyncio's subprocess, whose pipe stays open if the loop ends before the child does.
        child = Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL)
        try:
            output, _ = await in_background(child.communicate)
        finally:
            child.kill()
        if child.returncode:
            raise MemtendError("The checks could not run.")
        return await in_background(lambda: _read(output))

    def _find_here(self) -> "Flags":
        from memtend.sweep.flags import find_flags

        return find_flags(self._store)


def _read(output: bytes) -> "Flags":
    from memtend.sweep.flags import Flags

    return Flags(*json.loads(output))
