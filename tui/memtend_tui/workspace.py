"""The open store: its newest snapshot, the threads that watch it, and the order of undo."""

import asyncio
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import Any

from textual.app import App

from memtend.base.errors import MemtendError
from memtend.history.records import Operation
from memtend.store.store import Store
from memtend_tui import snapshot
from memtend_tui.checker import Checker
from memtend_tui.instructions import InstructionReader
from memtend_tui.jobs import run
from memtend_tui.roles import Roles
from memtend_tui.snapshot import DiffKey, InstructionLoads, Live, Snapshot
from memtend_tui.watcher import keep_watching, store_changes


class Workspace:
    """Making one reads what the first frame needs, so do that off the event loop."""

    def __init__(self, store: Store, label: str = "") -> None:
        self.store = store
        self.roles = Roles(store)
        self.undoing = UndoOrder(store)
        self.checker = Checker(store)
        self.instructions = InstructionReader(store)
        self.threads: list[threading.Thread] = []
        self.on_snapshot: Callable[[Snapshot], None] = lambda _: None
        self.snapshot = Snapshot(snapshot.read_folder(store, label), live=Live(opened=time.time()))
        self._stop = threading.Event()
        self._reading = asyncio.Lock()
        self._asked = self._answered = 0
        self._in_sight: Collection[DiffKey] = ()
        # The next reading, which is a job, reports what is wrong.
        with suppress(MemtendError, OSError):
            contents = snapshot.read_contents(store, None, self.snapshot.loading)
            self.publish(contents=contents, **self._read_news())

    async def renew(self) -> None:
        """Publish the store as it is now. Those who ask during a reading share the next one."""
        ticket = self._asked = self._asked + 1
        async with self._reading:
            if ticket <= self._answered:
                return
            answering = self._asked
            # The write shows first. In a big folder the list takes a few frames longer.
            self.publish(**await run(self._read_news))
            await self._renew_contents(self.snapshot.loading)
            self._answered = answering
            self.checker.follow(self.snapshot.overview)

    async def read_instructions(self) -> None:
        """Publish how the instruction files load. That may search the project, so no key waits."""
        if (loading := await run(self.instructions.read)) != self.snapshot.loading:
            async with self._reading:
                await self._renew_contents(loading)

    async def _renew_contents(self, loading: InstructionLoads) -> None:
        contents = await run(snapshot.read_contents, self.store, self.snapshot.contents, loading)
        self.publish(contents=contents, loading=loading)

    async def read_diffs(self, in_sight: Collection[DiffKey]) -> None:
        """Publish what Live needs to show these items' diffs."""
        self._in_sight = in_sight
        if all(key in self.snapshot.live.diffs for key in in_sight):
            return
        async with self._reading:
            live = self.snapshot.live
            self.publish(live=await run(snapshot.with_diffs, live, self.roles, in_sight))

    def publish(self, **parts: Any) -> None:
        self.snapshot = self.snapshot._replace(**parts)
        self.on_snapshot(self.snapshot)

    def watch(self, app: App[None]) -> None:
        poll = self.instructions.poll
        for what, changes in (
            ("the folder", partial(store_changes, self.store, app, self._stop, poll)),
            ("the roles", partial(self.roles.changes, self._stop)),
        ):
            arguments = what, changes, app, self._stop
            self.threads.append(threading.Thread(target=keep_watching, args=arguments, daemon=True))
            self.threads[-1].start()

    def close(self) -> None:
        """Does not wait: the threads end in their own time, and their connections with them."""
        self._stop.set()
        self.roles.close()
        self.store.close()

    def _read_news(self) -> dict[str, Any]:
        return {
            "live": snapshot.read_live(self.store, self.roles, self.snapshot.live, self._in_sight),
            "overview": snapshot.read_overview(self.store, self.roles),
            "handoff": snapshot.read_handoff(self.store),
        }


class UndoOrder:
    """Undo goes to whichever store the last action was in: Live and a sweep reach into others.

    What was done before the panes opened is undone in their own store.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._done: list[Store] = []
        self._undone: list[Store] = []

    def note(self, operation: Operation, store: Store | None = None) -> None:
        if not operation.id:
            return
        if operation.action == "undo":
            self._undone.append(self._done.pop() if self._done else self._store)
        elif operation.action == "redo":
            self._done.append(self._undone.pop() if self._undone else self._store)
        else:
            self._done.append(store or self._store)
            self._undone.clear()

    @property
    def last_undone_in(self) -> Store:
        return self._undone[-1] if self._undone else self._store

    def undo(self) -> Operation:
        return (self._done[-1] if self._done else self._store).undo()

    def redo(self) -> Operation:
        return self.last_undone_in.redo()

    def take_back(self, operation: Operation) -> None:
        """Reverse the last operation, which may itself be an undo."""
        if operation.action == "undo":
            # Not redo: in "update", the prune has already taken this undo's place.
            store = self.last_undone_in
            changes = store.history.of_operation(operation.id)
            self.note(store.revert(*(change.id for change in changes)), store)
        elif operation.id:
            self.note(self.undo())
