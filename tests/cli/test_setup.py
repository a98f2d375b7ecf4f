import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from memtend.agent.setup.items import items_for
from memtend.agent.setup.launcher import this_install
from memtend.agent.setup.plan import apply_edits, plan_install
from memtend.base.errors import ConflictError
from memtend.machine.clients import CLIENTS
from tests.cli.terminal import on_terminal
from tests.platforms import WINDOWS
from tests.support import contents, write_files

SETTINGS, STATE = ".claude/settings.json", ".claude.json"
CODEX_HOOKS, CODEX_CONFIG = ".codex/hooks.json", ".codex/config.toml"
GEMINI = ".gemini/settings.json"

THEIR_HOOK = {"hooks": [{"type": "command", "command": "say done"}]}
LIVED_IN = {
    SETTINGS: '{\n    "model": "opus",\n    "permissions": {"allow": [], "deny": ["Bash(rm *)"]},\n'
    f'    "hooks": {{\n        "Stop": [{json.dumps(THEIR_HOOK)}]\n    }}\n}}\n',
    STATE: '{\n  "note": "caf\\u00e9",\n  "mcpServers": {}\n}',
    CODEX_HOOKS: json.dumps({"hooks": {"Stop": [THEIR_HOOK]}}),
    CODEX_CONFIG: '# mine\nmodel = "x"  # fast\n\n[mcp_servers.a]\ncommand = "a"\n\n[tui]\na=1\n',
    GEMINI: '{\n\t"theme": "dark",\n\t"mcpServers": {\n\t\t"docs": {"command": "docs"}\n\t}\n}\n',
}
HOMES = {
    "new": {},
    "lived in": LIVED_IN,
    "from Windows": {
        path: "\ufeff" + text.replace("\n", "\r\n") for path, text in LIVED_IN.items()
    },
    "empty files": dict.fromkeys(LIVED_IN, ""),
    "empty objects": {SETTINGS: "{}", GEMINI: "{ }\n", CODEX_CONFIG: "[mcp_servers]\n"},
    "inline table": {CODEX_CONFIG: 'mcp_servers = {docs = {command = "docs"}}\n'},
    "no last line feed": {CODEX_CONFIG: 'model = "x"'},
}


@pytest.fixture
def home(scratch_home, monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    return scratch_home


@pytest.fixture
def setup(cli_without_store, home):
    return lambda *arguments, **options: cli_without_store("setup", *arguments, "-y", **options)


def read(file):
    text = file.read_text(encoding="utf-8-sig")
    return tomllib.loads(text) if file.suffix == ".toml" else json.loads(text)


def settings_in(root):
    return {path: data for path, data in contents(root).items() if not path.endswith(".bak")}


def handler(file, event="SessionStart"):
    return read(file)["hooks"][event][-1]["hooks"][0]


@pytest.mark.parametrize("files", HOMES.values(), ids=HOMES)
@pytest.mark.parametrize("client", CLIENTS)
def test_twice_is_once_and_removal_gives_back_every_byte(setup, home, client, files):
    before = contents(write_files(home, files))
    setup(client)
    installed = contents(home)
    assert installed != before
    assert "already set up" in setup(client).output
    assert contents(home) == installed
    setup(client, "--remove")
    assert settings_in(home) == before
    assert "not set up" in setup(client, "--remove").output


def test_claude_gets_hooks_and_allowed_tools_beside_what_was_there(setup, home):
    write_files(home, LIVED_IN)
    output = setup("claude").output
    settings = read(home / SETTINGS)
    assert list(settings) == ["model", "permissions", "hooks", "statusLine"]
    assert settings["permissions"] == {"allow": ["mcp__memtend"], "deny": ["Bash(rm *)"]}
    assert settings["hooks"].keys() == CLIENTS["claude"].events.keys()
    assert settings["hooks"]["Stop"][0] == THEIR_HOOK
    assert "Write" in settings["hooks"]["PostToolUse"][0]["matcher"]
    assert read(home / STATE)["mcpServers"]["memtend"]["alwaysLoad"]
    assert len(output.splitlines()) == 6
    assert "memtend setup semantic" in output.splitlines()[-1]
    assert re.search(r"settings.json: \d+ hooks, permission", output)
    assert (home / f"{SETTINGS}.memtend-1.bak").read_text() == LIVED_IN[SETTINGS]


def test_codex_counts_seconds_and_must_be_told_to_trust(setup, home):
    write_files(home, LIVED_IN)
    assert "/hooks" in setup("codex").output
    assert handler(home / CODEX_HOOKS)["timeout"] == 30
    assert handler(home / CODEX_HOOKS, "SessionEnd")["timeout"] == 3
    server = read(home / CODEX_CONFIG)["mcp_servers"]["memtend"]
    assert (server["command"], server["default_tools_approval_mode"]) == (sys.executable, "approve")
    assert (home / CODEX_CONFIG).read_text().startswith('# mine\nmodel = "x"  # fast\n')


def test_gemini_counts_milliseconds(setup, home):
    setup("gemini")
    assert handler(home / GEMINI, "BeforeAgent")["timeout"] == 10_000
    assert read(home / GEMINI)["mcpServers"]["memtend"]["trust"]


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("client", "file"), [("claude", SETTINGS), ("codex", CODEX_HOOKS), ("gemini", GEMINI)]
)
def test_the_hook_runs_from_anywhere(setup, home, folder, tmp_path, monkeypatch, client, file):
    install = tmp_path / "my $apps' folder"
    install.symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(install / "bin/python"))
    monkeypatch.setenv("MEMTEND_HOME", str(data := tmp_path / "my data"))
    project = write_files(tmp_path / "project", {"memtend.py": "1 / 0", "json.py": "1 / 0"})
    setup(client, "--dir", folder)
    output = subprocess.check_output(
        handler(home / file)["command"],
        shell=True,
        cwd=project,
        env={"PATH": "", "HOME": str(home), "PYTHONPATH": "."},
        input=json.dumps({"hook_event_name": "SessionStart", "session_id": "s"}).encode(),
    )
    assert "Explain frontend ideas" in json.loads(output)["hookSpecificOutput"]["additionalContext"]
    assert (data / "stores.db").exists()


