"""The prompt hook as a whole process, against Python starting with json and sqlite3."""

import itertools
import json
import os
import subprocess
import sys
import time
from statistics import median

from memtend import Store
from tests.benchmarks.harness import Figure, generate_folder, report, scratch

RUNS = 21
TARGETS = {1_000: 2.5, 10_000: 4}
BASELINE = [sys.executable, "-c", "import json, sqlite3"]
# A child's peak memory starts from its parent's, so a small parent has to do the asking.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def run(command, payload=b""):
    start = time.perf_counter()
    output = subprocess.run(command, input=payload, check=True, stdout=subprocess.PIPE).stdout
    return time.perf_counter() - start, output


def payloads(store):
    """Each in a new session and about one entry, so that every run has something to give."""
    for session, entry in enumerate(itertools.cycle(store.entries()[:RUNS])):
        prompt = f"Before we go on, can you check this? {entry.description}"
        event = {"hook_event_name": "UserPromptSubmit", "session_id": str(session)}
        yield json.dumps(event | {"cwd": os.getcwd(), "prompt": prompt}).encode()


def measure():
    for count, target in TARGETS.items():
        with scratch() as root:
            hook = [sys.executable, "-m", "memtend", "hook", "--dir", root / "memory"]
            with Store.open(generate_folder(root / "memory", count)) as store:
                prompts = payloads(store)
                run(hook, next(prompts))
            runs = [(*run(hook, next(prompts)), run(BASELINE)[0]) for _ in range(RUNS)]
            assert all(output for _, output, _ in runs)
            peak = int(run([sys.executable, "-c", PEAK, *hook], next(prompts))[1])
        ratio = median(seconds / baseline for seconds, _, baseline in runs)
        megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
        yield Figure(f"Prompt hook over bare start-up, {count:,} entries", ratio, "×", target)
        yield Figure(f"Prompt hook, peak memory, {count:,} entries", megabytes, "MB", 40)


if __name__ == "__main__":
    report(measure())
