"""The catalog's costs in a large store."""

import random
import statistics
from pathlib import Path

from memtend.folder.entry import FileState
from memtend.search.catalog import Catalog
from memtend.search.fulltext import search
from tests.benchmarks.harness import Figure, cpu_ms, generate_files, report, scratch
from tests.search.support import feed
from tests.support import entry_text

_ROUNDS = 9


def measure():
    with scratch():
        yield from _speed(10_000)


def _speed(count):
    files = dict(generate_files(count))
    catalog = Catalog(Path("cache.db"))
    states = (FileState(path, text.encode()) for path, text in files.items())
    label = f"at {count:,} entries, CPU"
    yield Figure(f"Catalog, first fill {label}", cpu_ms(catalog.update, states, "fed") / 1000, "s")

    index = files.pop("MEMORY.md")
    paths = random.Random(0).sample(list(files), _ROUNDS)
    new = entry_text("new", "Something new")
    lines = index.splitlines(keepends=True)

    def with_line(number):
        lines.insert(len(lines) * number // _ROUNDS + 3, f"- [New](new_{number}.md) — a hook\n")
        return {"MEMORY.md": "".join(lines)}

    def prompt(path):
        return "why does the " + " ".join(files[path].split()[-40:-25])

    for name, action, arguments in [
        ("Catalog, one changed entry", feed, [{path: files[path] + "More."} for path in paths]),
        ("Catalog, one new entry", feed, [{f"new_{n}.md": new} for n in range(_ROUNDS)]),
        ("Catalog, one new index line", feed, list(map(with_line, range(_ROUNDS)))),
        ("Catalog, all entries", Catalog.entries, [False] * _ROUNDS),
        ("Catalog, backlinks", Catalog.backlinks, paths),
        ("Search, a sentence", search, list(map(prompt, paths))),
    ]:
        costs = [cpu_ms(action, catalog, argument) for argument in arguments]
        yield Figure(f"{name} {label}", statistics.median(costs), "ms")
    catalog.close()


if __name__ == "__main__":
    report(measure())
