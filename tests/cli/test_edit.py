import shlex
import sys

import pytest

from tests.cli.terminal import on_terminal
from tests.support import contents

NEW = ["add", "--type", "feedback", "--name", "tabs", "--description", "Indent with tabs"]


@pytest.fixture
def editor(monkeypatch):
    def replacing(old, new):
        script = (
            "import pathlib, sys; file = pathlib.Path(sys.argv[1]);"
            f"file.write_text(file.read_text().replace({old!r}, {new!r}))"
        )
        monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", script]))

    return replacing


def test_add_takes_the_body_from_stdin(cli, folder):
    path = cli.json(*NEW, input="Use tabs — always.\n")["path"]
    assert (folder / path).read_text().endswith("Use tabs — always.\n")
    assert path in (folder / "MEMORY.md").read_text()


def test_add_says_that_it_waits_for_a_terminal(cli):
    with on_terminal(*NEW) as terminal:
        terminal.answer("Ctrl+D", "Typed body.\n\x04")
        assert terminal.finish() == 0
    assert "Typed body." in cli("show", "tabs").stdout


def test_edit_runs_the_editor(cli, folder, editor):
    editor("real Postgres", "real MySQL")
    assert cli.json("edit", "real-db")["paths"] == ["feedback_real_db.md"]
    assert "real MySQL" in (folder / "feedback_real_db.md").read_text()
    assert cli("edit", "real-db").stdout == "Nothing changed.\n"


def test_a_description_changed_in_the_editor_can_reach_the_index(cli, folder, editor):
    editor("Integration tests hit a real database", "No mocks")
    assert "MEMORY.md" in cli.json("edit", "real-db", "--index")["paths"]
    assert "No mocks" in (folder / "MEMORY.md").read_text()


def test_a_script_must_ask_for_the_index_line_to_follow(cli, folder):
    assert "--index" in cli("edit", "real-db", "--description", "No mocks").stderr
    assert cli.json("show", "real-db")[0]["description"] == "No mocks"
    assert "No mocks" not in (folder / "MEMORY.md").read_text()
    cli("edit", "real-db", "--description", "No mocks", "--index")
    assert "No mocks" in (folder / "MEMORY.md").read_text()


def test_a_terminal_offers_the_index_line(cli, folder):
    with on_terminal("edit", "real-db", "--description", "No mocks") as terminal:
        terminal.answer("[Y/n]", "\n")
        assert terminal.finish() == 0
    assert "No mocks" in (folder / "MEMORY.md").read_text()


def test_retype_follows_only_when_asked(cli):
    assert "--follow" in cli("retype", "real-db", "project").stderr
    assert "feedback_real_db.md" in cli.paths("list", "--type", "project")
    cli("retype", "real-db", "project", "--follow")
    assert "project_real_db.md" in cli.paths("list", "--type", "project")


def test_a_terminal_offers_to_follow_a_retype(cli, folder):
    with on_terminal("retype", "real-db", "project") as terminal:
        terminal.answer("file name", "y\n")
        assert terminal.finish() == 0
    assert (folder / "project_real_db.md").exists()


def test_index_adds_a_line(cli):
    cli("index", "role")
    assert cli.json("status")["unindexed"] == []


@pytest.mark.parametrize(
    "command",
    [
        NEW,
        ["rename", "real-db", "no-mocks"],
        ["retype", "real-db", "user", "--follow"],
        ["index", "role"],
        ["archive", "real-db", "role"],
        ["prune", "real-db", "project_checkout.md"],
    ],
    ids=lambda command: command[0],
)
def test_every_write_is_one_step_of_undo_and_redo(cli, folder, command):
    before = contents(folder)
    cli(*command)
    after = contents(folder)
    assert after != before
    assert cli.json("undo")["changed"]
    assert contents(folder) == before
    cli("redo")
    assert contents(folder) == after


def test_one_unknown_entry_stops_the_whole_prune(cli, folder):
    before = contents(folder)
    assert "nonesuch" in cli("prune", "real-db", "nonesuch", status=1).stderr
    assert contents(folder) == before


def test_forget_refuses_without_a_terminal_or_yes(cli, folder):
    assert "--yes" in cli("forget", "real-db", input="y\n", status=1).stderr
    assert (folder / "feedback_real_db.md").exists()


@pytest.mark.parametrize(("answer", "status"), [("\n", 1), ("y\n", 0)])
def test_forget_asks(cli, folder, answer, status):
    with on_terminal("forget", "real-db") as terminal:
        terminal.answer("Erase feedback_real_db.md", answer)
        assert terminal.finish() == status
    assert (folder / "feedback_real_db.md").exists() == bool(status)


def test_forget_erases_a_pruned_entry_from_history(cli):
    cli("prune", "real-db")
    assert "mocks hid" in cli("log", "--diff").stdout
    assert cli.json("forget", "feedback_real_db", "--yes")["path"] == "feedback_real_db.md"
    assert "mocks hid" not in cli("log", "--diff").stdout
    cli("restore", "feedback_real_db", status=1)


def test_forget_names_the_copies_that_remain(cli, folder):
    (folder / ".git").mkdir()
    assert "Copies remain" in cli("forget", "real-db", "--yes").stdout


def test_a_script_is_not_left_waiting_in_the_default_editor(cli, monkeypatch):
    for name in ("VISUAL", "EDITOR", "PATH"):
        monkeypatch.setenv(name, "")
    assert "no terminal" in cli("edit", "real-db", status=1).stderr


def test_an_unusual_type_is_kept_and_pointed_out(cli):
    added = cli("add", "--type", "feedbak", "--name", "tabs", "--description", "Use tabs", input="")
    assert "'feedbak' is kept" in added.stderr
    assert "'idea' is kept" in cli("retype", "tabs", "idea").stderr
    assert "usual types" not in cli("retype", "tabs", "feedback").stderr


def test_an_edit_that_breaks_the_header_needs_a_yes(cli, folder, monkeypatch):
    script = "import sys; open(sys.argv[1], 'w').write('Only a body.')"
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", script]))
    file = folder / "feedback_real_db.md"
    before = file.read_text()
    refusal = cli("edit", "real-db", status=1).stderr
    assert "breaks the header" in refusal
    assert "kept as a draft" in refusal
    assert file.read_text() == before
    cli("edit", "real-db", "--yes")
    assert file.read_text() == "Only a body."


def test_add_takes_cues_and_triggers(cli, folder):
    lists = ["--file", "*.py", "--when", "indent this", "--when", "format", "--command", "black *"]
    text = (folder / cli.json(*NEW, *lists, input="Use tabs.\n")["path"]).read_text()
    assert '  when: [indent this, format]\n  commands: [black *]\n  files: ["*.py"]\n' in text
