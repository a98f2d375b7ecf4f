import io

import pytest

from memtend.sessions.locations import find_transcripts
from tests.sessions.transcripts import agent, claude_transcript, person, read_conversation, tool
from tests.support import SHARED, needs_real_data

CLEAN = claude_transcript("s1", "/shop", [person("Café?"), tool("Edit", file="a"), agent("Yes")])


def read(data):
    return read_conversation(io.BytesIO(data), "s1.jsonl")


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + CLEAN,
        CLEAN.replace(b"\n", b"\r\n\r\n"),
        CLEAN.rstrip(),
    ],
    ids=["bom", "crlf", "no final newline"],
)
def test_a_file_reads_the_same_however_it_was_saved(data):
    assert read(data) == read(CLEAN)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"type": "user", "mess', "broken line"),
        (b"[1]", "broken line"),
        (b"\xff\x00", "broken line"),
        (b'{"a":' * 100_000, "broken line"),
        (b'{"type": "brand-new"}', "unknown record type"),
        (b'{"type": ["user"]}', "unknown record type"),
        (b'{"type": "user", "message": {"content": 3}}', "malformed record"),
    ],
    ids=range(7),
)
def test_a_bad_line_is_counted_and_hides_nothing(line, cause):
    assert read(line + b"\n" + CLEAN + line) == read(CLEAN)._replace(skipped={cause: 2})


@pytest.mark.parametrize(
    "data", [b"", b"\n", b"# Notes", b'{\n"name": "x"\n}', b'{"id": 1}', b"\x28\xb5\x2f\xfdbroken"]
)
def test_other_files_are_no_conversation(data):
    assert read(data) is None


def test_half_of_an_emoji_is_replaced():
    assert read(claude_transcript("s1", "/", [person("cut \ud83d")])).turns[0].text == "cut ?"


@needs_real_data
def test_real_transcripts_are_understood_in_full():
    folders = [SHARED / "data/transcripts" / client for client in ("claude", "codex", "gemini")]
    for path in find_transcripts(folders):
        conversation = read(path.read_bytes())

        assert (conversation.client, conversation.skipped) == (path.parent.name, {})
        assert {turn.role for turn in conversation.turns} >= {"person", "agent", "tool"}
