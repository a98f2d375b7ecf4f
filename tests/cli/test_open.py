import json
import os
import shutil
import subprocess
import sys
import tempfile

import pytest

from tests.support import wait_until, write_sample

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Panes are opened through sh.")

AWKWARD = 'it\'s "a" #{pane_id} $(touch x) `b` é;'
STUB = """#!{python}
import json, sys
with open({log!r}, "a") as log:
    print(json.dumps(sys.argv[1:]), file=log)
print({answer!r})
"""


@pytest.fixture
def stub(tmp_path, monkeypatch):
    def install(name, answer):
        log, program = tmp_path / "calls", tmp_path / name
        log.write_text("")
        program.write_text(STUB.format(python=sys.executable, log=str(log), answer=answer))
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        return lambda: [json.loads(line) for line in log.read_text().splitlines()]

    return install


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed.")
def test_tmux_gets_one_pane_on_the_same_store(cli_without_store, tmp_path, monkeypatch):
    (project := tmp_path / AWKWARD).mkdir()
    write_sample(project / AWKWARD)
    monkeypatch.chdir(project)
    # A socket's path has to be short.
    with tempfile.TemporaryDirectory() as sockets:

        def tmux(*arguments, **options):
            command = ["tmux", "-u", "-S", f"{sockets}/tmux", "-f", os.devnull, *arguments]
            return subprocess.check_output(command, text=True, cwd="/", **options)

        stale = os.environ | {"MEMTEND_ROLE": "other", "MEMTEND_HOME": str(tmp_path / "stale")}
        tmux("new-session", "-d", "-x", "200", "-y", "30", "cat", env=stale)
        try:
            monkeypatch.setenv("TMUX", f"{sockets}/tmux,0,0")
            monkeypatch.setenv("TMUX_PANE", "%0")
            cli_without_store("open", "--dir", AWKWARD)
            assert "already" in cli_without_store("--dir", AWKWARD, "open").output
            wait_until(lambda: "Checkout v2" in tmux("capture-pane", "-p", "-t", "%1"))
            assert tmux("list-panes", "-F", "#{pane_active}").split() == ["1", "0"]
            assert not (tmp_path / "stale").exists()
            tmux("send-keys", "-t", "%1", "q")
            wait_until(lambda: len(tmux("list-panes").splitlines()) == 1)
        finally:
            tmux("kill-server")


def test_zellij_is_asked_for_a_pane_unless_this_tab_has_one(cli, stub, monkeypatch):
    monkeypatch.setenv("ZELLIJ", "0")
    calls = stub("zellij", "")
    cli("open")
    _, new, back = calls()
    assert (new[1], back) == ("new-pane", ["action", "move-focus", "left"])
    mark = new[-1].partition(" -X ")[2].split()[0]
    pane = f'        pane command="python" {{\n            args "-X" "{mark}"\n        }}\n'
    for focus, count in ((" focus=true", 1), ("", 3)):
        calls = stub("zellij", f'layout {{\n    tab name="a"{focus} {{\n{pane}    }}\n}}')
        cli("open")
        assert len(calls()) == count


def test_wezterm_splits_this_pane_and_gives_the_focus_back(cli, stub, monkeypatch):
    monkeypatch.setenv("WEZTERM_PANE", "4")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    calls = stub("wezterm", "[]")
    cli("open")
    _, split, back = calls()
    assert split[:6] == ["cli", "split-pane", "--right", "--pane-id", "4", "--"]
    assert "made-up" not in split[-1]
    assert back == ["cli", "activate-pane", "--pane-id", "4"]
    title = split[-1].split("'")[3]
    panes = [{"pane_id": 4, "title": "claude"}, {"pane_id": 5, "title": title}]
    stub("wezterm", json.dumps([pane | {"tab_id": 1} for pane in panes]))
    assert "already" in cli("open").output


def test_elsewhere_it_says_what_to_run(cli, tmp_path, monkeypatch):
    assert "&& memtend --project " in cli("open", "--project", tmp_path, status=1).output
    monkeypatch.setenv("ZELLIJ", "0")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "not on the PATH" in cli("open", status=1).output
