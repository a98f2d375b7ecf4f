"""Hooks that the running MCP server answers: the command's handlers, on stores that stay open."""

import json
import os
import queue
import threading
from collections.abc import Collection, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

from memtend.agent.hooks import routing
from memtend.agent.hooks.events import Event, event_of
from memtend.agent.hooks.log import logged, record_failure
from memtend.agent.hooks.main import DEADLINE
from memtend.agent.hooks.payload import Payload
from memtend.agent.hooks.pulse import beat, missed
from memtend.agent.wiring import FIELDS, STRUCTURED
from memtend.base.environment import MODEL_CALL
from memtend.base.errors import MemtendError
from memtend.base.paths import data_home
from memtend.store.registry import Registration, Registry
from memtend.store.store import Store
from memtend.store.warm import WarmStores

_IDLE_SECONDS = 2.0
# More files than this are left to the next request, which hands them to another process.
_BACKLOG = 300


class _WarmScope(routing.Scope):
    stores: WarmStores
    leaves_shortcuts = False

    def registry(self) -> Registry:
        return self.stores.registry()

    def open(self, registry: Registry, registration: Registration, event: Event) -> Store:
        return self.stores.lend(registration, event.session)


class HookServer:
    """Answers one event at a time, on a thread that owns the stores.

    It keeps silent on the events in `taken`, which other hooks of memtend's answer.
    """

    def __init__(self, scope: routing.Scope, taken: Collection[str] = ()) -> None:
        self._scope = _WarmScope(*scope)
        self._scope.stores = WarmStores(data_home(), routing.LOCK_TIMEOUT)
        self._taken = taken
        self._requests: queue.SimpleQueue[tuple[Event, Future[str]] | None] = queue.SimpleQueue()
        self._latest: Future[str] | None = None
        self._thread = threading.Thread(target=self._work, name="hooks", daemon=True)

    def answer(self, arguments: Mapping[str, Any], seconds: float = DEADLINE) -> str:
        """What the command would print. It never raises, and waits no longer than `seconds`."""
        with logged("hook"):
            event = event_of(_payload_of(arguments), "claude")
            if not event or event.name in self._taken or os.environ.get(MODEL_CALL):
                return ""
            # While one is overdue, the session does not wait for others behind it.
            if self._latest and not self._latest.done():
                return ""
            if not self._latest:
                self._thread.start()
            self._latest = Future()
            self._requests.put((event, self._latest))
            if wait([self._latest], seconds).done:
                return self._latest.result()
            record_failure(event.name, f"the MCP server gave up after {seconds:.0f} seconds")
            missed()
        return ""

    def close(self) -> None:
        if self._latest:
            self._requests.put(None)
            self._thread.join(1)

    def _work(self) -> None:
        stores, is_between_calls = self._scope.stores, False
        while True:
            try:
                request = self._requests.get(timeout=_IDLE_SECONDS)
            except queue.Empty:
                # A command is credited with what changed just before its end, so not while it runs.
                if is_between_calls:
                    with suppress(Exception):  # The next request meets it again, and logs it.
                        stores.keep_up(_BACKLOG)
                continue
            if not request:
                return stores.close()
            event, future = request
            future.set_result(self._respond(event))
            is_between_calls = event.moment != "call"
            with suppress(MemtendError):
                stores.reset()

    def _respond(self, event: Event) -> str:
        with logged(event.name):
            if event.moment == "prompt":
                beat(event)
            output = routing.respond(event, self._scope).for_client(event)
            return json.dumps(output) if output else ""
        return ""


def _payload_of(arguments: Mapping[str, Any]) -> Payload:
    """The client sends every field as text: a missing one as empty, and any other as JSON."""
    payload = {name: value for name in FIELDS if (value := arguments.get(name))}
    for name in STRUCTURED:
        if isinstance(text := payload.get(name), str):
            with suppress(ValueError):
                payload[name] = json.loads(text)
    return Payload(payload)
