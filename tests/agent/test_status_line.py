import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from memtend.agent.status_line.segment import segment
from memtend.base.clock import WEEK
from memtend.base.paths import data_home
from memtend.cli.root import memtend
from memtend.folder.discovery import claude_config_dir, usual_folder
from memtend.store.store import Store
from tests.platforms import WINDOWS
from tests.support import contents, save_like_the_agent, write_files

THEIRS = {"statusLine": {"type": "command", "command": "~/bin/line.sh"}}


@pytest.fixture
def project(tmp_path, monkeypatch):
    (project := tmp_path / "it's a shop").mkdir()
    monkeypatch.chdir(project)
    return project


@pytest.fixture
def memory(project):
    write_files(usual_folder(project), {"MEMORY.md": "- [A](a.md)\n" * 100, "a.md": "One.\n"})
    with Store.open() as store:
        store.catch_up()
        yield store


def setup(*arguments):
    result = CliRunner().invoke(memtend, ["setup", "claude", "--yes", *arguments])
    assert result.exit_code == 0, result.output
    return result.output


def line_in(file):
    return json.loads(file.read_text()).get("statusLine") if file.exists() else None


def test_a_change_counts_once_before_and_after_memtend_has_looked(project, memory):
    assert segment(str(project)) == "memtend index 50%"
    os.utime(memory.root / "MEMORY.md", (1, 1))
    (memory.root / "a.md").write_text("Two, in place.\n")
    save_like_the_agent(memory.root / "b.md", "New.\n")
    before = contents(memory.root), memory.history.latest
    assert segment(str(project)) == segment(str(project)) == "memtend 2 unseen · index 50%"
    assert (contents(memory.root), memory.history.latest) == before
    memory.catch_up()
    assert segment(str(project)) == "memtend 2 unseen · index 50%"
    memory.history.mark_seen_up_to(memory.history.latest)
    memory.history.set_fact("first seen", time.time() - WEEK)
    assert segment(str(project)) == "memtend index 50% · sweep due"


def test_it_is_empty_until_there_is_memory_and_gives_no_size_for_another_tool(project):
    assert segment(str(project)) == ""
    assert not data_home().exists()
    data_home().mkdir()
    assert segment(str(project)) == ""
    write_files(usual_folder(project), {"MEMORY.md": "Fact.\n" * 20})
    assert segment(str(project)) == "memtend index 10%"
    write_files(project, {"MEMORY.md": "Fact.\n" * 900, "SOUL.md": "", "AGENTS.md": ""})
    assert segment(str(project), str(project)) == ""


def test_damaged_data_leaves_what_can_still_be_told(project, memory):
    segment(str(project))
    notes = data_home() / "status-line.json"
    notes.write_text(json.dumps(dict.fromkeys(json.loads(notes.read_text()), 7)))
    memory.close()
    (memory.home / "history.db").write_bytes(b"junk" * 999)
    assert segment(str(project)) == "memtend index 50%"


@pytest.mark.skipif(WINDOWS, reason="needs a POSIX shell")
def test_the_installed_command_goes_by_the_payload_and_imports_little(project, memory):
    setup()
    command = line_in(claude_config_dir() / "settings.json")["command"]
    payload = json.dumps({"cwd": "/", "workspace": {"project_dir": str(project)}}).encode()

    def run(command, payload, **options):
        done = subprocess.run(command, input=payload, capture_output=True, cwd="/", **options)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    assert run(command, payload, shell=True) == (0, "memtend index 50%\n", "")
    for junk in (b"", b"[1]", b"\xff{", b'{"cwd": "\\u0000"}'):
        assert run(command, junk, shell=True) == (0, "", "")
    imports = run([sys.executable, "-X", "importtime", "-m", "memtend", "statusline"], payload)[2]
    assert not {"click", "memtend.folder"} & set(imports.split())


@pytest.mark.parametrize("options", [(), ("--local",)])
@pytest.mark.parametrize("where", ["user", "shared", "local", "managed"])
def test_setup_leaves_a_line_of_the_users_in_any_file(where, options, project):
    files = {
        "user": claude_config_dir() / "settings.json",
        "shared": project / ".claude/settings.json",
        "local": project / ".claude/settings.local.json",
        "managed": Path(os.environ["MEMTEND_MANAGED_DIR"], "managed-settings.json"),
    }
    write_files(files[where].parent, {files[where].name: json.dumps(THEIRS)})
    expected = dict.fromkeys(files) | {where: THEIRS["statusLine"]}
    assert "-m memtend statusline" in setup(*options)
    assert {name: line_in(file) for name, file in files.items()} == expected
    setup("--remove", *options)
    assert {name: line_in(file) for name, file in files.items()} == expected


def test_only_memtends_own_line_is_taken_out(project):
    settings = claude_config_dir() / "settings.json"
    assert "the status line" in setup()
    ours = line_in(settings)
    setup("--no-statusline")
    assert line_in(settings) is None
    setup()
    setup("--remove")
    assert line_in(settings) is None
    for command in ("memtend statusline", f"date;{ours['command']}", f"{ours['command']} | rev"):
        settings.write_text(json.dumps({"statusLine": ours | {"command": command}}))
        assert "To add" not in setup()
        setup("--remove")
        assert line_in(settings)["command"] == command
