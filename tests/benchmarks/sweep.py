"""A full check of a large folder, and the hook's check of one write, as whole processes."""

import json
import os
import subprocess
import sys
from statistics import median

from memtend import Store
from tests.benchmarks.harness import Figure, generate_folder, report, scratch
from tests.benchmarks.processes import cost

COUNT = 10_000
WRITES = 5


def commit_a_project():
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", *identity, "commit", "-qm", "Start", "--allow-empty"], check=True)


def after_write(memtend, file):
    with file.open("a", encoding="utf-8") as stream:
        stream.write("\nOne more line.\n")
    event = {"hook_event_name": "PostToolUse", "session_id": "1", "cwd": os.getcwd()}
    event |= {"tool_name": "Edit", "tool_input": {"file_path": str(file)}}
    hook = [*memtend, "hook", "--dir", file.parent]
    return cost(hook, json.dumps(event).encode()).cpu_seconds * 1000


def measure():
    memtend = [sys.executable, "-m", "memtend"]
    with scratch() as root:
        commit_a_project()
        folder = generate_folder(root / "memory", COUNT)
        with Store.open(folder) as store:
            entry = store.entries()[0].path
        # An index of this size is cut, which is an error.
        _, seconds, megabytes = cost([*memtend, "check", "--json", "--dir", folder], status=1)
        yield Figure(f"Full check, processor time, {COUNT:,} entries", seconds, "s", 10)
        yield Figure(f"Full check, peak memory, {COUNT:,} entries", megabytes, "MB", 300)
        for what, path in (("an entry", entry), ("the index", "MEMORY.md")):
            spent = median(after_write(memtend, folder / path) for _ in range(WRITES))
            yield Figure(f"Hook after a write to {what}, {COUNT:,} entries", spent, "ms")


if __name__ == "__main__":
    report(measure())
