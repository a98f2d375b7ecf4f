"""A transcript that is imported as it grows ends up as if it had been imported once."""

import random
from unittest import mock

import pytest

from memtend import Sessions
from memtend.base.database import database_files
from memtend.base.paths import session_index_file
from memtend.sessions import importer
from memtend.sessions.readers import transcript
from tests.sessions.transcripts import agent, claude_transcript, person, record, tool

TOKEN = "ghp_" + "Zq8Xw2Ce4Vr6Bt1Ny3Mu5Ki7Lo9Pa0SdFgHj"
LONG = [
    turn
    for number in range(60)
    for turn in (person(f"Tune the kiln for batch {number}"), agent(f"Batch {number} is fired."))
]


@pytest.fixture(autouse=True)
def checkpoints_at_any_size(monkeypatch):
    monkeypatch.setattr(importer, "_CHECKPOINT_FROM", 0)


@pytest.fixture
def sessions(tmp_path):
    with Sessions.open(tmp_path / "stepwise") as sessions:
        yield sessions


@pytest.fixture
def take(tmp_path, sessions):
    def take(data):
        data = data if isinstance(data, bytes) else claude_transcript("s1", "/pottery", data)
        (tmp_path / "s1.jsonl").write_bytes(data)
        return sessions.import_files([tmp_path / "s1.jsonl"])

    return take


def held(sessions):
    with sessions.index.database() as index:
        for table in ("session_words", "passage_words"):
            index.run(f"INSERT INTO {table} ({table}, rank) VALUES ('integrity-check', 1)")
        return (
            sessions.list(),
            sessions.database.rows("SELECT opening FROM sessions"),
            b"".join(sessions.export(sessions.list()[0].session)),
            index.rows("SELECT role, uuid, time, text FROM passages ORDER BY id"),
            index.rows("SELECT path FROM files ORDER BY path"),
            index.rows("SELECT version, project, title, started, ended FROM sessions"),
        )


@pytest.mark.parametrize("seed", range(12))
def test_any_steps_give_what_one_import_gives(tmp_path, sessions, take, seed):
    chance = random.Random(seed)
    kinds = [
        *map(person, ("yes", "yes", "Fix the broken glaze mixer", f"Review this: {TOKEN}")),
        person("Context was reloaded", isMeta=True),
        agent("Done."),
        agent("Looking at the wheel."),
        *(tool("Edit", file=f"/pottery/{name}") for name in ("a.py", "b.md")),
        *(tool("Write", file=f"/pottery/{name}", error="denied") for name in ("a.py", "c.py")),
        record("ai-title", aiTitle="Glaze work"),
    ]
    turns = [person("hello"), *chance.choices(kinds, k=30)]
    subagent = "a1" if seed == 0 else ""
    data = claude_transcript("s1", "/pottery", turns, subagent=subagent)
    lines = data.splitlines(keepends=True)
    lines.insert(len(lines) - 3, lines[2])
    data = b"".join(lines)
    ends = [len(b"".join(lines[:count])) for count in range(1, len(lines))]
    for end in sorted([*chance.sample(ends, 15), chance.randrange(ends[0], len(data)), len(data)]):
        take(data[:end])
    with Sessions.open(tmp_path / "at-once") as other:
        other.import_files([tmp_path / "s1.jsonl"])
        assert held(sessions) == held(other)


def test_only_new_lines_are_parsed_and_old_and_new_words_are_found(sessions, take):
    take(turns := LONG)
    for word in ("celadon", "raku", *(f"slip{number}" for number in range(8))):
        turns = [*turns, person(f"Try {word} next")]
        with mock.patch.object(transcript, "parse_record", wraps=transcript.parse_record) as parse:
            assert take(turns).sessions == ["s1"]
        assert parse.call_count == 1
        for sought in ("kiln", "celadon", word):
            [hit] = sessions.search(sought)
            assert (hit.session, sought in hit.snippet) == ("s1", True)
        assert held(sessions)[0][0].prompts == len(turns) - len(LONG) // 2


def test_a_change_before_the_checkpoint_still_makes_a_second_copy(sessions, take):
    take(LONG)
    take([*LONG[:50], person("Tune the oven for batch 25"), *LONG[51:], person("And cool it")])
    assert sorted(info.session for info in sessions.list()) == ["s1", "s1~2"]


def test_a_checkpoint_holds_no_secret_and_is_forgotten_with_its_session(sessions, take):
    def stored():
        files = database_files(session_index_file(sessions.home))
        return b"".join(file.read_bytes() for file in files)

    turns = [person(f"Use {TOKEN}"), *LONG, record("custom-title", customTitle=TOKEN)]
    take(turns)
    take([*turns, person(f"Again {TOKEN}")])
    assert TOKEN.encode() not in stored()
    sessions.forget("s1")
    assert b"kiln" not in stored()
