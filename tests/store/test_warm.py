import os
import random
import shutil
import sys

import pytest

from memtend.base.database import database_files
from memtend.base.paths import data_home
from memtend.store import refresh
from memtend.store.warm import WarmStores
from tests.support import entry_text, write_files


@pytest.fixture
def lend(folder):
    stores = WarmStores(data_home(), 5)

    def lend():
        store = stores.lend(stores.registry().register(folder), "s1")
        assert store.catch_up_within(300)
        return store

    yield lend
    stores.close()


def entry(body):
    return entry_text("note", "A note", body=body)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere each request looks at the folder")
def test_a_quiet_folder_is_not_looked_at_again(lend, monkeypatch):
    first = lend()
    monkeypatch.delattr(refresh, "maybe_changed")
    first.close()
    assert lend() is first
    assert first.search("postgres")


@pytest.mark.parametrize("seed", range(3))
def test_whatever_was_just_done_to_the_folder_is_in_the_next_answer(lend, folder, seed):
    chance, written = random.Random(seed), {}
    for step in range(60):
        path = chance.choice(["", "a/", "a/b/", f"new{step}/deep/"]) + chance.choice("xy") + ".md"
        match chance.choice(["write", "write", "delete", "swap"]):
            case "write":
                written[path] = f"Step {step:02}.\n"
                write_files(folder, {path: entry(written[path])})
            case "delete" if written:
                written[gone := chance.choice([*written])] = ""
                (folder / gone).unlink(missing_ok=True)
            case "swap":
                shutil.copytree(folder.rename(folder.with_name(f"old{step}")), folder)
        catalog = lend().catalog
        assert {path: catalog.body(path).strip() for path in written} == {
            path: text.strip() for path, text in written.items()
        }


def test_a_change_behind_a_link_or_a_moved_parent_is_seen(tmp_path):
    folder = write_files(tmp_path / "top/memory", {"a.md": entry("One.")})
    (folder / "link.md").symlink_to(target := tmp_path / "target.md")
    stores = WarmStores(data_home(), 5)
    store = stores.lend(stores.registry().register(folder), "")
    store.catch_up_within(9)
    target.write_text(entry("There."))
    store.catch_up_within(9)
    assert str(target) in store.history.heads.get("link.md").problem

    os.rename(folder.parent, tmp_path / "moved")
    write_files(folder, {"a.md": entry("Two.")})
    store.catch_up_within(9)
    assert "Two." in store.catalog.body("a.md")
    stores.close()


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted there")
def test_databases_that_were_deleted_are_opened_anew(lend):
    first = lend()
    for file in database_files(first.catalog.path):
        file.unlink()
    assert (second := lend()) is not first
    shutil.rmtree(data_home())
    assert (third := lend()) is not second
    assert third.search("postgres")
    assert third.history.database.path.exists()
