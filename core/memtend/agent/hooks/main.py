"""The hook process. It is always quick, exits 0, and prints nothing or the client's JSON."""

import json
import os
import sys
import threading
from itertools import pairwise
from typing import NoReturn

from memtend.agent.hooks.log import logged, record_failure
from memtend.base.paths import MODEL_CALL

DEADLINE = 8.0
MAX_INPUT_BYTES = 32 * 1024 * 1024


def run(arguments: list[str]) -> NoReturn:
    if os.environ.get(MODEL_CALL):
        os._exit(0)
    watchdog = threading.Timer(DEADLINE, _give_up)
    watchdog.start()
    with logged("hook"):
        _answer(_options(arguments))
    # Closing the databases would checkpoint them, which can wait until their logs are long.
    os._exit(0)


def _answer(options: dict[str, str]) -> None:
    from memtend.agent.hooks.events import read_event

    payload = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
    if len(payload) > MAX_INPUT_BYTES:
        raise ValueError(f"the payload is larger than {MAX_INPUT_BYTES >> 20} MB")
    if not (event := read_event(payload, options.get("--client"))):
        return
    scope = [options.get(flag) for flag in ("--dir", "--project", "--role")]
    with logged(event.name):
        if event.moment in ("call", "tool", "failure"):
            from memtend.agent.hooks.shortcut import is_idle

            if is_idle(event, scope):
                return
        from memtend.agent.hooks.routing import Scope, respond

        if output := respond(event, Scope(*scope)).for_client(event):
            print(json.dumps(output), flush=True)


def _options(arguments: list[str]) -> dict[str, str]:
    """Parsed by hand: click and argparse are slow to load, and their exit 2 blocks a prompt."""
    words = [part for word in arguments for part in _split(word)]
    return {flag: value for flag, value in pairwise(words) if flag.startswith("--")}


def _split(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--") else [word]


def _give_up() -> None:
    record_failure("hook", f"gave up after {DEADLINE:.0f} seconds")
    os._exit(0)
