"""Fitting an index, as it grows. Twice the lines should cost about twice the time."""

from memtend import Store
from memtend.sweep.fit import plan_fit
from tests.benchmarks.harness import Figure, cpu_ms, generate_folder, report, scratch


def measure():
    for count in (2_500, 10_000):
        with scratch() as root, Store.open(generate_folder(root / "memory", count)) as store:
            lines = store.status().index.lines
            yield Figure(f"Plan a fit of {lines:,} lines", cpu_ms(plan_fit, store), "ms")
            applying = cpu_ms(store.perform, "fit", plan_fit(store).plan)
            yield Figure("Carry it out", applying, "ms")
            yield Figure("Index afterwards", store.status().index.fraction * 100, "%", "under 80%")


if __name__ == "__main__":
    report(measure())
