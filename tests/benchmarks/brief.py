"""What composing a brief costs, on folders where most entries compete for its room."""

from statistics import median

from memtend import Store
from memtend.agent.brief import compose_brief
from tests.benchmarks.harness import Figure, cpu_ms, generate_folder, report, scratch

RUNS = 5


def first_brief_ms(folder, quick):
    """On a store just opened, as a hook has it."""
    with Store.open(folder) as store:
        return cpu_ms(lambda: compose_brief(store, quick=quick))


def measure():
    for count in (1_000, 10_000):
        with scratch() as root:
            folder = generate_folder(root / "memory", count)
            with Store.open(folder) as store:
                store.catch_up()
            for name, quick in (("Brief", False), ("Quick brief", True)):
                spent = median(first_brief_ms(folder, quick) for _ in range(RUNS))
                yield Figure(f"{name}, {count:,} entries", spent, "ms")


if __name__ == "__main__":
    report(measure())
