"""The check for conflicts and duplicates, on a varied folder and on one of near copies."""

import tracemalloc

from memtend import Store
from memtend.sweep.checks.pairs import check
from memtend.sweep.survey import Survey
from tests.benchmarks.harness import Figure, cpu_ms, generate_folder, report, scratch
from tests.support import entry_text, write_files

COUNT = 10_000


def near_copies(root, count):
    rule = "Always run the linter before every commit"
    body = "{}.\n\n**Why:** build {} broke.\n**How to apply:** use the hook.\n"
    texts = (entry_text(f"lint-{n}", rule, "feedback", body.format(rule, n)) for n in range(count))
    return write_files(root, {f"lint_{n}.md": text for n, text in enumerate(texts)})


def _costs(name, folder):
    with Store.open(folder) as store:
        store.catch_up()
        found = []
        yield Figure(f"{name}: time", cpu_ms(found.extend, check(Survey(store))), "ms", 3000)
        yield Figure(f"{name}: findings", len(found))
        tracemalloc.start()
        list(check(Survey(store)))
        yield Figure(f"{name}: memory", tracemalloc.get_traced_memory()[1] / 1e6, "MB")
        tracemalloc.stop()


def measure():
    with scratch() as root:
        yield from _costs(f"{COUNT:,} entries", generate_folder(root / "varied", COUNT))
        yield from _costs(f"{COUNT:,} near copies", near_copies(root / "copies", COUNT))


if __name__ == "__main__":
    report(measure())
