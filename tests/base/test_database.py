import gc
import sqlite3
import threading
from contextlib import nullcontext

import pytest

from memtend import Store
from memtend.base.database import Database, Lock
from memtend.base.durable import DurableDatabase
from memtend.base.errors import BusyError, MemtendError


def test_an_old_sqlite_is_named(folder, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(MemtendError, match=r"needs SQLite 3\.32 or later"):
        Store.open(folder)


@pytest.mark.parametrize("content", [b"", b"no database" * 500], ids=["empty", "damaged"])
def test_a_lock_is_sqlites_write_lock_on_that_very_file(tmp_path, content):
    file = tmp_path / "write.lock"
    file.write_bytes(content)
    inode = file.stat().st_ino
    with Lock(file, timeout=0) as lock:
        other = sqlite3.connect(file, timeout=0, isolation_level=None)
        with lock.transaction(), pytest.raises(sqlite3.OperationalError, match="locked"):
            other.execute("BEGIN IMMEDIATE")
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(BusyError), lock.transaction():
            pass
        other.close()
    assert file.stat().st_ino == inode


def test_a_connection_closes_with_its_thread_and_without_the_collector(tmp_path):
    file = tmp_path / "notes.db"
    database = Database(file, ["CREATE TABLE notes (text)"])
    database.close()
    gc.disable()
    try:
        thread = threading.Thread(target=database.run, args=["INSERT INTO notes VALUES ('tea')"])
        thread.start()
        thread.join()
        # The last connection to close removes the log.
        assert not file.with_name("notes.db-wal").exists()
    finally:
        gc.enable()
    with database:
        assert database.value("SELECT text FROM notes") == "tea"


def test_a_durable_log_is_checkpointed_only_while_writers_are_kept_out(tmp_path):
    path, locked = tmp_path / "kept.db", []

    def try_to_write(sql):
        if "wal_checkpoint" in sql:
            with Database(path, [tables], timeout=0) as rival:
                try:
                    rival.run("INSERT INTO notes VALUES ('rival')")
                except BusyError:
                    locked.append(True)

    tables = "CREATE TABLE notes (text)"
    with DurableDatabase(path, [tables]) as database:
        assert database.value("PRAGMA wal_autocheckpoint") == 0
        database._connection.set_trace_callback(try_to_write)
        for number in range(30):
            with database.transaction() if number % 2 else nullcontext():
                database.run("INSERT INTO notes VALUES (zeroblob(500000))")
            assert path.with_name("kept.db-wal").stat().st_size < 5_000_000
        assert 2 <= len(locked) <= 4
        assert database.value("SELECT count(*) FROM notes") == 30
