"""Catching with the real client: as the model command, and as the running agent."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from memtend import Store
from memtend.inbox.catcher import Bookmarks
from tests.cli.conftest import CommandLine
from tests.inbox.models import configure, finding
from tests.sessions.transcripts import agent, person, write_transcript

memtend = CommandLine()

SAID = "Fine, go with Redis for the order queue."
QUEUE = "Orders are queued in Redis."


@pytest.fixture
def catching_on_a_prompt(claude, memory, tmp_path):
    """Only a hook can start `memtend catch` inside the rig, where the pinned client is."""
    configure("model", command="claude")
    transcript = write_transcript(tmp_path, "s1", claude.project, [person(SAID), agent("Will do.")])
    home = f"MEMTEND_HOME={os.environ['MEMTEND_HOME']}"
    command = shlex.join(["env", home, sys.executable, "-m", "memtend", "catch", str(transcript)])
    hook = {"hooks": [{"type": "command", "command": f"{command} >/dev/null"}]}
    settings = Path(claude.environment["CLAUDE_CONFIG_DIR"], "settings.json")
    settings.write_text(json.dumps({"hooks": {"UserPromptSubmit": [hook]}}))


@pytest.mark.usefixtures("catching_on_a_prompt")
def test_the_preset_asks_once_with_no_memory_hooks_or_tools(claude):
    answer = {"title": "Pick a queue", "candidates": [finding("s1-0", QUEUE)]}

    asked, _ = claude.run("Hi.", {"tool": "StructuredOutput", "input": answer}, "Hi.")

    assert SAID in asked["text"]
    assert "never mock the database" not in asked["text"]
    assert not {"Bash", "Read", "Write"} & set(asked["tools"])
    assert [(it["text"], it["passage"]) for it in memtend.json("inbox")] == [(QUEUE, SAID)]


@pytest.mark.usefixtures("catching_on_a_prompt")
def test_prose_from_the_preset_is_refused(claude):
    claude.run("Hi.", "You are over your quota.")

    with Store.open() as store:
        [failure] = Bookmarks(store.history.database).failures()
    assert "wrong shape" in failure.problem
    assert not memtend.json("inbox")


@pytest.mark.usefixtures("memory")
def test_the_running_agents_proposal_names_the_record_that_it_quotes(claude):
    memtend("setup", "claude", "--yes")
    proposal = {"kind": "decision", "text": QUEUE, "confidence": 0.9, "quote": "go with Redis"}

    # In two runs: a scripted model can answer before the client has written its transcript.
    claude.run(SAID, "Agreed.")
    call = {"tool": "mcp__memtend__propose", "input": {"candidates": [proposal]}}
    claude.run("What is worth keeping?", call, "Done.", flags=["--continue"])

    [found] = [each for each in memtend.json("inbox") if each["text"] == QUEUE]
    [file] = Path(claude.environment["CLAUDE_CONFIG_DIR"]).rglob(f"{found['session']}.jsonl")
    records = map(json.loads, file.read_text().splitlines())
    [source] = [record for record in records if record.get("uuid") == found["uuid"]]
    assert SAID in str(source["message"])
