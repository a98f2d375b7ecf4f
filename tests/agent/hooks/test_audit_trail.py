"""The audit trail through the hooks, as real processes."""

import json
import subprocess
import sys

import pytest

from memtend import Sessions
from memtend.agent.brief import compose_brief
from memtend.agent.hooks.log import recent_failures
from memtend.audit.automatic import audit_sessions
from memtend.audit.record import Note
from memtend.audit.trail import read_trail
from memtend.audit.writer import add_record
from memtend.base.characters import utf16_length
from memtend.base.settings import config_path
from tests.cli.conftest import CommandLine
from tests.sessions.transcripts import person, tool, write_transcript
from tests.support import wait_until, write_files


def hook(store, event, **fields):
    payload = json.dumps({"hook_event_name": event, "session_id": "s1"} | fields)
    command = [sys.executable, "-m", "memtend", "hook", "--dir", store.root]
    return subprocess.run(command, input=payload, capture_output=True, text=True, check=True).stdout


def work(tmp_path, session="s1", steps=3, **options):
    calls = [tool("Bash", command=f"make {n}") for n in range(steps)]
    turns = [person("Build the cart module"), *calls]
    return str(write_transcript(tmp_path / "client", session, tmp_path, turns, **options))


def test_an_end_records_the_session_and_its_subagent_and_keeps_no_transcript(store, tmp_path):
    work(tmp_path, subagent="a")
    hook(store, "SessionEnd", transcript_path=work(tmp_path))
    wait_until(lambda: len(read_trail(store).records) == 2)
    assert {record.parent for record in read_trail(store).records} == {"", "s1"}
    assert not Sessions.exists()
    assert not recent_failures()


def test_a_session_with_no_end_is_recorded_at_the_next_start(store, tmp_path):
    audit_sessions(store, work(tmp_path, steps=0))
    work(tmp_path)
    audit_sessions(store, str(tmp_path / "not-yet.jsonl"))
    assert [record.session for record in read_trail(store).records] == ["s1"]


@pytest.mark.parametrize("kept", [True, False])
def test_a_forgotten_session_loses_its_records_for_good(store, tmp_path, kept):
    work(tmp_path, subagent="a")
    for name in ("s1", "s2"):
        audit_sessions(store, work(tmp_path, name))
    cli = CommandLine()
    if kept:
        cli("sessions", "import", tmp_path / "client")
    cli("sessions", "forget", "s1", "--yes")
    audit_sessions(store, work(tmp_path, steps=5))
    assert [record.session for record in read_trail(store).records] == ["s2"]


def test_a_note_reaches_its_addressee_once_and_a_preview_takes_nothing(store):
    notes = (Note("Code Reviewer", "Mind the rounding"), Note("main", "Tests are red"))
    add_record(store, agent="dev", notes=notes)
    assert "Tests are red" in compose_brief(store).text
    assert "rounding" not in hook(store, "SubagentStart", agent_type="writer")
    for expected in (True, False):
        brief = hook(store, "SubagentStart", agent_type="code-reviewer")
        assert ("rounding" in brief) == expected
        assert "Tests are red" not in brief
        assert ("Tests are red" in hook(store, "SessionStart")) == expected


def test_a_note_to_all_skips_its_author(store):
    add_record(store, agent="dev", notes=(Note("all", "The API moved"),))
    told = [name for name in ("dev", "qa", "") if "moved" in compose_brief(store, agent=name).text]
    assert told == ["qa", ""]


def test_notes_that_do_not_fit_the_quick_brief_wait(store):
    add_record(store, notes=tuple(Note("qa", f"Note {n}: " + "word " * 30) for n in range(6)))
    brief = compose_brief(store, quick=True, agent="qa")
    assert utf16_length(brief.text) <= 800
    assert "memtend audit add" in brief.text
    briefs = "".join(hook(store, "SubagentStart", agent_type="qa") for _ in range(6))
    assert [briefs.count(f"Note {n}:") for n in range(6)] == [1] * 6


def test_the_briefs_say_nothing_of_a_trail_that_is_off(store):
    write_files(config_path().parent, {"config.toml": "audit.enabled = false"})
    assert "Audit trail" not in compose_brief(store).text
    assert compose_brief(store, quick=True).text == ""
