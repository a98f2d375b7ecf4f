"""`memtend search` as a whole process, against Python starting with json and sqlite3."""

import os
import subprocess
import sys
import time
from statistics import median

from tests.benchmarks.harness import Figure, generate_folder, report, scratch

RUNS = 21
TARGET = 3.5


def wall_time(command):
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def search_ratio(folder):
    """Runs alternate, so that a busy machine slows both alike."""
    search = [sys.executable, "-m", "memtend", "--dir", folder, "search", "database migration"]
    baseline = [sys.executable, "-c", "import json, sqlite3"]
    wall_time(search)
    return median(wall_time(search) / wall_time(baseline) for _ in range(RUNS))


def measure():
    for count in (100, 1_000):
        with scratch() as root:
            # As most people run it: finding the data folder costs an import.
            del os.environ["MEMTEND_HOME"]
            ratio = search_ratio(generate_folder(root / "memory", count))
        yield Figure(f"`memtend search` over bare start-up, {count:,} entries", ratio, "×", TARGET)


if __name__ == "__main__":
    report(measure())
