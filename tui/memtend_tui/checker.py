"""Runs the checks in each lull after a change, for the flags in the panes."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress

from memtend.base.errors import MemtendError
from memtend.store.store import Store
from memtend_tui.jobs import run, run_module
from memtend_tui.snapshot import Findings, Overview

# Above this many entries, the checks would take the interpreter from the screen for too long.
LARGE_STORE = 500
_QUIET_SECONDS = 1.0
# A large store waits for a longer lull, because each run costs more.
_QUIET_SECONDS_PER_ENTRY = 0.002


class Checker:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._overview = Overview()
        self._asked = asyncio.Event()
        self._checked_at: int | None = None
        self._paused = False
        self.idle = False

    def follow(self, overview: Overview) -> None:
        self._overview = overview
        if self._checked_at != overview.latest_change:
            self.idle = False
            self._asked.set()

    def pause(self) -> None:
        self._paused = True

    def check_again(self) -> None:
        """For a verdict, which changes the findings but no file. Also ends a pause."""
        self._paused, self._checked_at = False, None
        self.follow(self._overview)

    async def keep_checking(self, show: Callable[[Findings], None], *, read_only: bool) -> None:
        while True:
            self._asked.clear()
            if not (self._paused or read_only):
                self._checked_at = self._overview.latest_change
                # The watcher reports a failing disk, and a sweep reports failing checks.
                with suppress(MemtendError, OSError):
                    show(await self._find())
            self.idle = not self._asked.is_set()
            await self._asked.wait()
            while self._asked.is_set():
                self._asked.clear()
                await asyncio.sleep(
                    _QUIET_SECONDS + _QUIET_SECONDS_PER_ENTRY * self._overview.entry_count
                )

    async def _find(self) -> Findings:
        if self._overview.entry_count <= LARGE_STORE:
            return await run(self._find_here)
        output = await run_module("memtend.sweep.flags", str(self._store.root))
        return Findings(*await run(json.loads, output))

    def _find_here(self) -> Findings:
        from memtend.sweep.flags import find_flags

        return Findings(*find_flags(self._store))
