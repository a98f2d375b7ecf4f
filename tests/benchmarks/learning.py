"""A week of 500 audit records, on top of a year of records and syntheses."""

import json
import os
import subprocess
import sys
import time

from memtend import Store
from memtend.audit.record import Decision
from memtend.audit.writer import add_record
from memtend.base.clock import WEEK
from memtend.synthesis.synthesis import synthesize
from memtend.synthesis.week import Week
from tests.benchmarks.harness import Figure, Writer, generate_folder, report, scratch

_LAST = Week(2025, 50)
_AGENTS = ("main", "builder", "tester", "reviewer")
# A synthesis reads its own week and the three before it, so those are as full as it is.
_RECORDS = [*[40] * 49, *[500] * 4]


def _fill(store, writer, week, count, habits):
    def command():
        return " ".join(writer.words(3, skip_common=True))

    for n in range(count):
        said = writer.random.choice(habits) if n % 4 == 0 else writer.sentence()
        add_record(
            store,
            agent=writer.random.choice(_AGENTS),
            activity=f"{command()} {n}",
            session=f"{week.label}-{n}",
            time=week.start + (n + 0.5) * WEEK / count,
            summary=writer.sentence(),
            actions=(writer.sentence(), f"Correction: never {said}"),
            commands=("git status", *(command() for _ in range(6)), "pytest -q"),
            errors=(f"Error: {writer.sentence()}",) * (n % 3 == 0),
            decisions=(Decision(writer.sentence(), (writer.sentence(),), writer.sentence()),),
            files=tuple(f"src/{word}.py" for word in writer.words(3, skip_common=True)),
        )


def measure():
    writer, habits = Writer(0), []
    with scratch() as root, Store.open(generate_folder(root / "memory", 200)) as store:
        for back, count in zip(range(1 - len(_RECORDS), 1), _RECORDS, strict=True):
            habits = [*habits[-4:], writer.sentence(), writer.sentence()]
            _fill(store, writer, _LAST.shifted(back), count, habits)
            if back:
                synthesize(store, _LAST.shifted(back))
        command = ["memtend", "--dir", store.root, "synthesize", "--week", _LAST.label, "--json"]
        started = time.perf_counter()
        with subprocess.Popen([sys.executable, "-m", *command], stdout=subprocess.PIPE) as run:
            result = json.load(run.stdout)
            usage = os.wait4(run.pid, 0)[2]
        yield Figure("Synthesize 500 records", time.perf_counter() - started, "s", 5)
        yield Figure("Its processor time", usage.ru_utime + usage.ru_stime, "s")
        unit = 1 << 20 if sys.platform == "darwin" else 1 << 10
        yield Figure("Its peak memory", usage.ru_maxrss / unit, "MB", 200)
        yield Figure("Patterns found", len(result["patterns"]))


if __name__ == "__main__":
    report(measure())
