"""A full check of a large folder, and the hook's check of one write, as whole processes."""

import json
import os
import resource
import subprocess
import sys
from statistics import median

from memtend import Store
from tests.benchmarks.harness import Figure, generate_folder, report, scratch
from tests.benchmarks.hooks import PEAK, run

COUNT = 10_000
WRITES = 5


def cpu_seconds(command, payload=b""):
    """Also returns what the command printed."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    _, output = run(command, payload)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, output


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
    return cpu_seconds(hook, json.dumps(event).encode())[0] * 1000


def measure():
    memtend = [sys.executable, "-m", "memtend"]
    with scratch() as root:
        commit_a_project()
        folder = generate_folder(root / "memory", COUNT)
        with Store.open(folder) as store:
            entry = store.entries()[0].path
        check = [sys.executable, "-c", PEAK, *memtend, "check", "--json", "--dir", folder]
        seconds, peak = cpu_seconds(check)
        megabytes = int(peak) / (2**20 if sys.platform == "darwin" else 2**10)
        yield Figure(f"Full check, processor time, {COUNT:,} entries", seconds, "s", 10)
        yield Figure(f"Full check, peak memory, {COUNT:,} entries", megabytes, "MB", 300)
        for what, path in (("an entry", entry), ("the index", "MEMORY.md")):
            cost = median(after_write(memtend, folder / path) for _ in range(WRITES))
            yield Figure(f"Hook after a write to {what}, {COUNT:,} entries", cost, "ms")


if __name__ == "__main__":
    report(measure())
