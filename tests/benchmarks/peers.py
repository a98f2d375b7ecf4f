"""Other tools on copies of the same folder, with keywords only. Each is found through PATH."""

import os
import shutil
from functools import partial

from tests.benchmarks.harness import Figure, report, scratch
from tests.benchmarks.processes import cost, in_turns, seconds
from tests.benchmarks.workplace import MEMTEND, QUERY, Workplace, index, search_seconds

ROUNDS = 7
# With no update check, usage report or model download.
_BASIC_MEMORY = {
    "BASIC_MEMORY_AUTO_UPDATE": "false",
    "BASIC_MEMORY_DEFAULT_SEARCH_TYPE": "text",
    "BASIC_MEMORY_NO_PROMOS": "1",
    "HF_HUB_OFFLINE": "1",
}


def measure():
    # basic-memory takes minutes for 1,000 entries, so it gets a smaller folder.
    for count, peers in (
        (100, {"basic-memory": _basic_memory}),
        (1_000, {"qmd": _qmd, "rg": _ripgrep, "fzf": _fzf}),
        (10_000, {"qmd": _qmd, "rg": _ripgrep, "fzf": _fzf}),
    ):
        with scratch() as root:
            place, size = Workplace(count), f"{count:,} entries"
            copy = shutil.copytree(place.folder, root / "copy")
            indexing = index().seconds
            yield Figure(f"First index, {size}: memtend", indexing, "s")
            for program, compare in peers.items():
                if shutil.which(program):
                    yield from compare(copy, count, indexing)
                else:
                    yield Figure(f"{program}, {size}", "not measured: not on PATH")


def _qmd(folder, count, indexing):
    theirs = cost(["qmd", "collection", "add", folder, "--name", "memory"]).seconds
    yield from _first_index("qmd", count, theirs, indexing, 6 if count == 10_000 else None)
    yield from _search("qmd", count, ["qmd", "search", QUERY], target=4)


def _basic_memory(folder, count, indexing):
    os.environ.update(_BASIC_MEMORY, BASIC_MEMORY_HOME=str(folder))
    theirs = cost(["basic-memory", "reindex", "--search"]).seconds
    yield from _first_index("basic-memory", count, theirs, indexing)
    command = ["basic-memory", "tool", "search-notes", QUERY]
    yield from _search("basic-memory", count, command, rounds=1)


def _ripgrep(folder, count, _):
    """It lists the files that hold either word, and ranks nothing."""
    command = ["rg", "--ignore-case", "--files-with-matches", QUERY.replace(" ", "|"), folder]
    yield from _search("ripgrep", count, command)


def _fzf(folder, count, _):
    """It is handed the index's lines, while `memtend find` also looks over the folder."""
    lines = (folder / "MEMORY.md").read_bytes()
    theirs = partial(seconds, ["fzf", "--filter", QUERY], lines, b".md")
    ours = partial(seconds, [*MEMTEND, "find", QUERY], expected=b".md")
    times = in_turns(ROUNDS, theirs, ours)
    for name, taken in zip(("fzf", "memtend"), times, strict=True):
        yield Figure(f"Fuzzy find, {count:,} entries: {name}", taken * 1000, "ms")


def _first_index(name, count, theirs, ours, target=None):
    label = f"First index, {count:,} entries: {name}"
    yield Figure(label, theirs, "s")
    yield Figure(f"{label} over memtend", theirs / ours, "×", target and f"at least {target}×")


def _search(name, count, command, target=None, rounds=ROUNDS):
    theirs, ours = in_turns(rounds, partial(seconds, command, expected=b".md"), search_seconds)
    label = f"Search, {count:,} entries: {name}"
    yield Figure(label, theirs * 1000, "ms")
    yield Figure(f"{label} over memtend", theirs / ours, "×", target and f"at least {target}×")


if __name__ == "__main__":
    report(measure())
