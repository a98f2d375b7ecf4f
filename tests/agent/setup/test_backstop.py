"""Which of Claude Code's hooks start a process."""

import json

import pytest

from memtend.agent.doctor.diagnosis import diagnose
from memtend.agent.setup.launcher import this_install
from memtend.folder.discovery import claude_config_dir, claude_state_file, locate
from tests.cli.conftest import CommandLine
from tests.support import write_files, write_sample

memtend = CommandLine()

PLUGIN = json.dumps({"enabledPlugins": {"memtend@memtend": True}})


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    project = write_files(tmp_path / "shop", {"a.py": ""})
    monkeypatch.chdir(project)
    guard = "---\ndescription: No pushing\ncommands: git push*\n---\nAsk first.\n"
    write_files(write_sample(locate(project).default), {"push.md": guard})
    return project


@pytest.fixture
def settings():
    return claude_config_dir() / "settings.json"


def commands(file, event="PreToolUse"):
    groups = json.loads(file.read_text())["hooks"][event]
    return [it for group in groups for it in group["hooks"] if it["type"] == "command"]


def unwell(*checks):
    return [it.message for check, it in diagnose() if check in checks and it.severity != "ok"]


def test_a_call_starts_a_process_only_while_a_lock_or_a_guard_needs_one(settings):
    memtend("setup", "claude", "--yes")
    before = settings.read_text()
    assert not commands(settings) + commands(settings, "UserPromptSubmit")

    assert "now upholds locks" in memtend("lock", "real-db").output
    assert {each["if"] for each in commands(settings)} > {"Write(//**/*.md)", "Edit(//**/*.md)"}
    memtend("guard", "push", "deny")
    assert ["if" in each for each in commands(settings)] == [False]
    assert "already set up" in memtend("setup", "claude", "--yes").output
    assert not unwell("hooks", "mcp")

    memtend("guard", "push", "off")
    memtend("unlock", "real-db")
    assert settings.read_text() == before


def test_setup_finds_earlier_guards_and_removal_takes_all(settings):
    memtend("guard", "push", "ask")
    assert not settings.exists()
    memtend("setup", "claude", "--yes")
    assert commands(settings)
    memtend("setup", "claude", "--yes", "--remove")
    assert not settings.exists()


def test_a_local_setup_is_reached_from_elsewhere(project, monkeypatch, tmp_path):
    memtend("setup", "claude", "--yes", "--local")
    memtend("list")
    monkeypatch.chdir(tmp_path)
    memtend("lock", "real-db", "--dir", write_sample(tmp_path / "other"))
    assert commands(project / ".claude/settings.local.json")


def test_hooks_that_keep_their_history_elsewhere_are_left_alone(settings, monkeypatch, tmp_path):
    memtend("setup", "claude", "--yes")
    memtend("guard", "push", "ask")
    before = settings.read_text()
    monkeypatch.setenv("MEMTEND_HOME", str(tmp_path / "another home"))
    memtend("lock", "real-db")
    assert settings.read_text() == before


def test_settings_that_cannot_be_changed_fail_no_lock_and_doctor_says_so(settings):
    memtend("setup", "claude", "--yes")
    before = settings.read_text()
    settings.write_text("{")
    assert "only while its MCP server runs" in memtend("lock", "real-db").output
    settings.write_text(before)
    assert unwell("hooks") == ["In Claude Code, locks hold only while its MCP server runs."]


def test_the_commands_of_an_earlier_version_stay_until_setup_replaces_them(settings):
    group = {"hooks": [{"type": "command", **this_install("claude").hook("claude")}]}
    earlier = json.dumps({"hooks": {"UserPromptSubmit": [group], "PostToolUse": [group]}})
    write_files(settings.parent, {settings.name: earlier})
    memtend("lock", "real-db")
    assert settings.read_text() == earlier
    memtend("setup", "claude", "--yes")
    assert not commands(settings, "UserPromptSubmit") + commands(settings, "PostToolUse")


def test_without_the_server_every_hook_is_one_command(settings):
    memtend("setup", "claude", "--yes")
    memtend("guard", "push", "ask")
    memtend("setup", "claude", "--yes", "--no-mcp")
    memtend("lock", "real-db")
    assert "mcp_tool" not in settings.read_text()
    assert "memtend" not in json.loads(claude_state_file().read_text())["mcpServers"]
    assert [len(commands(settings, it)) for it in ("PreToolUse", "UserPromptSubmit")] == [1, 1]
    assert not unwell("hooks", "mcp")


def test_the_plugin_alone_gets_one_too(settings, monkeypatch, tmp_path):
    write_files(settings.parent, {settings.name: PLUGIN})
    memtend("guard", "push", "ask")
    assert commands(settings)
    assert not unwell("hooks")
    memtend("guard", "push", "off")
    assert settings.read_text() == PLUGIN
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "not on PATH" in unwell("mcp")[0]


def test_the_agent_cannot_take_out_the_hooks_that_stop_it(settings, monkeypatch):
    memtend("setup", "claude", "--yes")
    memtend("guard", "push", "deny")
    before = settings.read_text()
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "Only the user" in memtend("setup", "claude", "--yes", "--remove", status=1).output
    assert settings.read_text() == before


def test_removing_the_set_up_leaves_the_plugin_its_hook_for_locks(settings):
    write_files(settings.parent, {settings.name: PLUGIN})
    memtend("setup", "claude", "--yes")
    memtend("lock", "real-db")
    said = memtend("setup", "claude", "--yes", "--remove").output
    assert "The plugin takes over" in said
    assert "is out of" not in said
    assert ", the status line" in said
    assert commands(settings)
    assert not unwell("hooks")
