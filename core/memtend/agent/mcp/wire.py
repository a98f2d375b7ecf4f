"""The server's stdin and stdout. Hooks are answered right here, and the SDK gets the rest.

So the model is never shown the hooks' tool, and a hook does not pay for the SDK's validation.
"""

import json
import os
import re
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from io import BufferedReader, FileIO
from typing import Any, BinaryIO, Self

from memtend.agent.hooks.log import record_failure
from memtend.agent.hooks.main import MAX_INPUT_BYTES
from memtend.agent.hooks.server_health import note_silence
from memtend.agent.wiring import HOOK_TOOL

_INVALID_REQUEST = -32600
# Claude Code marks the model's own calls with this.
_BY_MODEL = "claudecode/toolUseId"
_ID = rb'"id":\s*(-?\d{1,18}|"[\w.:-]{0,100}")'
_EDGE = 4096
_CANCELLED = "notifications/cancelled"
# More than a pipe or a socket holds, so one read takes all that is waiting.
_BUFFER = 1 << 20


class Wire:
    """As much of a text file as the SDK reads and writes."""

    def __init__(
        self, incoming: BufferedReader, outgoing: BinaryIO, hook: Callable[[Mapping[str, Any]], str]
    ) -> None:
        self._incoming, self._outgoing, self._hook = incoming, outgoing, hook
        self._writing = threading.Lock()

    @classmethod
    def on_stdio(cls, hook: Callable[[Mapping[str, Any]], str]) -> Self:
        """Takes both streams for itself, so that no child process or stray print reaches them."""
        incoming: BufferedReader = BufferedReader(FileIO(os.dup(0)), _BUFFER)
        outgoing = os.fdopen(os.dup(1), "wb")
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        return cls(incoming, outgoing, hook)

    def readline(self) -> str:
        """The next message for the SDK. Empty at the end."""
        while waiting := self._incoming.peek():
            line = self._incoming.readline(MAX_INPUT_BYTES + 1)
            if len(line) > MAX_INPUT_BYTES:
                self._refuse(line)
            elif not self._took_as_hook(text := line.decode(errors="replace"), waiting):
                return text
        return ""

    def write(self, text: str) -> None:
        with self._writing:
            self._outgoing.write(text.encode())
            self._outgoing.flush()

    def flush(self) -> None:
        pass

    def _took_as_hook(self, text: str, waiting: bytes) -> bool:
        try:
            message = json.loads(text) if f'"{HOOK_TOOL}"' in text else None
        except (ValueError, RecursionError):
            return False
        match message:
            case {"id": id, "method": "tools/call", "params": {"arguments": dict(given)} as call}:
                if call.get("name") == HOOK_TOOL and _BY_MODEL not in str(call.get("_meta")):
                    self._answer_hook(id, given, waiting)
                    return True
        return False

    def _answer_hook(self, id: object, given: Mapping[str, Any], waiting: bytes) -> None:
        """Unless the client has given up on it: what it says would count as told, and be lost."""
        if _is_cancelled(id, waiting):
            with suppress(OSError):
                note_silence()
        else:
            content = [{"type": "text", "text": self._hook(given)}]
            self._reply(id, result={"content": content, "resultType": "complete"})

    def _refuse(self, start: bytes) -> None:
        """Skip the rest of it. Clients put the id before or after the parameters."""
        part, end = start, start[-_EDGE:]
        while part and not part.endswith(b"\n"):
            part = self._incoming.readline(MAX_INPUT_BYTES)
            end = (end + part)[-_EDGE:]
        before = start[:_EDGE].partition(b'"params"')[0]
        found = re.search(_ID, before) or re.search(_ID + rb"[^{}]*\}\s*$", end)
        cause = f"A message is larger than the {MAX_INPUT_BYTES >> 20} MB that memtend reads."
        record_failure("mcp", cause)
        id = json.loads(found[1]) if found else None
        self._reply(id, error={"code": _INVALID_REQUEST, "message": cause})

    def _reply(self, id: object, **outcome: object) -> None:
        self.write(json.dumps({"jsonrpc": "2.0", "id": id, **outcome}) + "\n")


def _is_cancelled(id: object, messages: bytes) -> bool:
    for line in messages.splitlines():
        with suppress(ValueError, RecursionError):
            match _CANCELLED.encode() in line and json.loads(line):
                case {"method": method, "params": {"requestId": which}}:
                    if (method, which) == (_CANCELLED, id):
                        return True
    return False
