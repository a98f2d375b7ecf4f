"""Hooks that the running MCP server answers: the command's handlers, on stores that stay open."""

import json
import os
import queue
import stat
import threading
from collections.abc import Collection, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from memtend.agent.hooks import routing
from memtend.agent.hooks.events import Event, event_of
from memtend.agent.hooks.log import failures_stamp, logged, record_failure
from memtend.agent.hooks.main import DEADLINE
from memtend.agent.hooks.payload import Payload
from memtend.agent.hooks.scope import BACKLOG, LOCK_TIMEOUT, Scope
from memtend.agent.hooks.server_health import note_prompt, note_silence
from memtend.agent.wiring import FIELDS, STRUCTURED
from memtend.base.environment import MODEL_CALL
from memtend.base.errors import MemtendError
from memtend.base.paths import data_home
from memtend.folder.discovery import deciding_paths
from memtend.store.registry import Registration, Registry
from memtend.store.store import Store
from memtend.store.warm import WarmStores

_IDLE_SECONDS = 2.0
_REHEARSED = {"hook_event_name": "UserPromptSubmit", "prompt": "How is the database migrated?"}


class _WarmScope(Scope):
    stores: WarmStores
    leaves_shortcuts = False
    # For a starting folder: its store, the paths that decided on that, and their stamps then.
    _found: tuple[Path, Registration, list[str], list[object]] | None = None

    def project_store(self, registry: Registry, event: Event) -> Registration | None:
        """Finding it anew would take a third of a tool call's time."""
        start = event.start_folder
        if self._found and self._found[0] == start:
            _, known, paths, stamps = self._found
            if [*map(_stamp, paths)] == stamps:
                return registry.register(known.root, known.project)
        self._found = None
        if self.folder or self.project or os.environ.get("MEMTEND_DIR"):
            return super().project_store(registry, event)
        paths = [*map(str, deciding_paths(start))]
        stamps = [*map(_stamp, paths)]
        if found := super().project_store(registry, event):
            self._found = (start, found, paths, stamps)
        return found

    def registry(self) -> Registry:
        return self.stores.registry()

    def open(self, registry: Registry, registration: Registration, event: Event) -> Store:
        return self.stores.lend(registration, event.session)


class HookServer:
    """Answers one event at a time, on a thread that owns the stores.

    It keeps silent on the events in `taken`, which other hooks of memtend's answer.
    """

    def __init__(self, scope: Scope, taken: Collection[str] = ()) -> None:
        self._scope = _WarmScope(*scope)
        self._scope.stores = WarmStores(data_home(), LOCK_TIMEOUT)
        self._taken = taken
        self._requests: queue.SimpleQueue[tuple[Event, Future[str]] | None] = queue.SimpleQueue()
        self._latest: Future[str] | None = None
        self._thread = threading.Thread(target=self._work, name="hooks", daemon=True)

    def start(self) -> None:
        """Unless an event comes first, it then gets ready while the person types."""
        if not self._thread.ident:
            self._thread.start()

    def answer(self, arguments: Mapping[str, Any], seconds: float = DEADLINE) -> str:
        """What the command would print. It never raises, and waits no longer than `seconds`."""
        with logged("hook"):
            event = event_of(_payload_of(arguments), "claude")
            if not event or event.name in self._taken or os.environ.get(MODEL_CALL):
                return ""
            # While one is overdue, the session does not wait for others behind it.
            if self._latest and not self._latest.done():
                return ""
            self.start()
            self._latest = Future()
            self._requests.put((event, self._latest))
            if wait([self._latest], seconds).done:
                return self._latest.result()
            record_failure(event.name, f"the MCP server gave up after {seconds:.0f} seconds")
            note_silence()
        return ""

    def close(self) -> None:
        if self._thread.ident:
            self._requests.put(None)
            self._thread.join(1)

    def _work(self) -> None:
        stores, is_between_calls = self._scope.stores, False
        failures, rehearsal = failures_stamp(), event_of(Payload(_REHEARSED), "claude")
        while True:
            try:
                request = self._requests.get(timeout=_IDLE_SECONDS)
            except queue.Empty:
                with suppress(Exception):  # The next request meets it again, and logs it.
                    # A command is credited with what is found just before its end, and no earlier.
                    if is_between_calls:
                        stores.keep_up(BACKLOG)
                    elif rehearsal and not self._latest:
                        is_between_calls = True
                        routing.rehearse(rehearsal, self._scope)
                continue
            if not request:
                return stores.close()
            event, future = request
            future.set_result(self._respond(event))
            is_between_calls = event.moment != "call"
            with suppress(MemtendError):
                # Damage is mended as a store opens, so after any failure all are opened anew.
                if failures != (failures := failures_stamp()):
                    stores.close()
                stores.reset()

    def _respond(self, event: Event) -> str:
        with logged(event.name):
            if event.moment == "prompt":
                note_prompt(event)
            output = routing.respond(event, self._scope).for_client(event)
            return json.dumps(output) if output else ""
        return ""


def _stamp(path: str) -> object:
    """Of a folder, only which one it is, and whether by a link."""
    try:
        own = os.lstat(path)
        found = os.stat(path) if stat.S_ISLNK(own.st_mode) else own
    except OSError:
        return None
    content = (
        () if stat.S_ISDIR(found.st_mode) else (found.st_size, found.st_ctime_ns, found.st_mtime_ns)
    )
    return own.st_ino, found.st_ino, content


def _payload_of(arguments: Mapping[str, Any]) -> Payload:
    """The client sends every field as text: a missing one as empty, and any other as JSON."""
    payload = {name: value for name in FIELDS if (value := arguments.get(name))}
    for name in STRUCTURED:
        if isinstance(text := payload.get(name), str):
            with suppress(ValueError):
                payload[name] = json.loads(text)
    return Payload(payload)
