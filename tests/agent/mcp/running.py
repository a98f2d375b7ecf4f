"""`memtend mcp` as a process, spoken to as Claude Code does."""

import json
import subprocess
import sys
from contextlib import contextmanager
from itertools import count

from memtend.agent.wiring import FIELDS, HOOK_TOOL


def as_sent(payload):
    """The arguments that the client makes of a hook's payload."""
    values = {name: payload.get(name, "") for name in FIELDS}
    return {name: it if isinstance(it, str) else json.dumps(it) for name, it in values.items()}


class RunningServer:
    def __init__(self, process):
        self.process = process
        self._ids = count()

    def ask(self, method, **parameters):
        self.send(method=method, params=parameters, id=(id := next(self._ids)))
        reply = json.loads(self.process.stdout.readline())
        assert reply["id"] == id, reply
        return reply.get("result") or reply["error"]

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def hook(self, **payload):
        result = self.ask("tools/call", name=HOOK_TOOL, arguments=as_sent(payload))
        return result["content"][0]["text"]


@contextmanager
def running_server(*options):
    command = [sys.executable, "-E", "-P", "-m", "memtend", "mcp", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        server, client = RunningServer(process), {"name": "test", "version": "1"}
        server.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        server.send(method="notifications/initialized")
        yield server
    assert process.returncode == 0
