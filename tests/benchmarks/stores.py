"""Listing, jumping and searching over 200 stores that hold 20,000 entries."""

import multiprocessing
import os
import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from memtend.stores.across import Jump, search
from memtend.stores.places import find_places
from memtend.stores.stranded import matches_for
from memtend.stores.summary import summaries
from tests.benchmarks.harness import Figure, cpu_ms, generate_files, report, scratch
from tests.stores.machine import client_folder, project_at, record_session
from tests.support import write_files

STORES = 200
ENTRIES = 100
_QUERIES = ("database migration", "chekout rollback", "dbm", "staging certificate timeout")


def measure():
    for number in range(STORES):
        project = project_at(f"code/project-{number}")
        record_session(project)
        write_files(client_folder(project) / "memory", dict(generate_files(ENTRIES, number)))
    yield Figure("Summaries, no store ever opened", cpu_ms(summaries), "ms")
    yield Figure("First jump, which takes in every store", cpu_ms(Jump, find_places()), "ms")
    # In a process of its own, so that the peak of memory is that of the warm work alone.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield from pool.submit(_warm_figures).result()


def _warm_figures():
    started = time.perf_counter()
    found = summaries()
    elapsed = (time.perf_counter() - started) * 1000
    assert sum(summary.entries for summary in found) == STORES * ENTRIES
    places = find_places()
    started = time.process_time()
    jump = Jump(places)
    building = (time.process_time() - started) * 1000
    typed = [query[: end + 1] for query in _QUERIES for end in range(len(query))]
    keystrokes = [cpu_ms(jump.find, text, 200) for text in typed]
    searching = cpu_ms(search, places, _QUERIES[0])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return [
        Figure("Summaries, by the clock", elapsed, "ms", 500),
        Figure("Summaries", cpu_ms(summaries), "ms"),
        Figure("Looking for stranded memory", cpu_ms(matches_for, places[0].project), "ms"),
        Figure("Building the jump", building, "ms"),
        Figure("A keystroke, median", statistics.median(keystrokes), "ms"),
        Figure("A keystroke, worst", max(keystrokes), "ms", 50),
        Figure("Full-text search", searching, "ms"),
        Figure("Peak memory", peak / (1e6 if sys.platform == "darwin" else 1e3), "MB", 200),
        Figure("Files left open", len(os.listdir("/dev/fd"))),
    ]


if __name__ == "__main__":
    with scratch():
        report(measure())
