"""Databases that nothing can rebuild. A damaged one is set aside, never deleted."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from memtend.base.database import DEFAULT_PATIENCE, Database, database_files, setup_lock
from memtend.base.errors import DamagedDatabaseError, MemtendError


class DurableDatabase(Database):
    """Damage that shows mid-query fails that call, and marks the file for the next open."""

    def __init__(
        self, path: Path, migrations: Sequence[str], patience: float = DEFAULT_PATIENCE
    ) -> None:
        self._damage_flag = path.with_name(path.name + ".damaged")
        try:
            self._open(path, migrations, patience)
        except DamagedDatabaseError:
            self._open(path, migrations, patience)

    def damaged(self, cause: Exception) -> DamagedDatabaseError:
        with suppress(OSError):
            # Another process may have put a sound file in its place already.
            if self._inode in (None, _inode_of(self.path)):
                self._damage_flag.touch()
        way_out = "Your entries are unharmed. Start memtend again, and it sets the file aside."
        return DamagedDatabaseError(self.path, cause, way_out)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._require_same_file()
        with super().transaction():
            yield

    def _connect(self) -> sqlite3.Connection:
        self._require_same_file()
        return super()._connect()

    def _require_same_file(self) -> None:
        """Refuse to go on once the file was replaced: the ids that we hold are the old file's."""
        if self._inode not in (None, _inode_of(self.path)):
            raise MemtendError(f"{self.path} was set aside or replaced. Start memtend again.")

    def _open(self, path: Path, migrations: Sequence[str], patience: float) -> None:
        if self._damage_flag.exists():
            self._set_aside(path, patience)
        self._inode = _inode_of(path)
        super().__init__(path, migrations, patience)
        self._inode = self._inode or _inode_of(path)

    def _set_aside(self, path: Path, patience: float) -> None:
        import logging

        with setup_lock(path, patience):
            if not self._damage_flag.exists():
                return
            if files := database_files(path):
                stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
                aside = path.with_name(f"damaged-{stamp}")
                aside.mkdir()
                # The log first: SQLite would delete one that it found beside a new file.
                for file in reversed(files):
                    file.rename(aside / file.name)
                message = "%s was damaged. It is now in %s, and a new one has been begun."
                logging.getLogger("memtend").warning(message, path.name, aside)
            self._damage_flag.unlink()


def set_aside_in(folder: Path, name: str) -> list[Path]:
    """The folders that hold a damaged database of this name, oldest first."""
    return sorted(file.parent for file in folder.glob(f"damaged-*/{name}"))


def _inode_of(path: Path) -> int | None:
    return path.stat().st_ino if path.exists() else None
