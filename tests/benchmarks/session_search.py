"""How often session search finds the right session on LoCoMo, and how fast it is."""

import json
import random
import re
import shutil
import sqlite3
import statistics
from contextlib import closing
from datetime import datetime
from pathlib import Path

from memtend import Sessions
from memtend.base.clock import HOUR
from memtend.search.semantic.status import model_folder
from tests.benchmarks.harness import Figure, cpu_ms, generate_files, report, scratch
from tests.search.model import downloaded_model
from tests.sessions.transcripts import START, agent, person, tool, write_transcript
from tests.support import SHARED

_LOCOMO = SHARED / "data" / "locomo-half.json"
_TOP = 5
_UNANSWERABLE = 5
_SESSIONS = 2_000
_QUESTIONS = 30


def measure():
    yield from _speed()
    if _LOCOMO.exists():
        yield from _quality(json.loads(_LOCOMO.read_text(encoding="utf-8")))


def _quality(samples):
    name = f"Session search, right session in the top {_TOP}"
    plain = [found for sample in samples for found in _found_by_plain_fts5(sample)]
    yield Figure(f"{name} of {len(plain)} questions, plain FTS5", _percent(plain), "%")
    for sample in samples:
        _import(sample)
    yield Figure(f"{name}, keywords", _percent(_found_by_memtend(samples)), "%", 91)
    if model := downloaded_model():
        shutil.copytree(model, model_folder())
        yield Figure(f"{name}, semantic", _percent(_found_by_memtend(samples)), "%", 94)


def _percent(outcomes):
    return 100 * statistics.mean(outcomes)


def _sessions(sample):
    """(name, start, [(is the person, text)]) for each."""
    talk = sample["conversation"]
    for name in filter(re.compile(r"session_\d+").fullmatch, talk):
        start = datetime.strptime(talk[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").timestamp()
        turns = [
            (turn["speaker"] == talk["speaker_a"], f"{turn['speaker']}: {turn['text']}")
            for turn in talk[name]
        ]
        yield name, start, turns


def _questions(sample):
    """Each with the sessions that hold its evidence."""
    for asked in sample["qa"]:
        numbers = re.findall(r"D(\d+):", " ".join(asked["evidence"]))
        if numbers and asked["category"] != _UNANSWERABLE:
            yield asked["question"], {f"session_{number}" for number in numbers}


def _found_by_plain_fts5(sample):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(
            "CREATE VIRTUAL TABLE t USING fts5 (name UNINDEXED, text, tokenize=porter)"
        )
        for name, _, turns in _sessions(sample):
            database.execute("INSERT INTO t VALUES (?, ?)", (name, "\n".join(t for _, t in turns)))
        for question, right in _questions(sample):
            query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
            rows = database.execute("SELECT name FROM t(?) ORDER BY rank LIMIT ?", (query, _TOP))
            yield any(name in right for (name,) in rows)


def _home(sample):
    return Path("homes", sample["sample_id"]).absolute()


def _import(sample):
    folder = Path("locomo", sample["sample_id"]).absolute()
    for name, start, turns in _sessions(sample):
        records = [(person if is_person else agent)(text) for is_person, text in turns]
        write_transcript(folder, name, folder, records, start)
    with Sessions.open(_home(sample)) as sessions:
        sessions.import_files([folder])


def _found_by_memtend(samples):
    for sample in samples:
        with Sessions.open(_home(sample)) as sessions:
            sessions.index.embed_pending()
            for question, right in _questions(sample):
                yield any(hit.session in right for hit in sessions.search(question, _TOP))


def _speed():
    chance = random.Random(0)
    texts = [text for _, text in generate_files(_SESSIONS)][:-1]
    paragraphs = [part for text in texts for part in text.split("\n\n")[1:] if len(part) > 100]
    folder, size = Path("many").absolute(), 0
    for number in range(_SESSIONS):
        turns = [turn for _ in range(10) for turn in _exchange(chance, paragraphs)]
        start = START + number * HOUR
        size += write_transcript(folder, f"s{number}", folder, turns, start).stat().st_size
    label = f"({_SESSIONS:,} sessions)"
    with Sessions.open(Path("many-home").absolute()) as sessions:
        speed = size / 1000 / cpu_ms(sessions.import_files, [folder])
        yield Figure(f"Session import and indexing {label}", speed, "MB/s", 20)
        for name, words in [("two words", 2), ("a question", 12), ("a paragraph", 100)]:
            asked = [
                " ".join(text.split()[:words]) for text in chance.sample(paragraphs, _QUESTIONS)
            ]
            costs = [cpu_ms(sessions.search, question) for question in asked]
            yield Figure(f"Session search, {name}, slowest {label}", max(costs), "ms", 100)
    shutil.rmtree(folder)


def _exchange(chance, paragraphs):
    """As in real transcripts, the conversation is a few percent, and tool output the rest."""
    asked, answered, *output = chance.choices(paragraphs, k=50)
    return [
        person(asked[:150]),
        tool("Bash", command=f"pytest -k {asked.split()[1]}", output="\n".join(output)),
        tool("Edit", file=f"/project/src/{answered.split()[1]}.py"),
        agent(answered),
    ]


if __name__ == "__main__":
    with scratch():
        report(measure())
