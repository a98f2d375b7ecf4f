"""What every benchmark needs: a scratch home, a large folder, a clock and a table.

The tests' support brings pytest, so it is imported late: it would count as the TUI's memory.
"""

import os
import random
import tempfile
import time
from contextlib import chdir, contextmanager
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

_COMMON = "the to a and of in is for it on with not that when by from before after every only"
_TECHNICAL = """
    test build deploy branch review database migration cache queue worker release config staging
    server client token session index query schema backup timeout retry error log metric alert
    latency payment checkout order invoice account login search upload export import report
    container cluster pipeline commit merge rollback flag version package module router handler
    fixture mock snapshot coverage lint format benchmark memory thread socket proxy certificate
    secret permission tenant billing webhook scheduler replica storage dashboard incident runbook
"""
_SYLLABLES = [
    start + vowel + end
    for start in "b c d f g h k l m n p r s t v w ch st pr tr".split()  # noqa: SIM905
    for vowel in "aeiou"
    for end in ("", "", "n", "r", "l", "s", "t")
]
_VOCABULARY_SIZE = 30_000
_TYPE_SHARES = {"project": 68, "feedback": 24, "reference": 6, "user": 2}


class Figure(NamedTuple):
    """One measurement. `target` is what it should be, as a number or in words."""

    name: str
    value: float
    unit: str = ""
    target: float | str | None = None


def report(figures):
    """Print a Markdown table, each row as soon as it is measured."""
    print("| Measure | Result | Target |\n| --- | --- | --- |")
    for name, value, unit, target in figures:
        print(f"| {name} | {_shown(value, unit)} | {_shown(target, unit)} |", flush=True)


def _shown(value, unit):
    if value is None or isinstance(value, str):
        return value or ""
    number = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{number}{unit}" if unit in ("", "%", "×") else f"{number} {unit}"


@contextmanager
def scratch():
    """Work in an empty folder, which is yielded, away from the real home and any keys."""
    from unittest import mock

    from tests.support import scratch_environment

    with tempfile.TemporaryDirectory(prefix="memtend-benchmark-") as name:
        root = Path(name).resolve()
        with mock.patch.dict(os.environ, scratch_environment(root), clear=True), chdir(root):
            yield root


def cpu_ms(action, *arguments):
    """The processor time of one call, which a busy machine disturbs less than the wall clock."""
    start = time.process_time()
    action(*arguments)
    return (time.process_time() - start) * 1000


def generate_folder(root, count, seed=0):
    """Write `count` entries and a MEMORY.md that names nine in ten of them. Returns `root`."""
    from tests.support import write_files

    for path, text in generate_files(count, seed):
        write_files(root, {path: text})
    return root


def generate_files(count, seed=0):
    """(path, text) for each file, the index last. Sizes follow those of real folders."""
    from tests.support import entry_text

    writer = Writer(seed)
    stems, taken = [], set()
    sections = {type: [] for type in _TYPE_SHARES}
    while len(stems) < count:
        [type] = writer.random.choices(list(_TYPE_SHARES), list(_TYPE_SHARES.values()))
        topic = writer.words(writer.random.randint(2, 5), skip_common=True)
        stem = "_".join([type, *topic])
        if stem in taken:
            continue
        title = " ".join(topic).capitalize()
        name = writer.random.choice([title, "-".join(topic)])
        description = f"{title} {writer.sentence(8, 24).lower()}"
        yield f"{stem}.md", entry_text(name, description, type, writer.body(stems))
        if writer.random.random() < 0.9:
            sections[type].append(f"- [{title}]({stem}.md) — {writer.sentence(6, 20)}\n")
        stems.append(stem)
        taken.add(stem)
    listed = (f"\n## {type.capitalize()}\n{''.join(lines)}" for type, lines in sections.items())
    yield "MEMORY.md", "# Memory\n" + "".join(listed)


class Writer:
    """Made-up prose whose words are as unevenly frequent as those of real prose."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        invented = (
            "".join(self.random.choices(_SYLLABLES, k=self.random.randint(2, 3)))
            for _ in range(_VOCABULARY_SIZE)
        )
        self._common = set(_COMMON.split())
        self._words = [*_COMMON.split(), *_TECHNICAL.split(), *invented]
        self._weights = list(accumulate(1 / (rank + 3) for rank in range(len(self._words))))

    def words(self, count, skip_common=False):
        words = self.random.choices(self._words, cum_weights=self._weights, k=count)
        if skip_common and not self._common.isdisjoint(words):
            return self.words(count, skip_common)
        return words

    def sentence(self, shortest=6, longest=22):
        return " ".join(self.words(self.random.randint(shortest, longest))).capitalize()

    def paragraph(self):
        text = ". ".join(self.sentence() for _ in range(self.random.randint(2, 5)))
        first, second, third = self.words(3, skip_common=True)
        return f"{text} — see `{first}{second.capitalize()}` in `src/{third}.py`."

    def body(self, earlier_stems):
        length = min(round(self.random.lognormvariate(1.5, 0.7)), 60)
        paragraphs = [self.paragraph() for _ in range(length + 1)]
        paragraphs.append(f"**Why:** {self.sentence()}.\n**How to apply:** {self.sentence()}.")
        if earlier_stems and self.random.random() < 0.3:
            linked = self.random.choices(earlier_stems, k=2)
            paragraphs.append("Related: " + ", ".join(f"[[{stem}]]" for stem in linked))
        return "\n\n".join(paragraphs) + "\n"
