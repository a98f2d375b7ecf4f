"""The hooks' background import, as real processes."""

import json
import subprocess
import sys
import time

import pytest

from memtend import Sessions, Store
from memtend.agent.hooks import background, routing
from memtend.agent.hooks.log import recent_failures
from memtend.agent.hooks.scope import Scope
from memtend.agent.session_upkeep import keep_sessions
from memtend.agent.setup.plan import choose_keeping
from memtend.folder.discovery import claude_config_dir, locate
from memtend.inbox.inbox import Inbox
from tests.agent.events import read_event
from tests.sessions.transcripts import agent, person, write_transcript
from tests.support import wait_until, write_sample

RULE = "From now on, always run the linter before you commit."


def payload(event, session, cwd, transcript=None):
    fields = {"hook_event_name": event, "session_id": session, "cwd": str(cwd)}
    return json.dumps(fields | {"transcript_path": transcript and str(transcript)}).encode()


def hook(*arguments):
    command = [sys.executable, "-m", "memtend", "hook"]
    subprocess.run(command, input=payload(*arguments), capture_output=True, check=True)


def write(session, cwd, text=RULE, **options):
    turns = [person("Tidy the cart module"), agent("Done."), person(text), agent("Understood.")]
    return write_transcript(claude_config_dir() / "projects/p", session, cwd, turns, **options)


def kept():
    with Sessions.open() as sessions:
        return sessions.list()


@pytest.mark.parametrize("answer", [None, False, True])
def test_only_a_yes_starts_the_job(answer, tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(background, "start_in_background", lambda *job: started.append(job))
    if answer is not None:
        choose_keeping(answer)
    for event in ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"):
        routing.handle(read_event(payload(event, "s1", tmp_path), None), Scope())
    assert len(started) == (3 if answer else 0)


def test_an_end_imports_the_session_and_its_subagents_without_a_store(tmp_path):
    choose_keeping(True)
    transcript = write_transcript(tmp_path / "elsewhere", "s1", tmp_path, [person(RULE)])
    write_transcript(tmp_path / "elsewhere", "s1", tmp_path, [person("Look")], subagent="a")
    hook("SessionEnd", "s1", tmp_path, transcript)
    wait_until(lambda: len(kept()) == 2)
    assert not locate(tmp_path).default.exists()
    assert not recent_failures()


def test_an_end_proposes_what_was_said(tmp_path):
    choose_keeping(True)
    with Store.open(write_sample(locate(tmp_path).default)) as store:
        hook("SessionEnd", "s1", tmp_path, write("s1", tmp_path))
        wait_until(Inbox(store).open)
        assert "linter" in Inbox(store).open()[0].text


def test_a_later_start_catches_from_a_crashed_session_but_not_old_or_foreign_ones(store, tmp_path):
    shop = tmp_path / "shop"
    write("old", shop, "From now on, always write the changelog first.")
    keep_sessions(store, str(shop), "crashed", "")
    write("crashed", shop, start=time.time())
    write("foreign", tmp_path / "blog", "From now on, always use tabs here.", start=time.time())
    keep_sessions(None, str(shop), "without a store", "")
    keep_sessions(store, str(shop), "next", "")
    assert len(kept()) == 3
    assert {candidate.session for candidate in Inbox(store).open()} == {"crashed"}
