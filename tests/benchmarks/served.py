"""Hooks that the running MCP server answers, as round trips over its stdio."""

import json
import os
import time
from functools import partial

import psutil

from memtend.base.settings import config_path
from tests.agent.mcp.running import running_server
from tests.benchmarks.harness import Figure, report, scratch
from tests.benchmarks.processes import bare_seconds, in_turns, seconds
from tests.benchmarks.workplace import HOOK, Workplace, index

_SCRIPT = "cd app && FOO=1 git -C . log --oneline -5 | head; uv run pytest -q tests/cart 2>&1"
# Long enough to hold one of the server's full looks at the folder.
_IDLE_SECONDS = 65
_TYPING_SECONDS = 5
# With the first two, each of the workplace's prompts is asked once. A repeat would be quicker.
_ROUNDS = 19


def measure(count=10_000, idle_seconds=_IDLE_SECONDS):
    place = Workplace(count)
    index()
    os.environ["CLAUDE_PROJECT_DIR"] = str(place.project)
    # Keeping sessions starts a process in the background at each start, which would be timed too.
    config_path().write_text("[sessions]\nkeep = false\n")
    command = {"tool_name": "Bash", "tool_input": {"command": _SCRIPT}}
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(place.project / "cart.py")}}
    calls = {
        "Before a command": {"hook_event_name": "PreToolUse", **command},
        "After a command": {"hook_event_name": "PostToolUse", **command},
        "Before an edit": {"hook_event_name": "PreToolUse", **edit},
        "After an edit": {"hook_event_name": "PostToolUse", **edit},
    }
    with running_server() as server:

        def timed(payload, expected=""):
            start = time.perf_counter()
            answer = server.hook(**{"session_id": "s", "cwd": str(place.project)} | payload)
            elapsed = time.perf_counter() - start
            assert expected in answer if expected else not answer, answer
            return elapsed

        def prompt():
            payload = json.loads(place.prompt())
            seconds(HOOK, json.dumps(payload | {"hook_event_name": "SessionStart"}).encode())
            return timed(payload, "- project_")

        time.sleep(_TYPING_SECONDS)
        first = prompt()
        timers = (partial(timed, payload) for payload in calls.values())
        bare, asked, *called = in_turns(_ROUNDS, bare_seconds, prompt, *timers)
        against = f"{count:,} entries, against bare Python"
        yield Figure("Bare Python", bare * 1000, "ms")
        yield Figure(f"A prompt answered by the server, {against}", asked / bare, "×", 0.5)
        yield Figure("The same for its first prompt", first / bare, "×")
        for name, elapsed in zip(calls, called, strict=True):
            yield Figure(f"{name} that matches nothing, {against}", elapsed / bare, "×", 0.1)
        prompt()
        process = psutil.Process(server.process.pid)
        before = sum(process.cpu_times()[:2])
        time.sleep(idle_seconds)
        idle = 100 * (sum(process.cpu_times()[:2]) - before) / idle_seconds
        yield Figure("The server's memory", process.memory_info().rss / 2**20, "MB", 120)
        yield Figure("The idle server's share of a core", idle, "%", 1)


if __name__ == "__main__":
    with scratch():
        report(measure())
