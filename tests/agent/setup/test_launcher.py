import json
import os
import subprocess
import sys
import venv

import pytest

from memtend.agent.setup.items import Hooks
from memtend.agent.setup.launcher import Launcher, check_starts, read_hook
from memtend.base.errors import MemtendError


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("client", ["claude", "gemini"])
def test_a_written_command_is_recognised(client, windows):
    launcher = Launcher(r"C:\Program Files\python.exe", {"MEMTEND_HOME": r"D:\my $data"})
    assert read_hook(launcher.hook(client, windows)) == launcher


def test_powershell_gets_its_own_quoting():
    command = Launcher("C:/o'x/python", {"MEMTEND_DIR": "D:/m"}).hook("gemini", True)["command"]
    assert command.startswith("$env:MEMTEND_DIR='D:/m'; & 'C:/o''x/python' -E")


@pytest.mark.parametrize(
    ("handler", "ours"),
    [
        ({"command": "memtend hook"}, True),
        ({"command": r"MEMTEND_HOME='D:\m' 'C:\python.exe' -E -P -m memtend hook"}, True),
        ({"command": "/bin/memtend", "args": ["hook"]}, True),
        ({"command": "notify && memtend hook"}, False),
        ({"command": "notify; memtend hook"}, False),
        ({"command": "/src/memtend/lint hook"}, False),
        ({"command": "not-memtend hook"}, False),
        ({"command": "memtend status"}, False),
        ({"command": "echo 'unclosed"}, False),
        ({"type": "prompt"}, False),
        ("memtend hook", False),
    ],
)
def test_only_a_hook_that_is_all_memtend_is_ours(handler, ours):
    assert bool(read_hook(handler)) == ours


@pytest.mark.parametrize(
    ("program", "temporary"),
    [
        ("/home/a/.cache/uv/archive-v0/x1/bin/python", True),
        ("/home/a/.cache/pipx/3f/bin/python", True),
        ("/home/a/.local/share/uv/tools/memtend/bin/python", False),
        ("/home/a/.local/share/pipx/venvs/memtend/bin/python", False),
    ],
)
def test_a_throwaway_install_is_known_by_its_path(program, temporary):
    assert Launcher(program, {}).is_temporary == temporary


def test_an_interpreter_without_memtend_is_refused(tmp_path):
    venv.create(tmp_path)
    with pytest.raises(MemtendError, match="not installed"):
        check_starts(
            Launcher(str(tmp_path / ("Scripts" if os.name == "nt" else "bin") / "python"), {})
        )


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX shell")
def test_the_check_compiles_the_server_of_a_fresh_install(tmp_path, monkeypatch):
    cache, python = tmp_path / "bytecode", tmp_path / "python"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -X pycache_prefix="{cache}" "$@"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "pycache_prefix", str(cache))
    monkeypatch.delitem(sys.modules, "mcp", raising=False)
    check_starts(Launcher(str(python), {}))
    assert list(cache.rglob("mcp/server/stdio.*.pyc"))


def test_the_form_for_windows_runs_with_no_shell_and_takes_the_place_of_the_old(folder, tmp_path):
    variables = {"MEMTEND_HOME": str(tmp_path / "my $data"), "MEMTEND_DIR": str(folder)}
    launcher = Launcher(sys.executable, variables)
    handler = launcher.hook("claude", windows=True)
    payload = json.dumps({"hook_event_name": "SessionStart", "cwd": str(tmp_path)})
    brief = subprocess.check_output([handler["command"], *handler["args"]], input=payload.encode())
    assert b"feedback_real_db.md" in brief
    assert (tmp_path / "my $data/stores.db").exists()

    values = {"hooks": {"Stop": [{"hooks": [launcher.hook("claude", windows=False)]}]}}
    Hooks(tmp_path, {"Stop": {"hooks": [handler]}}).add(values)
    assert values == {"hooks": {"Stop": [{"hooks": [handler]}]}}
