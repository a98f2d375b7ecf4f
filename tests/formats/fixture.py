"""Writes this release's fixture of the durable formats: `python -m tests.formats.fixture`."""

import os
import shutil
import sqlite3
import sys
import tarfile
from contextlib import chdir, closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

from tests.formats.story import live_a_week
from tests.platforms import apply_time_zone
from tests.support import REPOSITORY, contents, scratch_environment

FIXTURES = Path(__file__).parent / "fixtures"
# The databases record absolute paths, so the week is lived where none of them is anyone's own.
ORIGIN = Path("/tmp/memtend-fixture")
_PYTHON = b"/opt/memtend/bin/python"
_DISPOSABLE = ("cache.db", "sessions-index.db", "*.db-wal", "*.db-shm", "*.lock", "hook-ran")


@contextmanager
def machine_at(top):
    environment = scratch_environment(top) | {"MEMTEND_DIR": str(top / "memory")}
    with patch.dict(os.environ, environment, clear=True), chdir(top):
        apply_time_zone()
        yield


def query(file, sql, *parameters):
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        return connection.execute(sql, parameters).fetchall()


def write_fixture():
    target = FIXTURES / f"{version('memtend')}.tar.xz"
    ORIGIN.mkdir()
    try:
        with machine_at(ORIGIN):
            live_a_week(ORIGIN)
        _make_portable()
        with tarfile.open(target, "w:xz") as tar:
            tar.add(ORIGIN, ".", filter=_without_owner)
    finally:
        shutil.rmtree(ORIGIN)
    print(f"Wrote {target.relative_to(REPOSITORY)}.")


def _make_portable():
    for file in ORIGIN.rglob("*.db"):
        query(file, "PRAGMA wal_checkpoint(TRUNCATE)")
    for pattern in _DISPOSABLE:
        for file in ORIGIN.rglob(pattern):
            file.unlink()
    for file in (ORIGIN / "claude").glob("*.json"):
        file.write_bytes(file.read_bytes().replace(os.fsencode(sys.executable), _PYTHON))
    for path, data in contents(ORIGIN).items():
        assert bytes(REPOSITORY) not in data, f"{path} names this checkout"


def _without_owner(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


if __name__ == "__main__":
    write_fixture()
