import os
import time

import pytest

from memtend import Store
from memtend.base.clock import DAY
from memtend.store import ages
from tests.agent.support import age
from tests.repository import Repository
from tests.support import entry_text


def days_old(store):
    return {each.path: round((time.time() - each.modified) / DAY) for each in store.entries()}


@pytest.mark.parametrize("crlf", ["false", "true"])
def test_a_clone_is_as_old_as_its_commits(tmp_path, monkeypatch, crlf):
    origin = Repository(tmp_path / "origin")
    names = ("fair", "é b", "edited", "moved")
    origin.commit({f"memory/{name}.md": entry_text(name, "A plan") for name in names}, age=150)
    origin.commit({"memory/é b.md": entry_text("b", "A later plan")}, age=40)
    origin.move("memory/moved.md", "memory/here.md", age=5)
    origin.git("clone", "-c", f"core.autocrlf={crlf}", ".", tmp_path / "clone")
    folder = tmp_path / "clone/memory"
    (folder / "edited.md").write_text("Not committed.")
    runs, git = [], ages.git
    monkeypatch.setattr(ages, "git", lambda *a, **k: runs.append(a) or git(*a, **k))
    for _ in range(2):
        with Store.open(folder) as store:
            assert days_old(store) == {"fair.md": 150, "é b.md": 40, "edited.md": 0, "here.md": 150}
        (folder / "fair.md").touch()
    assert len(runs) == 1


def test_a_repository_without_commits_leaves_the_mtimes(store, folder):
    Repository(folder)
    age(folder / "user_role.md", 9 * DAY)
    assert days_old(store)["user_role.md"] == 9


def test_only_a_new_text_makes_an_entry_new(store, folder):
    file = folder / "user_role.md"
    text = file.read_text()
    age(file, 90 * DAY)
    store.catch_up()
    file.write_text(text)
    assert days_old(store)["user_role.md"] == 90
    file.unlink()
    store.catch_up()
    file.write_text(text)
    assert days_old(store)["user_role.md"] == 90
    file.write_text(text + "More.\n")
    assert days_old(store)["user_role.md"] == 0


@pytest.mark.parametrize("seconds", [9_500_000_000, 4_000_000_000, -1_000_000_000])
def test_an_absurd_mtime_is_clamped(store, folder, seconds):
    os.utime(folder / "user_role.md", (seconds, seconds))
    assert 0 <= store.entry("role").modified <= time.time()
    store.retype("role", "project")
    assert store.entry("role").type == "project"
