"""Neglected folders, and what the checks on indexes, damage and decay say of them."""

import os
import time

from memtend.sweep.survey import Survey
from tests.support import contents, entry_text, write_files


def findings(check, store):
    store.catch_up()
    return list(check.check(Survey(store)))


def verdicts(check, store):
    return sorted((f.rule, f.severity, f.path) for f in findings(check, store))


def read(store, path):
    return (store.root / path).read_bytes().decode()


def change(store, files):
    """As another program would, once history has seen the folder. None deletes a file."""
    store.catch_up()
    for path in [path for path, text in files.items() if text is None]:
        (store.root / path).unlink()
    write_files(store.root, {path: text for path, text in files.items() if text is not None})
    store.catch_up()


def apply(store, plan):
    """Carry a fix out, having seen that undo takes all of it back."""
    before = contents(store.root)
    store.perform("fix", plan)
    after = contents(store.root)
    assert after != before
    store.undo()
    assert contents(store.root) == before
    store.redo()
    assert contents(store.root) == after


def age(store, path, days):
    moment = time.time() - days * 86_400
    os.utime(store.root / path, (moment, moment))


def line(number, hook="a hook"):
    return f"- [Note {number}](n{number}.md) — {hook}\n"


def listed(count, type="project", hook="a hook"):
    """Entries n1.md and on, and an index with one line for each."""
    numbers = range(1, count + 1)
    files = {f"n{n}.md": entry_text(f"note-{n}", f"About {n}", type) for n in numbers}
    return files | {"MEMORY.md": "".join(line(n, hook) for n in numbers)}
