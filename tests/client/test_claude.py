"""After `memtend setup claude --yes`, the client is started with no flags at all."""

import re

import pytest

from memtend import Store
from memtend.agent.hooks.log import last_run, recent_failures
from tests.cli.conftest import CommandLine
from tests.support import entry_text, write_files, write_sample

memtend = CommandLine()

# Neither is in the index, so the client by itself would never show them.
IN_THE_BRIEF = "Explain frontend ideas fully."
RECALLED = "Rotate the warehouse signing certificate with the blue ledger."
QUESTION = "How do I rotate the warehouse signing certificate?"


@pytest.fixture(autouse=True)
def certificate(memory):
    entry = entry_text("certificate", "Warehouse signing certificate", "reference", RECALLED)
    write_files(memory, {"reference_certificate.md": entry})


def call(tool, **arguments):
    return {"tool": tool, "input": arguments}


def test_the_brief_a_recall_and_a_tool_result_reach_the_model(claude):
    write_files(claude.project, {"memtend.py": "raise SystemExit(2)", "json.py": "1 / 0"})
    memtend("setup", "claude", "--yes")

    first, last = claude.run(QUESTION, call("mcp__memtend__search", query="postgres"), "Done.")

    assert IN_THE_BRIEF in first["text"]
    assert RECALLED in first["text"]
    assert "mcp__memtend__search" in first["tools"]
    (result,) = last["tool_results"]
    assert not result["is_error"]
    assert "feedback_real_db.md" in result["text"]
    assert not recent_failures()
    unwell = [each["check"] for each in memtend.json("doctor") if each["severity"] != "ok"]
    assert unwell == ["index"]


def test_the_agents_own_write_is_credited_to_it_and_its_session(claude, memory):
    memtend("setup", "claude", "--yes")
    file = memory / "feedback_use_uv.md"
    entry = entry_text("use-uv", "Use uv, not pip", "feedback")

    claude.run("Remember to use uv.", call("Write", file_path=str(file), content=entry), "Saved.")

    session = re.search(r"originSessionId: (\S+)", file.read_text())[1]
    with Store.open() as store:
        (change,) = store.log("use-uv")
    assert (change.actor, change.session) == ("agent", session)


def test_what_one_session_hands_off_reaches_the_next(claude):
    memtend("setup", "claude", "--yes")
    handoff = call("mcp__memtend__handoff", did="Moved checkout", next="Backfill the 2019 orders")

    claude.run("Wrap up.", handoff, "Handed off.")
    (first,) = claude.run("Hello.", "Hello.")

    assert "Backfill the 2019 orders" in first["text"]


def test_a_local_setup_serves_its_project_and_no_other(claude, tmp_path):
    elsewhere = write_sample(tmp_path / "elsewhere")
    write_files(elsewhere, {"user_role.md": entry_text("role", "Role", "user", "Keeps bees.")})
    memtend("setup", "claude", "--local", "--dir", elsewhere, "--yes")
    for folder in (subfolder := claude.project / "src", other := tmp_path / "other"):
        folder.mkdir()

    first, last = claude.run("Hi.", call("mcp__memtend__read", entry="role"), "Hi.", cwd=subfolder)
    (outside,) = claude.run("Hi.", "Hi.", cwd=other)

    assert "Keeps bees." in first["text"]
    assert "Keeps bees." in last["tool_results"][0]["text"]
    assert "Keeps bees." not in outside["text"]
    assert "mcp__memtend__read" not in outside["tools"]


def test_after_removal_nothing_of_memtend_runs(claude):
    memtend("setup", "claude", "--yes")
    memtend("setup", "claude", "--yes", "--remove")

    (first,) = claude.run(QUESTION, "No idea.")

    assert "integration tests never mock the database" in first["text"]
    assert IN_THE_BRIEF not in first["text"]
    assert RECALLED not in first["text"]
    assert not [tool for tool in first["tools"] if "memtend" in tool]
    assert last_run() is None
