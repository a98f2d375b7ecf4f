"""What only Windows can put to the test."""

import os
import shutil
import subprocess
import sys

import pytest

from memtend import MemtendError
from memtend.base.database import open_disposable
from memtend.history.syncs import SYNC_REPOSITORY
from memtend.sync.sync import stop_syncing
from memtend.text.patterns import Call
from tests.platforms import WINDOWS
from tests.support import contents, write_files

pytestmark = pytest.mark.skipif(not WINDOWS, reason="needs Windows")


@pytest.mark.parametrize(
    ("file", "matches"),
    [
        (r"C:\shop\db\a.sql", True),
        (r"c:\Shop\db\a.sql", True),
        ("/c/shop/db/a.sql", True),
        ("db/a.sql", True),
        (r"D:\shop\db\a.sql", False),
        (r"\\server\shop\db\a.sql", False),
    ],
)
def test_a_glob_knows_a_file_however_its_path_is_spelled(file, matches):
    call = Call(f"echo x > '{file}'", cwd=r"C:\shop", bases=[r"C:\shop"])
    assert call.matches("files", "db/*.sql") == matches


def test_a_file_on_another_share_matches_no_glob():
    call = Call(files=[r"\\one\x\a.sql"], cwd=r"\\two\x\shop", bases=[r"\\two\x\shop"])
    assert not call.matches("files", "*.sql")


def test_a_file_that_is_held_open_is_left_as_it_was(store, folder):
    before = contents(folder)
    with (folder / "MEMORY.md").open("rb"), pytest.raises(MemtendError):
        store.archive("real-db")
    assert contents(folder) == before
    store.archive("real-db")


def test_an_outdated_cache_that_is_held_open_says_what_to_close(tmp_path):
    tables = "CREATE TABLE state (format);\nINSERT INTO state VALUES (1)"
    with (
        open_disposable(tmp_path / "cache.db", tables, 1),
        pytest.raises(MemtendError, match="has it open"),
    ):
        open_disposable(tmp_path / "cache.db", tables, 2)


def test_the_read_only_objects_of_a_sync_are_deleted_with_it(store):
    repository = write_files(store.home / SYNC_REPOSITORY, {"objects/ab/cd": "A secret"})
    (repository / "objects/ab/cd").chmod(0o444)
    stop_syncing(store)
    assert not repository.exists()


def test_a_program_in_the_project_is_not_taken_for_git(folder, tmp_path):
    shutil.copyfile(os.environ["COMSPEC"], tmp_path / "git.exe")
    command = [sys.executable, "-m", "memtend", "--dir", folder, "sync", tmp_path]
    path = os.pathsep.join(it for it in os.get_exec_path() if not shutil.which("git", path=it))
    run = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True
    )
    assert b"Cannot run git" in run.stderr
