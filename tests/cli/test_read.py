import json
import os
import shutil
import time

import pytest

from tests.cli.terminal import on_terminal
from tests.platforms import needs_any_name
from tests.support import REAL_FOLDERS, contents, copy_real_folder, entry_text, write_files

ODD = b"\xef\xbb\xbf---\r\nname: odd\r\ndescription: caf\xe9\r\n---\r\n\x1b]0;title\x07\x1b[31mred"


def test_list_follows_the_index_and_marks_what_is_not_in_it(cli):
    entries = cli.json("list")
    assert {
        "path": "feedback_real_db.md",
        "name": "real-db",
        "description": "Integration tests hit a real database",
        "type": "feedback",
        "indexed": True,
    }.items() <= entries[0].items()
    assert [entry["path"] for entry in entries if not entry["indexed"]] == ["user_role.md"]
    assert "[unindexed]" in cli("list").stdout.splitlines()[-1]
    assert len(cli.json("list", "--limit", 2)) == 2


@pytest.mark.parametrize("command", [["list"], ["find", "zebra"], ["search", "zebra"]])
def test_filters(cli, folder, command):
    held = "---\nname: held\ndescription: zebra\ntype: idea\nstatus: on hold\n---\n"
    write_files(folder, {"held.md": held, "old.md": entry_text("old", "zebra")})
    write_files(folder, {"shelved.md": entry_text("shelved", "zebra")})
    os.utime(folder / "old.md", (0, time.time() - 100 * 86400))
    cli("archive", "shelved")

    assert cli.paths(*command, "--type", "idea") == ["held.md"]
    assert cli.paths(*command, "--status", "on-hold") == ["held.md"]
    assert cli.paths(*command, "--older-than", "3mo") == ["old.md"]
    assert cli.paths(*command, "--archived") == [".archive/shelved.markdown"]
    assert {"held.md", "old.md"} & set(cli.paths(*command, "--newer-than", "1w")) == {"held.md"}


def test_find_search_and_recall(cli):
    assert cli.paths("find", "latncy", "--limit", 1) == ["reference_latency.md"]
    assert cli.paths("search", "which", "mocks hid a migration?")[0] == "feedback_real_db.md"
    assert "migration" in cli("search", "migration").stdout
    assert "feedback_real_db.md" in cli.paths("recall", "integration tests with a real database")
    assert cli.json("recall", "zebra") == []


def test_finding_nothing_is_not_a_failure(cli):
    result = cli("search", '"zebra* NEAR(')
    assert (result.stdout, result.stderr) == ("", "Nothing found.\n")


def test_show_gives_a_pipe_the_exact_bytes_of_any_version(cli, folder):
    write_files(folder, {"odd.md": ODD})
    version = cli.json("log", "odd")[0]["id"]
    write_files(folder, {"odd.md": "Replaced.\n"})

    assert cli("show", "odd").stdout_bytes == b"Replaced.\n"
    assert cli("show", "odd", "--version", version).stdout_bytes == ODD
    assert cli.json("show", "odd", "--version", version)[0]["text"].endswith("red")


@pytest.mark.parametrize(
    "command", [["show", "odd"], ["list"], ["search", "title"], ["log", "--diff"], ["status"]]
)
@needs_any_name
def test_odd_bytes_reach_neither_a_terminal_nor_json(cli, folder, command, monkeypatch):
    write_files(folder, {"odd.md": ODD, "bell\x07\x1b[2J.md": "title"})
    monkeypatch.setenv("NO_COLOR", "1")
    with on_terminal(*command) as terminal:
        assert terminal.finish() == 0
        assert "␛" in terminal.raw
        assert not {"\x1b", "\x07"} & set(terminal.raw)
    assert b"odd" in json.dumps(cli.json(*command), ensure_ascii=False).encode("utf-8")


def test_tables_are_coloured_aligned_and_cut_to_the_terminal(cli, folder):
    write_files(folder, {"記憶.md": entry_text("wide", "記" * 80)})
    with on_terminal("list", columns=60) as terminal:
        terminal.finish()
        assert "\x1b[" in terminal.raw
        lines = terminal.text.replace("記", "##").replace("憶", "##").splitlines()
    assert max(map(len, lines)) == 60
    assert lines[-1].index("[unindexed]") == lines[0].index("Integration")
    assert "記" * 80 in cli("list").stdout


@pytest.mark.parametrize("name", REAL_FOLDERS)
def test_reading_a_real_folder_changes_nothing(cli_without_store, tmp_path, name):
    cli = cli_without_store
    root = copy_real_folder(name, tmp_path / "real")
    before = contents(root)
    paths = cli.paths("--dir", root, "list")
    assert cli.json("--dir", root, "status")["entries"] == len(paths)
    for path in paths[:3]:
        assert cli("--dir", root, "show", path).stdout_bytes == before[path]
    assert contents(root) == before


def test_list_tells_a_folder_that_is_gone_from_an_empty_one(cli, folder):
    shutil.rmtree(folder)
    assert "restore --as-of" in cli("list").stderr
