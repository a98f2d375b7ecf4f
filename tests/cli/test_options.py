import json
import subprocess
import sys

import pytest

from memtend.agent.hooks.log import recent_failures
from memtend.folder.discovery import claude_config_dir
from tests.cli.reference import contexts
from tests.support import write_files


@pytest.mark.parametrize(
    "command",
    [
        "list",
        "status",
        "audit list",
        "sessions list",
        "sessions search x",
        "entities list",
        "inbox",
    ],
)
def test_dir_and_json_go_before_between_or_after_the_words(cli, folder, monkeypatch, command):
    expected, words = cli.json(*command.split()), command.split()
    monkeypatch.delenv("MEMTEND_DIR")
    for place in range(len(words) + 1):
        printed = cli(*words[:place], "--json", "--dir", folder, *words[place:]).stdout
        assert json.loads(printed) == expected


def test_every_command_but_those_that_need_no_memory_takes_dir():
    lacking = [
        context.info_name
        for context in contexts()
        if not any("--dir" in each.opts for each in context.command.params)
    ]
    assert lacking == ["demo", "completion"]


def test_json_is_refused_where_nothing_would_print_it(cli):
    assert "needs a command" in cli("--json", status=2).stderr
    assert "No such option" in cli("--json", "prompt", status=2).stderr


def test_a_missing_folder_names_the_command_that_creates_it(cli_without_store, tmp_path):
    folder = tmp_path / "new memory"
    error = cli_without_store("--dir", folder, "list", status=1).stderr
    assert f"`memtend init --dir '{folder}'`" in error
    cli_without_store("init", "--dir", folder)
    assert cli_without_store.json("--dir", folder, "list") == []


def test_an_entry_may_be_a_path_as_the_shell_completes_it(cli, folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    for path in (folder / "user_role.md", f"{folder.name}/user_role.md", "./user_role.md"):
        assert cli.paths("show", path) == ["user_role.md"]
    cli("prune", folder / "user_role.md")
    assert not (folder / "user_role.md").exists()
    cli("restore", folder / "user_role.md")
    assert (folder / "user_role.md").exists()


def test_a_path_to_a_file_elsewhere_never_means_its_namesake(cli, folder, monkeypatch):
    write_files(folder.parent / "project", {"user_role.md": "Another file.\n"})
    monkeypatch.chdir(folder.parent / "project")
    for path in ("./user_role.md", "../project/user_role.md"):
        assert "No entry is called" in cli("prune", path, status=1).stderr
    assert (folder / "user_role.md").exists()


def test_a_miss_names_near_matches_or_the_deletion(cli):
    assert "Near matches: feedback_real_db.md" in cli("archive", "reel-db", status=1).stderr
    cli("prune", "real-db")
    assert "was deleted. `memtend restore`" in cli("retype", "real-db", "user", status=1).stderr


@pytest.mark.parametrize(("payload", "cause"), [(b"", "is empty"), (b"hello", "is not JSON")])
def test_a_hook_exits_0_after_any_option_and_logs_a_plain_cause(payload, cause):
    command = [sys.executable, "-m", "memtend", "--json", "--client", "claude", "hook"]
    assert subprocess.run(command, input=payload, capture_output=True, check=True).stdout == b""
    assert recent_failures()[-1].message.startswith(f"The payload on stdin {cause}")


def test_the_flags_of_setup_may_come_before_the_client(cli_without_store):
    settings = claude_config_dir() / "settings.json"
    cli_without_store("setup", "--yes", "claude")
    assert "memtend" in settings.read_text()
    assert "Name the client" in cli_without_store("setup", "--remove", status=2).stderr
    cli_without_store("setup", "--remove", "--yes", "claude")
    assert not settings.exists()
