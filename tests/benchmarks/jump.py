"""Fuzzy jump: how often it leads to the entry that was meant, and what a keystroke costs."""

import random
import re
import statistics
import tracemalloc
from collections import Counter

from memtend.folder.entry import TYPES, FileState
from memtend.folder.layout import stem_of
from memtend.folder.parser import parse_entry
from memtend.search.jump import JumpIndex
from tests.benchmarks.harness import Figure, cpu_ms, generate_files, report
from tests.search.support import labelled_queries, states_of
from tests.support import REAL_FOLDERS, SHARED


def measure():
    if REAL_FOLDERS:
        yield from _accuracy()
    yield from _speed(10_000)


def _accuracy():
    queries = labelled_queries("jump")
    indexes = {name: JumpIndex(_real_entries(name)) for name in {q["folder"] for q in queries}}
    found = [_in_top_three(indexes[q["folder"]], q["text"], q["paths"]) for q in queries]
    yield Figure(f"Jump, top 3, {len(found)} model-labelled queries", _percent(found), "%", 95)

    by_way = {}
    for name in REAL_FOLDERS:
        entries = _real_entries(name)
        index = JumpIndex(entries)
        for way, text, entry in _generated_queries(entries):
            by_way.setdefault(way, []).append(_in_top_three(index, text, [entry.path]))
    for way, found in by_way.items():
        yield Figure(f"Jump, top 3, {len(found)} generated queries: {way}", _percent(found), "%")


def _speed(count):
    entries = _entries(FileState(path, text.encode()) for path, text in generate_files(count))
    label = f"at {count:,} entries"
    yield Figure(f"Jump, building {label}, CPU", cpu_ms(JumpIndex, entries), "ms")
    tracemalloc.start()
    index = JumpIndex(entries)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    yield Figure(f"Jump, memory held {label}", held / 1e6, "MB")

    typed = [text for _, text, _ in random.Random(0).sample(list(_generated_queries(entries)), 150)]
    typed += [*"abcdefghijklmnopqrstuvwxyz", "project test deploy", "p r o j", "feedbakc zzzz"]
    # A keystroke's cost is the lesser of two rounds, so that a hiccup of the machine is not it.
    rounds = [
        [cpu_ms(index.find, text[:end]) for text in typed for end in range(1, len(text) + 1)]
        for _ in range(2)
    ]
    costs = list(map(min, *rounds))
    yield Figure(f"Jump, median keystroke {label}, CPU", statistics.median(costs), "ms", 16)
    yield Figure(f"Jump, slowest of {len(costs):,} keystrokes {label}, CPU", max(costs), "ms", 16)


def _generated_queries(entries):
    """Two words of each file name, the rarer ones, mangled in the ways that people type."""
    chance = random.Random(0)
    words_of = {
        entry: [w for w in re.findall("[a-z]{3,}", stem_of(entry.path).lower()) if w not in TYPES]
        for entry in entries
    }
    frequency = Counter(word for words in words_of.values() for word in words)
    for entry, words in words_of.items():
        rarest = sorted(dict.fromkeys(words), key=frequency.get)[:2]
        if len(rarest) < 2:
            continue
        first, second = sorted(rarest, key=words.index)
        yield "reversed", f"{second} {first}", entry
        yield "prefixes", f"{first[:4]} {second[:3]}", entry
        yield "no vowels", " ".join(w[0] + re.sub("[aeiou]", "", w[1:]) for w in rarest), entry
        yield "typo", f"{_mistype(first, chance)} {_mistype(second, chance)}", entry
        yield "run together", "".join(word[:3] for word in words[:3]), entry


def _mistype(word, chance):
    if len(word) < 5:
        return word
    at = chance.randrange(1, len(word) - 1)
    slips = [
        word[at + 1] + word[at],
        word[at + 1],
        "x" + word[at + 1],
        word[at] + word[at : at + 2],
    ]
    return word[:at] + chance.choice(slips) + word[at + 2 :]


def _real_entries(name):
    return _entries(states_of(SHARED / "data/folders" / name))


def _entries(states):
    return [entry for entry, _ in map(parse_entry, states) if entry.kind == "entry"]


def _in_top_three(index, text, paths):
    return any(entry.path in paths for entry in index.find(text, limit=3))


def _percent(outcomes):
    return 100 * statistics.mean(outcomes)


if __name__ == "__main__":
    report(measure())
