"""Moving and copying entries between stores."""

import itertools
import os
import subprocess
import sys

import pytest

from memtend import Store
from memtend.base.errors import MemtendError
from memtend.folder.discovery import locate
from memtend.stores.global_store import global_folder
from memtend.stores.transfer import move_entries
from tests.cli.conftest import CommandLine
from tests.store.test_interruption import KILLED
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


def test_a_kill_at_any_step_loses_nothing_and_is_settled(tmp_path):
    outcomes = []
    for step in itertools.count(0, 1 if os.environ.get("MEMTEND_LONG_TESTS") else 3):
        here = write_sample(tmp_path / f"here{step}")
        there = write_files(tmp_path / f"there{step}", OTHER)
        before = contents(here), contents(there)
        move = (
            "from memtend.stores.transfer import move_entries\n"
            f"move_entries(store, 'real-db', Store.open({str(there)!r}))"
        )
        status = subprocess.run([sys.executable, "-c", KILLED, here, str(step), move]).returncode
        assert status in (0, 9)
        assert (here / RULE).exists() or (there / RULE).exists()
        for root in (here, there)[:: 1 if step % 2 else -1]:
            with Store.open(root) as store:
                store.catch_up()
        outcomes.append((contents(here), contents(there)))
        if status == 0:
            break
    assert outcomes[0] == before != outcomes[-1]
    assert all(outcome in (before, outcomes[-1]) for outcome in outcomes)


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
