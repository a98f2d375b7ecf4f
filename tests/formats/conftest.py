import os
from pathlib import Path

import pytest

from tests.formats.fixture import FIXTURES, ORIGIN, machine_at, query
from tests.support import unpack


@pytest.fixture(params=sorted(FIXTURES.glob("*.tar.xz")), ids=lambda file: file.name)
def machine(request, tmp_path):
    """The machine that a release left behind, unpacked and in use."""
    unpack(request.param, tmp_path)
    _relocate(tmp_path / "memtend", tmp_path)
    with machine_at(tmp_path):
        yield tmp_path


@pytest.fixture
def store_home(machine):
    """The private folder of the main store."""
    return next(machine.glob("memtend/stores/*/synthesis")).parent


def _relocate(home, top):
    """Plain SQL, so that memtend is the first to open each file as its own."""

    def moved(column):
        path = f"replace(CAST({column} AS TEXT), ?1, ?2)"
        return f"{column} = CAST(replace({path}, '/', '{os.sep}') AS BLOB)"

    paths = ORIGIN.as_posix(), top.as_posix()
    for table in ("stores", "listings", "tallies", "adoptions"):
        query(home / "stores.db", f"UPDATE {table} SET {moved('root')}", *paths)
    query(home / "stores.db", f"UPDATE adoptions SET {moved('heir')}", *paths)
    for history in home.glob("stores/*/history.db"):
        query(history, "UPDATE facts SET value = replace(value, ?, ?) WHERE name = 'sync'", *paths)
    for label in home.glob("stores/*/folder"):
        root = Path(os.fsdecode(label.read_bytes())).relative_to(ORIGIN)
        label.write_bytes(bytes(top / root))
