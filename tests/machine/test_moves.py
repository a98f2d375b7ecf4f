"""Moving and copying entries between stores."""

import os

import pytest

from memtend import Store
from memtend.base.errors import MemtendError
from memtend.folder.discovery import codex_memory, locate
from memtend.machine.global_store import global_folder
from memtend.machine.moves import move_entries
from tests.cli.conftest import CommandLine
from tests.support import contents, entry_text, write_files, write_sample

memtend = CommandLine()

RULE = "feedback_real_db.md"
LINE = f"- [Use a real DB]({RULE}) — integration tests never mock the database\n"
OTHER = {"MEMORY.md": "## Feedback\n- [Tabs](tabs.md) — no tabs\n", "tabs.md": "No tabs.\n"}


@pytest.fixture
def other(tmp_path):
    with Store.open(write_files(tmp_path / "other", OTHER)) as store:
        yield store


def both(store, other):
    return contents(store.root), contents(other.root)


@pytest.mark.parametrize("copy", [False, True])
@pytest.mark.parametrize("undone_at", [0, 1])
def test_the_line_and_the_age_follow_and_one_undo_covers_both(store, other, copy, undone_at):
    os.utime(store.root / RULE, (1e9, 1e9))
    before = both(store, other)

    move_entries(store, "real-db", other, copy=copy)

    after = here, there = both(store, other)
    assert there[RULE] == before[0][RULE]
    assert there["MEMORY.md"].decode() == OTHER["MEMORY.md"] + LINE
    assert (RULE in here, LINE in here["MEMORY.md"].decode()) == (copy, copy)
    assert (other.root / RULE).stat().st_mtime == 1e9
    (store, other)[undone_at].undo()
    assert both(store, other) == before
    (store, other)[undone_at].redo()
    assert both(store, other) == after


def test_a_name_that_is_taken_is_not_overwritten(store, other):
    theirs = entry_text("sqlite", "Tests use SQLite")
    write_files(other.root, {RULE: theirs})
    move_entries(store, "real-db", other)
    arrived = other.entry("real-db").path
    assert (other.root / RULE).read_text() == theirs
    assert LINE.replace(RULE, arrived) in (other.root / "MEMORY.md").read_text()


def test_an_entry_moves_into_a_roles_subfolder_and_back(store):
    with Store.open(write_files(store.root / "qa", OTHER)) as role:
        before = contents(store.root)
        move_entries(store, "real-db", role)
        assert LINE in (role.root / "MEMORY.md").read_text()
        assert RULE not in (store.root / "MEMORY.md").read_text()
        store.undo()
        assert contents(store.root) == before
        move_entries(role, "tabs", store)
    assert {"tabs.md", "qa/tabs.md"} & contents(store.root).keys() == {"tabs.md"}


@pytest.mark.parametrize("references", ["MEMORY.md", ["real-db", "nothing"]])
def test_what_is_no_entry_stops_the_whole_move(store, other, references):
    before = both(store, other)
    with pytest.raises(MemtendError):
        move_entries(store, references, other)
    assert both(store, other) == before


def test_codex_memory_can_be_copied_from_but_never_changed(store):
    with Store.open(write_files(codex_memory(), OTHER)) as codex:
        before = both(store, codex)
        for source, entry, destination in ((store, "real-db", codex), (codex, "tabs", store)):
            with pytest.raises(MemtendError, match="read-only"):
                move_entries(source, entry, destination)
        assert both(store, codex) == before

        move_entries(codex, "tabs", store, copy=True)
        assert store.entry("tabs").indexed
        store.undo()
        assert both(store, codex) == before


def test_the_commands_reach_a_role_a_project_and_the_global_store(tmp_path, monkeypatch):
    for name in ("shop", "blog"):
        (tmp_path / name).mkdir()
    shop, blog = (locate(tmp_path / name).default for name in ("shop", "blog"))
    write_sample(shop)
    write_files(blog, OTHER)
    monkeypatch.chdir(tmp_path / "shop")
    memtend("init", "--role", "qa")

    memtend("copy", "real-db", "--to-project", tmp_path / "blog")
    memtend("move", "real-db", "--to-role", "qa")
    memtend("move", "real-db", "--role", "qa", "--to-global")

    assert memtend.paths("list", "--global") == [RULE]
    assert memtend.paths("list", "--role", "qa") == []
    assert [(root / RULE).exists() for root in (shop, blog, global_folder())] == [False, True, True]
    assert "Give one of" in memtend("move", "role", status=2).stderr
    assert "already" in memtend("move", "role", "--to", shop, status=1).stderr


def test_a_project_with_no_memory_gets_one_and_a_missing_role_is_explained(tmp_path, monkeypatch):
    for name in ("shop", "blog"):
        (tmp_path / name).mkdir()
    write_sample(locate(tmp_path / "shop").default)
    monkeypatch.chdir(tmp_path / "shop")

    memtend("copy", "real-db", "--to-project", tmp_path / "blog")

    assert LINE in (locate(tmp_path / "blog").default / "MEMORY.md").read_text()
    assert "not a folder" in memtend("copy", "role", "--to-project", "typo", status=1).stderr
    assert not locate(tmp_path / "shop/typo").default.exists()
    assert "memtend init --role qa" in memtend("move", "role", "--to-role", "qa", status=1).stderr
    assert "memtend init --global" in memtend("list", "--global", status=1).stderr


def test_from_the_global_store_a_role_is_that_of_the_project_at_hand(tmp_path, monkeypatch):
    write_sample(global_folder())
    for name in ("shop", "blog"):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        memtend("init", "--role", "qa")
        memtend("copy", "real-db", "--global", "--to-role", "qa")
        assert memtend.paths("list", "--role", "qa") == [RULE]
