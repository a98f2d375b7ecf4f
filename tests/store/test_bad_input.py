import errno
import os
import sqlite3

import pytest

from memtend import MemtendError, NewerFormatError, NoStoreError, Store
from memtend.base.paths import data_home
from memtend.folder.discovery import locate
from memtend.folder.scan import MAX_FILE_BYTES
from tests.platforms import WINDOWS, needs_any_name, needs_fifo
from tests.support import contents, write_files, write_sample


def problem_of(store, path):
    entries = {entry.path: entry for entry in store.entries()}
    assert store.search("postgres"), "one bad file hid the rest"
    return entries[path].problem


def test_a_huge_file_is_named_and_left_alone(store, folder):
    with (folder / "huge.md").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert "larger than" in problem_of(store, "huge.md")
    with pytest.raises(MemtendError, match="larger than"):
        store.prune("huge.md")


@needs_fifo
def test_a_pipe_is_not_opened(store, folder):
    os.mkfifo(folder / "pipe.md")
    assert "not an ordinary file" in problem_of(store, "pipe.md")


@needs_any_name
def test_a_file_name_that_is_not_utf8_is_named(store, folder):
    (folder / os.fsdecode(b"caf\xe9.md")).write_text("text")
    assert "not UTF-8" in problem_of(store, "caf\ufffd.md")


def test_nothing_is_written_through_a_link(store, folder, tmp_path):
    outside = write_files(tmp_path / "outside", {"secret.md": "aardvark"})
    (folder / "link.md").symlink_to(outside / "secret.md")
    (folder / "linked").symlink_to(outside)
    (folder / ".archive").symlink_to(outside)
    for write in (
        lambda: store.save("link.md", "x"),
        lambda: store.save("linked/secret.md", "x"),
        lambda: store.rename("role", "linked/role"),
        lambda: store.archive("role"),
    ):
        with pytest.raises(MemtendError, match="symbolic link"):
            write()
    assert contents(outside) == {"secret.md": b"aardvark"}


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS, errno.EACCES])
def test_a_folder_that_cannot_be_written_loses_nothing(store, folder, monkeypatch, code):
    before = contents(folder)
    real_fsync, calls = os.fsync, []

    def fail_on_the_second_file(descriptor):
        calls.append(descriptor)
        if len(calls) == 2:
            raise OSError(code, os.strerror(code))
        real_fsync(descriptor)

    monkeypatch.setattr(os, "fsync", fail_on_the_second_file)
    with pytest.raises(MemtendError, match=os.strerror(code)):
        store.archive("real-db")
    assert contents(folder) == before
    assert not (folder / ".archive").exists()
    assert {change.action for change in store.log()} == {"found"}


def test_a_damaged_cache_is_rebuilt(folder):
    with Store.open(folder) as store:
        entries = store.entries()
    (store.home / "cache.db").write_bytes(b"rubbish" * 1000)
    assert Store.open(folder).entries() == entries


def test_a_damaged_history_is_set_aside(folder):
    with Store.open(folder) as store:
        store.catch_up()
    (store.home / "history.db").write_bytes(b"rubbish" * 1000)
    assert len(Store.open(folder).entries()) == 5
    [aside] = store.home.glob("damaged-*/history.db")
    assert aside.read_bytes() == b"rubbish" * 1000


def test_a_history_from_a_later_release_is_refused_untouched(folder):
    with Store.open(folder) as store:
        file = store.home / "history.db"
    connection = sqlite3.connect(file)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    before = file.read_bytes()
    with pytest.raises(NewerFormatError, match="Upgrade"):
        Store.open(folder)
    assert file.read_bytes() == before


def test_with_no_store_the_error_says_where_it_looked(tmp_path):
    with pytest.raises(NoStoreError, match=r"\.claude-memory") as caught:
        Store.open()
    assert caught.value.default.name == "memory"
    with pytest.raises(NoStoreError, match="typo"):
        Store.open(tmp_path / "typo")


def test_the_store_is_found_from_its_project_and_keeps_its_id(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = write_sample(locate(tmp_path).default)
    found = Store.open()
    monkeypatch.chdir(folder)
    named = Store.open(folder)
    assert (named.id, named.root, named.project) == (found.id, folder, tmp_path)
    assert WINDOWS or data_home().stat().st_mode & 0o777 == 0o700
