"""Hooks through the MCP server, dead or alive, as `setup` or the plugin installs them."""

import json
import os
import sys
from pathlib import Path

import pytest

from memtend import Store
from memtend.agent.hooks import server_health
from memtend.agent.hooks.log import recent_failures
from memtend.agent.setup.plugin import PLUGIN, PLUGIN_TOOLS
from memtend.base.paths import data_home
from memtend.folder.discovery import claude_state_file
from tests.cli.conftest import CommandLine
from tests.client.test_claude import IN_THE_BRIEF, QUESTION, RECALLED, call
from tests.client.test_steering import in_shell
from tests.support import REPOSITORY, entry_text, write_files

memtend = CommandLine()

DB = "feedback_real_db.md"
RULE = "Only the release script may push."
PUSH = call("Bash", command="git -C . push")
ALLOWED = ("--allowedTools", f"Bash,Write,{PLUGIN_TOOLS}")


@pytest.fixture(autouse=True)
def entries(memory):
    certificate = entry_text("certificate", "Warehouse signing certificate", "reference", RECALLED)
    guard = f"---\ndescription: A rule\ncommands: git push*\n---\n{RULE}\n"
    write_files(memory, {"reference_certificate.md": certificate, "push.md": guard})


@pytest.fixture
def plugin(claude, monkeypatch):
    """Installs it. Nothing but the client's own environment tells it where memtend is."""
    programs = Path(sys.executable).parent
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    claude.options += ["--path", programs, "--env", f"MEMTEND_HOME={data_home()}"]

    def install():
        claude.command("plugin", "marketplace", "add", REPOSITORY)
        claude.command("plugin", "install", PLUGIN)

    return install


def unwell():
    found = memtend.json("doctor")
    return [it["message"] for it in found if it["severity"] != "ok" and it["check"] != "index"]


def overwrite(file):
    return call("Read", file_path=str(file)), call("Write", file_path=str(file), content="Mock it.")


def test_with_a_dead_server_a_lock_and_a_guard_hold_and_doctor_tells(claude, memory):
    memtend("setup", "claude", "--yes")
    state = json.loads(claude_state_file().read_text())
    state["mcpServers"]["memtend"]["args"] = ["-c", "raise SystemExit(1)"]
    claude_state_file().write_text(json.dumps(state))
    memtend("lock", "real-db")
    arm = in_shell("guard", "push", "deny", as_person=True)
    # The client takes a moment to reread its settings.
    turns = (*overwrite(memory / DB), arm, call("Bash", command="sleep 5"), PUSH)

    first, *_, last = claude.run(QUESTION, *turns, "Done.", flags=ALLOWED)

    assert IN_THE_BRIEF in first["text"]
    assert RECALLED not in first["text"]
    _, write, _, _, push = last["tool_results"]
    assert "has locked" in write["text"]
    assert RULE in push["text"]
    assert "Mock it." not in (memory / DB).read_text()
    assert unwell() == [server_health.complaint()]


def test_a_live_server_heeds_a_new_guard_at_once_and_nothing_comes_twice(claude):
    memtend("setup", "claude", "--yes")
    arm = in_shell("guard", "push", "deny", as_person=True)
    later = call("Bash", command="sleep 5")

    *_, last = claude.run(
        QUESTION, arm, PUSH, later, PUSH, call("mcp__memtend__hook"), "Done.", flags=ALLOWED
    )

    _, at_once, _, by_both, own_call = last["tool_results"]
    assert [each["text"].count(RULE) for each in (at_once, by_both)] == [1, 1]
    assert "No such tool" in own_call["text"]
    assert last["text"].count(RECALLED) == 1
    assert not unwell()


def test_without_the_server_commands_recall(claude):
    memtend("setup", "claude", "--yes", "--no-mcp")
    (first,) = claude.run(QUESTION, "Done.")
    assert RECALLED in first["text"]
    assert not [tool for tool in first["tools"] if "memtend" in tool]
    assert not unwell()


def test_the_plugin_alone_does_it_all(claude, memory, plugin):
    for folder in (REPOSITORY, REPOSITORY / "plugin"):
        assert "passed" in claude.command("plugin", "validate", folder)
    plugin()
    memtend("lock", "real-db")
    write_files(role := claude.project / ".claude/agent-memory/critic", {"MEMORY.md": ""})
    write_files(
        claude.project, {".claude/agents/critic.md": "---\nname: critic\ndescription: C\n---\nC"}
    )
    fact = {"type": "reference", "name": "nits", "description": "Nits", "body": "About nits."}
    task = {"subagent_type": "critic", "description": "Review", "prompt": "Review."}

    first, *_, last = claude.run(
        QUESTION,
        *overwrite(memory / DB),
        call(f"{PLUGIN_TOOLS}__update", entry=DB, append="Or SQLite."),
        call("Agent", **task, run_in_background=False),
        call(f"{PLUGIN_TOOLS}__remember", **fact),
        *("Fine.", "Done."),
        flags=ALLOWED,
    )
    handoff = call(f"{PLUGIN_TOOLS}__handoff", did="Moved checkout", next="Backfill")
    asked, answered = claude.run("/memtend:handoff", handoff, "Handed off.")

    assert [first["text"].count(each) for each in (IN_THE_BRIEF, RECALLED)] == [1, 1]
    assert ["has locked" in each["text"] for each in last["tool_results"][1:3]] == [True, True]
    with Store.open(role) as store:
        assert store.log("nits")[0].actor == "agent"
    assert "Call memtend's `handoff` tool" in asked["text"]
    assert not answered["tool_results"][0]["is_error"]
    assert unwell() == ["Claude Code asks before each memtend tool."]


@pytest.mark.parametrize("order", [1, -1], ids=["plugin first", "setup first"])
def test_the_plugin_and_setup_together_double_nothing(claude, plugin, order):
    for step in [plugin, lambda: memtend("setup", "claude", "--yes")][::order]:
        step()

    _, last = claude.run(QUESTION, PUSH, "Done.", flags=ALLOWED)

    assert [last["text"].count(each) for each in (IN_THE_BRIEF, RECALLED, RULE)] == [1, 1, 1]
    assert last["text"].count("Your memory across sessions.") == 1
    assert [tool for tool in last["tools"] if tool.endswith("memtend__search")] == [
        "mcp__memtend__search"
    ]
    assert not recent_failures()
    assert not unwell()
