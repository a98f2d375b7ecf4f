import json
import os
import shlex
import shutil
import sys
import time
from pathlib import Path

import pytest
import time_machine

from memtend import Store
from memtend.agent.hooks.log import record_failure, record_run
from memtend.base.clock import WEEK
from memtend.base.settings import config_path
from memtend.folder.discovery import claude_config_dir, locate
from tests.cli.conftest import CommandLine
from tests.folder.setups import SETUPS, lay_out
from tests.support import SAMPLE_INDEX, contents, write_files, write_sample

memtend = CommandLine()

INDEX = SAMPLE_INDEX + "- [Role](user_role.md) — who the user is\n"


@pytest.fixture
def memory(tmp_path, monkeypatch):
    """The memory of a project where all is well."""
    monkeypatch.chdir(write_files(tmp_path / "shop", {".git/HEAD": ""}))
    memtend("setup", "claude", "--yes")
    record_run()
    return write_files(write_sample(locate(Path.cwd()).default), {"MEMORY.md": INDEX})


def trouble(*arguments, status=1):
    """What each unhappy check says, fix included."""
    findings = json.loads(memtend(*arguments, "doctor", "--json", status=status).stdout)
    unhappy = [each for each in findings if each["severity"] != "ok"]
    assert all(each["fix"] for each in unhappy)
    return {each["check"]: f"{each['message']} {each['fix']}" for each in unhappy}


def amend(file, **values):
    file = claude_config_dir() / "settings.json" if file == "user" else Path(file)
    old = json.loads(file.read_text()) if file.exists() else {}
    write_files(file.parent, {file.name: json.dumps(old | values)})


def test_all_is_well_and_nothing_is_touched(memory):
    before = contents(claude_config_dir())
    assert trouble(status=0) == {}
    assert "5 entries" in memtend("doctor").output
    assert contents(claude_config_dir()) == before


def test_with_no_store_and_no_setup():
    found = trouble()
    assert found.keys() == {"folder", "hooks", "mcp"}
    assert "`memtend setup claude`" in found["hooks"]


