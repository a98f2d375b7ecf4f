"""Putting many lines into the index at once: ten times the entries should cost about ten times."""

import sys

from memtend import Store
from tests.benchmarks.harness import Figure, generate_folder, report, scratch
from tests.benchmarks.processes import cost

SMALL, LARGE = 200, 2_000


def measure():
    for name, prepare in (("restore --deleted", _deleted), ("index", _unlisted)):
        small, large = (_cpu_seconds(count, prepare) for count in (SMALL, LARGE))
        yield Figure(f"`{name}`, {SMALL:,} entries", small, "s")
        yield Figure(f"`{name}`, {LARGE:,} entries", large, "s")
        yield Figure(f"`{name}`, growth", large / small, "×", 10)


def _cpu_seconds(count, prepare):
    with scratch() as root, Store.open(generate_folder(root / "memory", count)) as store:
        paths = [entry.path for entry in store.entries()]
        (store.root / "MEMORY.md").write_text("# Memory\n")
        arguments = prepare(store.root, paths)
        store.catch_up()
        command = [sys.executable, "-m", "memtend", "--dir", store.root, *arguments]
        seconds = cost(command).cpu_seconds
        assert sum(entry.indexed for entry in store.entries()) > 0.8 * count
    return seconds


def _deleted(folder, paths):
    for path in paths:
        (folder / path).unlink()
    return ["restore", "--deleted"]


def _unlisted(folder, paths):
    return ["index", *paths]


if __name__ == "__main__":
    report(measure())
