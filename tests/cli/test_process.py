"""The program as a whole: choosing a store, exit codes, pipes and what it imports."""

import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.cli.terminal import MEMTEND, on_terminal
from tests.support import entry_text, write_files


def modules_after(code, *arguments):
    probe = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    command = [sys.executable, "-c", f"{probe}; {code}", *arguments]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())


def test_dir_goes_before_or_after_the_command_and_beats_the_variable(cli, tmp_path):
    other = write_files(tmp_path / "other", {"only.md": "Text.\n"})
    assert cli.paths("--dir", other, "list") == ["only.md"]
    assert cli.paths("list", "--dir", other) == ["only.md"]


def test_project_is_remembered(cli, folder, tmp_path):
    from memtend import Store

    (project := tmp_path / "shop").mkdir()
    cli("status", "--project", project)
    with Store.open(folder) as store:
        assert store.project == project


def test_version(cli_without_store):
    assert cli_without_store("--version").stdout == f"memtend {version('memtend')}\n"


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["serch", "x"], "Did you mean 'search'"),
        (["search"], "TEXT"),
        (["list", "--limit", "0"], "1 or more"),
        (["list", "--older-than", "soon"], "is not a time"),
        (["revert", "9" * 30], "too large"),
        (["restore"], "--as-of"),
        (["restore", "role", "--as-of", "2h"], "--as-of"),
        (["restore", "role", "real-db", "--version", "1"], "exactly one"),
    ],
)
def test_bad_usage_exits_2(cli, arguments, hint):
    assert hint in cli(*arguments, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", "nonesuch"], "nonesuch"),
        (["show", "role", "--version", "999"], "999"),
        (["forget", "nonesuch"], "nonesuch"),
        (["revert", "999"], "999"),
        (["undo"], "undo"),
        (["restore", "--deleted"], "No entry was deleted"),
        (["list", "--dir", "missing"], "missing"),
        (["demo"], "need a terminal"),
        ([], "need a terminal"),
    ],
)
def test_a_failure_exits_1_with_its_cause_on_stderr(cli, arguments, cause):
    result = cli(*arguments, status=1)
    assert cause in result.stderr
    assert result.stdout == ""


def test_an_ambiguous_entry_lists_the_candidates(cli, folder):
    write_files(folder, {"a/twin.md": "A.\n", "b/twin.md": "B.\n"})
    assert "  a/twin.md\n  b/twin.md" in cli("show", "twin", status=1).stderr


def test_an_unusable_data_folder_is_named(cli, folder, monkeypatch):
    monkeypatch.setenv("MEMTEND_HOME", str(folder / "MEMORY.md" / "home"))
    assert "MEMORY.md" in cli("list", status=1).stderr


def test_a_closed_pipe_ends_quietly(cli):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*MEMTEND, "list"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device that is always full")
def test_a_full_disk_gets_one_line(cli):
    with open("/dev/full", "wb") as full:
        result = subprocess.run([*MEMTEND, "list"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert ["No space left" in line for line in result.stderr.splitlines()] == [True]


def test_output_survives_a_narrow_encoding(cli, folder, monkeypatch):
    write_files(folder, {"wide.md": entry_text("wide", "記憶")})
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert b"wide.md" in subprocess.check_output([*MEMTEND, "list"])


def test_with_no_store_a_script_learns_where_memtend_looked(cli_without_store):
    assert ".claude-memory" in cli_without_store("list", status=1).stderr
    assert ".claude-memory" in cli_without_store(status=1).stderr


def test_with_no_store_a_terminal_offers_to_create_one():
    with on_terminal() as terminal:
        terminal.answer("Which", "c\n")
        terminal.answer("Handoff", "q")
        assert terminal.finish() == 0
    assert list(Path(os.environ["CLAUDE_CONFIG_DIR"]).glob("projects/*/memory/MEMORY.md"))


def test_a_crash_of_the_panes_is_a_failure(folder):
    script = (
        "from memtend.cli import main; from memtend_tui.app import MemtendApp\n"
        "MemtendApp.on_ready = lambda _: 1 / 0\n"
        "main()"
    )
    with on_terminal("--dir", folder, program=[sys.executable, "-c", script]) as terminal:
        assert terminal.finish() == 1
        assert "ZeroDivisionError" in terminal.text


def test_with_no_store_a_terminal_offers_the_demo():
    with on_terminal(columns=140) as terminal:
        terminal.answer("Which", "d\n")
        terminal.answer("shop-api", "q")
        assert terminal.finish() == 0
    assert not Path(os.environ["CLAUDE_CONFIG_DIR"]).exists()


def test_the_entry_point_imports_nothing_until_called():
    assert modules_after("import memtend.cli") & {"click", "sqlite3", "memtend.store"} == set()


@pytest.mark.parametrize("command", ["search database", "list", "show role", "status"])
def test_a_warm_read_loads_nothing_heavy(cli, command):
    modules = modules_after("from memtend.cli import main; main()", *command.split())
    assert "memtend.store.store" in modules
    assert modules & {"yaml", "frontmatter", "rapidfuzz", "textual", "rich", "watchfiles"} == set()
