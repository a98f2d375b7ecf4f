import sqlite3

import pytest

from memtend import Store
from memtend.base.errors import MemtendError


def test_an_old_sqlite_is_named(folder, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(MemtendError, match=r"needs SQLite 3\.32 or later"):
        Store.open(folder)
