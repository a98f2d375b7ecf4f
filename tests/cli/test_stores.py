import json
import shlex

import pytest

from tests.machine.support import fill, memory_of, project_at, record_session
from tests.support import write_files


@pytest.fixture
def cli(cli_without_store):
    return cli_without_store


@pytest.fixture
def two():
    return [memory_of(project_at(name), deploys=f"Ship {name}") for name in ("blog", "shop")]


def test_the_list(cli, two):
    listed = [(each["dir"], each["entries"], each["stranded"]) for each in cli.json("stores")]
    assert listed == [(str(root), 1, False) for root in two]
    assert cli("stores").stdout.splitlines()[1].split()[:2] == ["blog", "1"]
    assert [each["findings"] for each in cli.json("stores")] == [None, None]
    assert None not in [each["findings"] for each in cli.json("stores", "--check")]


def test_add_and_remove(cli, folder):
    assert "No stores" in cli("stores").stderr
    assert "not a folder" in cli("stores", "add", folder / "typo", status=1).stderr
    cli("stores", "add", folder)
    assert [each["entries"] for each in cli.json("stores")] == [5]
    cli("stores", "remove", folder)
    assert cli.json("stores") == []


@pytest.mark.parametrize("command", ["find", "search"])
def test_looking_everywhere(cli, two, command):
    found = cli.json(command, "--all", "deploys")
    assert [(hit["store"], hit["dir"], hit["path"]) for hit in found] == [
        ("blog", str(two[0]), "deploys.md"),
        ("shop", str(two[1]), "deploys.md"),
    ]
    assert cli(command, "--all", "deploys", "-n", 1).stdout.startswith("blog")
    assert "--all" in cli(command, "--all", "x", "--dir", two[0], status=2).stderr


@pytest.mark.parametrize("command", ["check", "sweep"])
def test_checking_everywhere(cli, two, command):
    assert "in 2 stores" in cli(command, "--all").stdout
    write_files(two[1], {"MEMORY.md": "- filler\n" * 300 + "- [deploys](deploys.md)\n"})
    found = json.loads(cli(command, "--all", "--json", status=1).stdout)
    assert {each["store"] for each in found if each["severity"] == "error"} == {"shop"}
    assert "shop (" in cli(command, "--all", status=1).stdout


def test_fixing_takes_one_store(cli, two):
    assert "one store" in cli("check", "--all", "--fix", status=2).stderr


def test_a_renamed_project_is_told_where_its_memory_is(cli, monkeypatch, folder):
    old = memory_of(shop := project_at("shop"), deploys="Text")
    monkeypatch.chdir(store := shop.rename(shop.with_name("store")))
    line = f"memtend adopt {shlex.quote(str(old))}"
    assert line in cli("list", status=1).stderr
    memory_of(store)
    assert line in cli("list").stderr
    for command in ("status", "stores"):
        assert line in cli(command).stdout
    assert line in cli("doctor", status=1).stdout
    assert line not in cli("status", "--dir", folder).stdout


def test_a_shared_slug_is_reported(cli, monkeypatch):
    for name in ("a-b", "a_b"):
        record_session(project := project_at(name), name)
    memory_of(project, one="Text")
    monkeypatch.chdir(project)
    assert "share one memory" in cli("stores").stdout
    assert "share one memory" in cli("doctor", status=1).stdout


def test_a_write_to_codex_memory_is_refused(cli, scratch_home):
    root = fill(scratch_home / ".codex/memories", one="Text")
    assert "read-only" in cli("stores").stdout
    assert "Codex generates it" in cli("archive", "one", "--dir", root, status=1).stderr


def test_a_roles_memory_in_a_subfolder_is_searched_and_merged_by_the_given_line(cli):
    memory_of(mill := project_at("mill/.git").parent, layout="Text")
    main = fill(mill / ".claude/agent-memory/tester", seeds="Text")
    part = fill(mill / "site/.claude/agent-memory/tester", browsers="Run the heron browser.")
    assert [hit["dir"] for hit in cli.json("search", "--all", "heron")] == [str(part)]
    line = cli("stores").stdout.partition("is split")[2].split("`")[1]
    cli(*shlex.split(line)[1:], "--yes")
    assert (main / "browsers.md").exists()
    assert "is split" not in cli("stores").stdout
