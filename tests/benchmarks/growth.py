"""From 10,000 entries to 100,000: how time and memory grow, beside the least that could work."""

import shutil
import sys
from statistics import median

import psutil

from memtend import Store
from tests.benchmarks.first_frame import before_an_index, opening
from tests.benchmarks.harness import Figure, report, scratch
from tests.benchmarks.processes import Cost, cost, seconds
from tests.benchmarks.workplace import HOOK, QUERY, SEARCH, Workplace, index
from tests.support import wait_until

SMALL, LARGE = 10_000, 100_000
ROUNDS = 5

# Read every file, parse its header, and build a full-text index.
_INDEX_FLOOR = """import os, sqlite3, sys, yaml
def parsed(name):
    text = open(os.path.join(sys.argv[1], name), encoding="utf-8").read()
    header, _, body = text.partition("\\n---\\n")
    return name, yaml.load(header, yaml.CSafeLoader)["description"], body
rows = [parsed(name) for name in os.listdir(sys.argv[1]) if "_" in name]
with sqlite3.connect(sys.argv[2]) as database:
    database.execute("CREATE VIRTUAL TABLE t USING fts5 (name, about, body, tokenize = porter)")
    database.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)"""
# Note every file's size and time, and run one ranked query.
_QUERY_FLOOR = """import json, os, sqlite3, sys
stamps = {file.name: hash(file.stat()) for file in os.scandir(sys.argv[1])}
select = "SELECT name FROM t WHERE t MATCH ? ORDER BY rank LIMIT 10"
assert sqlite3.connect(sys.argv[2]).execute(select, [" OR ".join(sys.argv[3:])]).fetchall()"""
# Load Textual, note every file's size and time, and hold what a list of entries shows.
_LIST_FLOOR = """import os, sqlite3, sys, textual.app
stamps = {file.name: hash(file.stat()) for file in os.scandir(sys.argv[1])}
assert sqlite3.connect(sys.argv[2]).execute("SELECT name, about FROM t").fetchall()"""


def measure():
    costs = {}
    for count in (SMALL, LARGE):
        with scratch() as root:
            place = Workplace(count)
            floor = [place.folder, root / "floor.db"]
            yield from before_an_index(count)
            yield from _prompts_before_an_index(place, count)
            costs[count] = _costs(place, floor)
            least = [sys.executable, "-c", _LIST_FLOOR, *floor]
            rounds = [(*opening(), cost(least)) for _ in range(ROUNDS)]
            frames, opened, listed = zip(*rounds, strict=True)
            costs[count]["The TUI"] = _median(opened), _median(listed)
        yield Figure(f"First frame, {count:,} entries", median(frames) * 1000, "ms")
        yield Figure(f"First index, {count:,} entries", costs[count]["First index"][0].seconds, "s")
    for name, (large, large_floor) in costs[LARGE].items():
        small, small_floor = costs[SMALL][name]
        for label, field in (("time", "seconds"), ("memory", "megabytes")):
            ours = getattr(large, field) / getattr(small, field)
            least = getattr(large_floor, field) / getattr(small_floor, field)
            yield Figure(f"{name}, growth in {label} to {LARGE:,} entries", ours, "×", least)
    hook = costs[LARGE]["Prompt hook"][0]
    yield Figure(f"Prompt hook, {LARGE:,} entries", hook.seconds * 1000, "ms")
    yield Figure(
        f"First index, peak memory, {LARGE:,} entries",
        costs[LARGE]["First index"][0].megabytes,
        "MB",
    )


def _prompts_before_an_index(place, count):
    """The first starts the indexing in the background, and the second comes in the middle of it."""
    first = seconds(HOOK, place.prompt(), expected=b"")
    with Store.open(place.folder) as store:
        log = store.home / "history.db-wal"
        wait_until(lambda: log.stat().st_size > 2_000_000, 60)
    second = seconds(HOOK, place.prompt(), expected=b"")
    # The first index is timed by itself, from nothing.
    job = ["memtend.agent.hooks.background", "cache", str(place.folder)]
    for process in psutil.process_iter(["cmdline"]):
        if (process.info["cmdline"] or [])[-3:] == job:
            process.kill()
    shutil.rmtree(store.home)
    yield Figure(f"Prompt hook before any index, {count:,} entries", first * 1000, "ms")
    yield Figure(f"Prompt hook during the first index, {count:,} entries", second * 1000, "ms")


def _costs(place, floor):
    """Each with that of its floor."""
    first = index(), cost([sys.executable, "-c", _INDEX_FLOOR, *floor])
    least = [sys.executable, "-c", _QUERY_FLOOR, *floor, *QUERY.split()]
    place.hook_seconds()
    rounds = [(cost(HOOK, place.prompt()), cost(SEARCH), cost(least)) for _ in range(ROUNDS)]
    hook, search, query = map(_median, zip(*rounds, strict=True))
    return {"First index": first, "Prompt hook": (hook, query), "`memtend search`": (search, query)}


def _median(costs):
    return Cost(*map(median, zip(*costs, strict=True)))


if __name__ == "__main__":
    report(measure())
