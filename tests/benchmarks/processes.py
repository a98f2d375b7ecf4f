"""Timing whole processes, as a person or a client waits for them."""

import subprocess
import sys
import time
from statistics import median
from typing import NamedTuple

BARE_PYTHON = [sys.executable, "-c", "import json, sqlite3"]

# A child's peak memory starts from its parent's, so a small parent has to do the asking.
_WATCHED = """import resource, subprocess, sys, time
start = time.perf_counter()
assert subprocess.call(sys.argv[2:], stdout=subprocess.DEVNULL) == int(sys.argv[1])
seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print(seconds, sum(usage[:2]), usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def cost(command, payload=b"", status=0):
    """Of one run, whatever it prints. It must exit with `status`."""
    watched = [sys.executable, "-c", _WATCHED, str(status), *command]
    return Cost(*map(float, subprocess.check_output(watched, input=payload).split()))


def seconds(command, payload=b"", expected=b"."):
    """The wall time of one run, which must print `expected`: a failure can be very quick."""
    start = time.perf_counter()
    output = subprocess.check_output(command, input=payload)
    elapsed = time.perf_counter() - start
    assert expected in output, (command, output)
    return elapsed


def bare_seconds():
    return seconds(BARE_PYTHON, expected=b"")


def in_turns(rounds, *timers):
    """The median of each timer. They alternate, so that a busy machine slows all alike."""
    for timer in timers:
        timer()
    results = [[timer() for timer in timers] for _ in range(rounds)]
    return [median(times) for times in zip(*results, strict=True)]