@pytest.mark.parametrize(
    ("file", "values", "check", "words"),
    [
        ("user", {"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}}, "memory", "env.CLAUDE_CODE_"),
        (".claude/settings.json", {"autoMemoryEnabled": False}, "memory", "autoMemoryEnabled"),
        ("user", {"autoMemoryDirectory": "notes"}, "memory", "relative"),
        ("user", {"autoMemoryDirectory": "~/"}, "memory", "too wide"),
        (".claude/settings.json", {"model": 5}, "settings", "model is not text"),
        (
            ".claude/settings.json",
            {"permissions": {"ask": "Bash"}},
            "settings",
            "ask is not a list",
        ),
        (".claude/settings.local.json", {"disableAllHooks": True}, "hooks", "disableAllHooks"),
        (".claude/settings.json", {"permissions": {"deny": ["mcp__memtend"]}}, "mcp", "deny"),
    ],
)
def test_a_switch_is_named_with_its_file(memory, file, values, check, words):
    amend(file, **values)
    found = trouble()
    assert found.keys() == {check}
    assert words in found[check]
    assert (str(claude_config_dir()) if file == "user" else str(Path(file))) in found[check]


def test_a_switch_that_is_overruled_does_not_count(memory):
    amend("user", autoMemoryEnabled=False, disableAllHooks=True)
    amend(".claude/settings.local.json", autoMemoryEnabled=True, disableAllHooks=False)
    assert trouble(status=0) == {}


def test_memory_switched_off_in_the_shell(memory, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1")
    assert "the environment" in trouble()["memory"]


def test_missing_hooks_and_permission(memory):
    hooks = json.loads((claude_config_dir() / "settings.json").read_text())["hooks"]
    amend("user", hooks=hooks | {"UserPromptSubmit": []}, permissions={})
    found = trouble()
    assert "for UserPromptSubmit" in found["hooks"]
    assert "asks before" in found["mcp"]
    memtend("setup", "claude", "--yes")
    assert trouble(status=0) == {}


def test_a_vanished_interpreter_is_fixed_where_it_was_set_up(memory, tmp_path, monkeypatch):
    memtend("setup", "claude", "--yes", "--remove")
    (old := tmp_path / "old").symlink_to(sys.prefix)
    with monkeypatch.context() as earlier:
        program = old / Path(sys.executable).relative_to(sys.prefix)
        earlier.setattr(sys, "executable", str(program))
        memtend("setup", "claude", "--yes", "--local")
    old.unlink()
    found = trouble()
    for check in ("hooks", "mcp"):
        assert f"{program}, which is gone. Run `memtend setup claude --local`" in found[check]


def test_two_setups_that_differ(memory):
    memtend("setup", "claude", "--yes", "--local")
    assert trouble(status=0) == {}
    memtend("setup", "claude", "--yes", "--local", "--dir", memory)
    assert "two different" in trouble(status=0)["hooks"]


def test_hooks_that_keep_their_history_elsewhere(memory, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMTEND_HOME", str(tmp_path / "other"))
    found = trouble(status=0)
    assert "MEMTEND_HOME" in found["hooks"]
    assert "No hook has run" in found["hook-runs"]


def test_a_failing_hook_is_reported_for_a_week(memory):
    record_failure("SessionStart", "disk on fire")
    assert "disk on fire" in trouble()["hook-runs"]
    with time_machine.travel(time.time() + 2 * WEEK):
        assert trouble(status=0) == {}


def test_another_folder_than_the_agents(memory, folder):
    assert str(memory) in trouble("--dir", folder)["same-folder"]
    assert "no memory folder" in trouble("--dir", folder / "typo")["folder"]


def test_memory_left_behind_by_a_new_setting(memory, folder):
    write_files(memory, {"only_here.md": "Text"})
    amend("user", autoMemoryDirectory=str(folder))
    assert str(memory) in trouble(status=0)["left-behind"]


def test_a_folder_that_is_gone(memory):
    memtend("status")
    shutil.rmtree(memory)
    assert "restore" in trouble()["folder"]


def test_a_linked_folder(memory, tmp_path):
    memory.symlink_to(memory.rename(tmp_path / "synced"))
    assert trouble(status=0).keys() == {"link"}


def test_a_cut_index(memory):
    write_files(memory, {"MEMORY.md": "A line.\n" * 200 + INDEX})
    assert "feedback_real_db.md" in trouble()["index"]


def test_no_write_permission(memory, monkeypatch):
    # Root may write anywhere, so chmod would prove nothing there.
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: path != memory and access(path, mode))
    assert str(memory) in trouble()["writable"]


@pytest.mark.parametrize("text", ["[budget", "budget = 3", '[budget]\nbrief = "lots"'])
def test_a_bad_config(memory, text):
    config_path().write_text(text)
    assert "config.toml" in trouble()["config"]


def test_a_history_that_was_set_aside(memory):
    with Store.open() as store:
        history = store.home / "history.db"
    history.write_text("not a database, " * 100)
    assert "damaged-" in trouble(status=0)["history"]


def test_one_broken_file_hides_nothing_else(memory):
    write_files(Path(".claude"), {"settings.json": "{"})
    amend("user", autoMemoryEnabled=False, hooks=[], permissions={"allow": [3]})
    assert trouble().keys() == {"settings", "memory", "hooks", "mcp"}


def test_other_clients_are_checked_once_set_up(memory, scratch_home):
    for client in ("codex", "gemini"):
        memtend("setup", client, "--yes")
    assert trouble(status=0) == {}
    amend(scratch_home / ".gemini/settings.json", hooksConfig={"disabled": ["memtend"]})
    write_files(Path(".codex"), {"config.toml": "[mcp_servers.memtend]\nenabled = false\n"})
    found = trouble()
    assert "hooksConfig.disabled" in found["hooks"]
    assert "mcp_servers.memtend.enabled" in found["mcp"]


def test_local_hooks_count_where_the_client_runs_them(tmp_path, monkeypatch):
    worktree, _ = lay_out(SETUPS["worktree, main local"], tmp_path, monkeypatch)
    monkeypatch.chdir(worktree.with_name("shop"))
    memtend("setup", "claude", "--local", "--yes")
    monkeypatch.chdir(worktree)
    assert not {"hooks", "mcp"} & trouble(status=0).keys()
    amend(worktree.with_name("shop") / ".claude/settings.local.json", model=5)
    assert {"hooks", "settings"} <= trouble().keys()


@pytest.mark.parametrize("name", [name for name in SETUPS if SETUPS[name].former])
def test_a_folder_found_by_an_earlier_rule_keeps_its_history_and_is_named(
    name, tmp_path, monkeypatch
):
    start, _ = lay_out(SETUPS[name], tmp_path, monkeypatch)
    monkeypatch.chdir(start)
    assert "opened before" not in trouble().get("left-behind", "")
    former = write_sample(SETUPS[name].folder(SETUPS[name].former, tmp_path))
    memtend("--dir", former, "archive", "user_role.md")
    command = shlex.join(["memtend", "--dir", str(former), "log"])
    assert command in trouble()["left-behind"]
    assert command in memtend("list", status=1).output
    assert ("adopt" in trouble()["left-behind"]) == (former != Path.home())
    assert "user_role" in memtend("--dir", former, "log").output
