"""A thousand small edits by another program: what history keeps, and what opening then costs."""

from statistics import median

from memtend import Store
from tests.benchmarks.harness import Figure, Writer, cpu_ms, generate_folder, report, scratch

EDITS = 1_000
# Their index is about as long as an agent loads.
ENTRIES = 200
ROUNDS = 41


def measure():
    for what, pattern in (("one entry", "project_*.md"), ("the index", "MEMORY.md")):
        with scratch() as root:
            edited, untouched = (generate_folder(root / name, ENTRIES) for name in "ab")
            file = min(edited.glob(pattern))
            before = _history_bytes(edited)
            written = _edit(file)
            growth = _history_bytes(edited) - before
            _history_bytes(untouched)
            rounds = [[cpu_ms(_open, each) for each in (edited, untouched)] for _ in range(ROUNDS)]
            reading = median(cpu_ms(_read, file) for _ in range(ROUNDS))
            size = file.stat().st_size
        label = f"{EDITS:,} edits to {what}, {size / 1000:.0f} kB"
        yield Figure(f"{label}: new text per edit", written / EDITS, "bytes")
        yield Figure(f"{label}: history's growth per edit", growth / EDITS, "bytes")
        yield Figure(f"{label}: opening, over before", median(a / b for a, b in rounds), "×", 1.1)
        yield Figure(f"{label}: opening and reading it", reading, "ms")


def _edit(file):
    """Each rewrites the end of one line, and is recorded. Returns the bytes of new text."""
    writer, written = Writer(1), 0
    lines = file.read_text(encoding="utf-8").splitlines()
    heads = {n: line.partition(" — ")[0] for n, line in enumerate(lines) if " — " in line}
    with Store.open(file.parent) as store:
        for _ in range(EDITS):
            number, new = writer.random.choice(list(heads)), writer.sentence()
            lines[number] = f"{heads[number]} — {new}"
            file.write_text("\n".join([*lines, ""]), encoding="utf-8")
            written += len(new)
            assert store.catch_up([file.name])
    return written


def _history_bytes(folder):
    """Once the store is closed, which empties SQLite's log into the file."""
    with Store.open(folder) as store:
        store.catch_up()
    return (store.home / "history.db").stat().st_size


def _open(folder):
    with Store.open(folder) as store:
        store.catch_up()


def _read(file):
    with Store.open(file.parent) as store:
        store.read(file.name)


if __name__ == "__main__":
    report(measure())