@pytest.mark.parametrize("client", CLIENTS)
def test_a_moved_install_replaces_its_items(setup, home, tmp_path, monkeypatch, client):
    before = contents(write_files(home, LIVED_IN))
    setup(client)
    expected = settings_in(home)
    setup(client, "--remove")
    (old := tmp_path / "archive-v0").symlink_to(Path(sys.prefix).parent)
    with monkeypatch.context() as earlier:
        program = old / Path(sys.executable).relative_to(Path(sys.prefix).parent)
        earlier.setattr(sys, "executable", str(program))
        assert "throwaway cache" in setup(client, "--dir", tmp_path).output
    setup(client)
    assert settings_in(home) == expected
    setup(client, "--remove")
    assert settings_in(home) == before


def test_removal_names_only_what_was_installed(setup):
    setup("claude", "--no-mcp", "--no-statusline")
    first, *_ = setup("claude", "--remove").output.splitlines()
    assert re.fullmatch(r".*settings\.json \(to be deleted\): \d+ hooks", first)


def test_what_the_user_added_since_outlives_removal(setup, home):
    setup("claude")
    settings = read(home / SETTINGS)
    settings["hooks"]["Stop"][0]["hooks"] += THEIR_HOOK["hooks"]
    (home / SETTINGS).write_text(json.dumps(settings | {"env": {}}))
    setup("claude", "--remove")
    assert read(home / SETTINGS) == {"hooks": {"Stop": [THEIR_HOOK]}, "env": {}}


@pytest.mark.parametrize(
    ("client", "file", "text", "cause"),
    [
        ("claude", STATE, '{"a": 1,}', "line 1"),
        ("claude", STATE, "[]", "not a JSON object"),
        ("claude", STATE, b"\xff\xfe{\x00}\x00", "utf-8"),
        ("claude", STATE, "[" * 100_000, "while decoding a JSON array"),
        ("claude", SETTINGS, '{"hooks": {"Stop": {}}}', "hooks.Stop is not a list"),
        ("claude", SETTINGS, '{"permissions": null}', "permissions is not a table"),
        ("codex", CODEX_CONFIG, "model = ", "Invalid value"),
        ("codex", CODEX_CONFIG, 'mcp_servers.a.command = "a"\nmodel = "x"', "dotted keys"),
        ("claude", SETTINGS, '{\n  // dark is best\n  "theme": "dark"\n}', "line 2 has a comment"),
    ],
    ids=range(9),
)
def test_one_bad_file_stops_every_change(setup, home, client, file, text, cause):
    before = contents(write_files(home, {file: text}))
    message = setup(client, status=1).stderr
    assert Path(file).name in message
    assert cause in message
    assert contents(home) == before


def test_it_asks_first(cli_without_store, home):
    assert "--yes" in cli_without_store("setup", "claude", status=1).stderr
    for answer, status in (("n\n", 1), ("y\n", 0)):
        assert not contents(home)
        with on_terminal("setup", "claude") as terminal:
            terminal.answer("Make this change?", answer)
            if not status:
                terminal.answer("Keep transcripts?", "n\n")
            assert terminal.finish() == status
    assert contents(home).keys() == {SETTINGS, STATE}


def test_a_file_written_while_it_asks_is_not_overwritten(home):
    edits = plan_install(items_for("claude", this_install("claude")))
    before = contents(write_files(home, {STATE: '{"numStartups": 2}'}))
    with pytest.raises(ConflictError):
        apply_edits(edits)
    assert contents(home) == before


def test_a_linked_file_keeps_its_link_and_mode(setup, home):
    real = write_files(home, {"dotfiles/state.json": "{}"}) / "dotfiles/state.json"
    real.chmod(0o640)
    (home / STATE).symlink_to(real)
    setup("claude")
    assert (home / STATE).is_symlink()
    assert WINDOWS or real.stat().st_mode & 0o777 == 0o640
    assert "memtend" in read(real)["mcpServers"]


def test_the_whole_change_is_shown_on_request(setup):
    assert '+     "SessionStart": [' in setup("claude", "--diff").output


def test_the_diff_shows_no_key(setup, home):
    key = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    write_files(home, {STATE: json.dumps({"token": key})})
    assert key not in setup("claude", "--diff").output
    assert read(home / STATE)["token"] == key


def test_a_local_setup_leaves_no_backup_to_commit(setup, home, tmp_path):
    local = ".claude/settings.local.json"
    project = write_files(tmp_path.resolve(), {".git/HEAD": "", local: "{}", "src/a.py": ""})
    before = contents(project)
    assert "--local" in setup("claude", "--project", project, status=2).stderr
    setup("claude", "--local", "--project", project / "src")
    assert contents(project).keys() == before.keys()
    assert handler(project / local)
    assert "memtend" in read(home / STATE)["projects"][project.as_posix()]["mcpServers"]
    setup("claude", "--local", "--project", project, "--remove")
    assert (contents(project), contents(home)) == (before, {})


def test_any_other_client_gets_a_snippet(cli_without_store):
    server = json.loads(cli_without_store("setup").stdout)["mcpServers"]["memtend"]
    assert (server["command"], server["args"][-1]) == (sys.executable, "mcp")
