"""memtend and a writer that takes no lock, both adding lines to one index."""

import itertools
import multiprocessing
import random
import time
from contextlib import nullcontext, suppress
from functools import partial
from unittest import mock

from memtend import Store
from memtend.base.errors import ConflictError
from tests.benchmarks.harness import Figure, report, scratch
from tests.support import save_like_the_agent, write_sample

WRITES = 1_000
# Seconds between the other writer's saves, on average. An agent leaves far more.
PAUSE = 0.05
# Each round has a fresh index, so that it stays as small as a real one.
ROUND = 100


def by_rename(index, line):
    """As Claude Code does."""
    save_like_the_agent(index, index.read_text() + line)


def in_place(index, line):
    """As `echo >>` does."""
    with index.open("a") as file:
        file.write(line)


def other_writer(save, index, stop, saved):
    chance = random.Random(0)
    for number in itertools.count():
        if stop.value:
            return
        save(index, f"- other {number}\n")
        saved.value = number + 1
        time.sleep(chance.expovariate(1 / PAUSE))


def append(line, draft):
    draft.write("MEMORY.md", draft.text("MEMORY.md") + line)


def race(folder, save):
    """The other writer's lines and how many were lost, ours likewise, and ours not in history."""
    index = folder / "MEMORY.md"
    stop, saved = multiprocessing.RawValue("b"), multiprocessing.RawValue("i")
    other = multiprocessing.Process(target=other_writer, args=(save, index, stop, saved))
    other.start()
    ours = set()
    try:
        with Store.open(folder) as store:
            for line in (f"- ours {number}\n" for number in range(ROUND)):
                with suppress(ConflictError):
                    store.perform("edit", partial(append, line))
                    ours.add(line)
    finally:
        stop.value = True
        other.join()
    with Store.open(folder) as store:
        versions = "".join(store.history.text(change.after) for change in store.log("MEMORY.md"))
    final = set(index.read_text().splitlines(keepends=True))
    theirs = {f"- other {number}\n" for number in range(saved.value)}
    unrecorded = ours - set(versions.splitlines(keepends=True))
    return len(theirs), len(theirs - final), len(ours), len(ours - final), len(unrecorded)


def measure():
    without_swap = partial(mock.patch, "memtend.base.files._renameat2", lambda: None)
    for name, save, setting in (
        ("Saves by rename", by_rename, nullcontext),
        ("Saves by rename, no swap", by_rename, without_swap),
        ("Appends in place", in_place, nullcontext),
    ):
        with scratch() as root, setting():
            folders = (write_sample(root / str(number)) for number in range(WRITES // ROUND))
            rounds = [race(folder, save) for folder in folders]
        theirs, theirs_lost, ours, ours_lost, unrecorded = map(sum, zip(*rounds, strict=True))
        yield Figure(f"{name}: the other's lines lost, of {theirs:,}", theirs_lost)
        yield Figure(f"{name}: memtend's lines overwritten, of {ours:,}", ours_lost)
        yield Figure(f"{name}: memtend's lines missing from history", unrecorded, "", 0)


if __name__ == "__main__":
    report(measure())
