"""The hook process. It is always quick, exits 0, and prints nothing or the client's JSON.

Until `shortcut` has had its turn, it imports as little as that does.
"""

import _thread
import json
import os
import sys
import time
from itertools import pairwise

from memtend.agent.hooks.payload import Payload, read_payload
from memtend.agent.wiring import AS_PLUGIN, CHECK_SERVER, ONLY_STOP
from memtend.base.environment import MODEL_CALL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

DEADLINE = 8.0
MAX_INPUT_BYTES = 32 * 1024 * 1024


def run(arguments: list[str]) -> "NoReturn":
    if os.environ.get(MODEL_CALL):
        os._exit(0)
    _thread.start_new_thread(_give_up, ())
    try:
        os.environ.update(_variables(arguments))
        _answer(_options(arguments), arguments)
    except Exception:
        from memtend.agent.hooks.log import logged

        with logged("hook"):
            raise
    # Closing the databases would checkpoint them, which can wait until their logs are long.
    os._exit(0)


def _answer(options: dict[str, str], flags: list[str]) -> None:
    data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
    if len(data) > MAX_INPUT_BYTES:
        raise ValueError(f"the payload is larger than {MAX_INPUT_BYTES >> 20} MB")
    payload, client = read_payload(data), options.get("--client")
    scope = [options.get(flag) for flag in ("--dir", "--project", "--role")]
    if payload.text("tool_name"):
        from memtend.agent.hooks.shortcut import is_idle

        if is_idle(payload, client or "claude", scope):
            return
    _answer_in_full(payload, client, scope, flags)


def _answer_in_full(
    payload: Payload, client: str | None, scope: list[str | None], flags: list[str]
) -> None:
    from memtend.agent.hooks.events import event_of
    from memtend.agent.hooks.log import logged
    from memtend.agent.hooks.scope import Scope

    if not (event := event_of(payload, client)):
        return
    with logged(event.name):
        if AS_PLUGIN in flags:
            from memtend.agent.setup.plugin import left_to_setup

            if event.name in left_to_setup(event.start_folder).events:
                return
        if CHECK_SERVER in flags:
            from memtend.agent.hooks import server_health

            with logged(event.name):
                server_health.check(event)
        if ONLY_STOP in flags:
            from memtend.agent.hooks.calls import only_stop as answer
        else:
            from memtend.agent.hooks.routing import respond as answer
        if output := answer(event, Scope(*scope)).for_client(event):
            print(json.dumps(output), flush=True)


def _options(arguments: list[str]) -> dict[str, str]:
    """Parsed by hand: click and argparse are slow to load, and their exit 2 blocks a prompt."""
    words = [part for word in arguments for part in _split(word)]
    return {flag: value for flag, value in pairwise(words) if flag.startswith("--")}


def _variables(arguments: list[str]) -> dict[str, str]:
    """Each `--env NAME=VALUE`. A hook that runs with no shell has no other way to get them."""
    pairs = (value.partition("=") for flag, value in pairwise(arguments) if flag == "--env")
    return {name: value for name, _, value in pairs if name}


def _split(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--") else [word]


def _give_up() -> None:
    time.sleep(DEADLINE)
    try:
        from memtend.agent.hooks.log import record_failure

        record_failure("hook", f"gave up after {DEADLINE:.0f} seconds")
    finally:
        os._exit(0)
