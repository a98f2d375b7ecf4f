import json

import pytest

from tests.cli.reference import contexts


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
