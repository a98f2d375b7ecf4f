"""Databases that nothing can rebuild. A damaged one is salvaged and set aside, never deleted."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memtend.base.database import LOCK_TIMEOUT, Database, database_files, replacing, setup_lock
from memtend.base.errors import DamagedDatabaseError, MemtendError

if TYPE_CHECKING:
    from memtend.base.salvage import Repair

# SQLite takes a file of a byte or none for a new database. No sound one is shorter than this.
_SMALLEST_PAGE = 512
_REPORT = "lost.txt"
# The length at which SQLite would checkpoint by itself.
_LONGEST_LOG = 4_000_000


class DurableDatabase(Database):
    """Damage that shows mid-query fails that call, and marks the file for the next open.

    That copies what can still be read into a new file, and passes it to `repair`. `made_later`
    names something made beside the file only later, which tells an emptied file from a new one.

    Before 3.51.3, SQLite can lose a write that restarts the log while another connection
    checkpoints it (sqlite.org/wal.html, "The WAL-Reset Bug"). So it does not checkpoint by itself
    here, except on closing the last connection, when nobody can write.
    """

    def __init__(
        self,
        path: Path,
        migrations: Sequence[str],
        timeout: float = LOCK_TIMEOUT,
        *,
        repair: "Repair" = lambda _: [],
        made_later: str = "",
    ) -> None:
        self._damage_flag = path.with_name(path.name + ".damaged")
        self._log = f"{path}-wal"
        self._repair = repair
        if made_later and path.with_name(made_later).exists() and _is_emptied(path):
            # Another process may be making it again, after it was deleted.
            with setup_lock(path, timeout):
                if _is_emptied(path):
                    self._damage_flag.touch()
        try:
            self._open(path, migrations, timeout)
        except DamagedDatabaseError:
            self._open(path, migrations, timeout)

    def damaged(self, cause: Exception) -> DamagedDatabaseError:
        with suppress(OSError):
            # Another process may have put a sound file in its place already.
            if self._inode in (None, _inode_of(self.path)):
                self._damage_flag.touch()
        way_out = "Your entries are unharmed. Start memtend again, and it saves what it can."
        return DamagedDatabaseError(self.path, cause, way_out)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._require_same_file()
        with super().transaction():
            yield

    def run(self, sql: str, *parameters: object) -> int:
        row = super().run(sql, *parameters)
        # Every write ends here, with its own statement or with COMMIT.
        if not (self.in_transaction or sql.startswith("PRAGMA")):
            with suppress(OSError):
                if os.path.getsize(self._log) > _LONGEST_LOG:
                    self.checkpoint()
        return row

    def checkpoint(self) -> None:
        """Copy the log into the file while writers are kept out. If one is at work, leave it."""
        # No connection can checkpoint inside its own transaction, so a second holds the lock.
        with suppress(sqlite3.Error), closing(sqlite3.connect(self.path, timeout=0)) as guard:
            guard.execute("BEGIN IMMEDIATE")
            self._connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def _connect(self) -> sqlite3.Connection:
        self._require_same_file()
        connection = super()._connect()
        connection.execute("PRAGMA wal_autocheckpoint = 0")
        # Or the log would stay long once it had restarted, and seem due at every write.
        connection.execute(f"PRAGMA journal_size_limit = {_LONGEST_LOG}")
        return connection

    def _require_same_file(self) -> None:
        """Refuse to go on once the file was replaced: the ids that we hold are the old file's."""
        if self._inode not in (None, _inode_of(self.path)):
            raise MemtendError(f"{self.path} was set aside or replaced. Start memtend again.")

    def _open(self, path: Path, migrations: Sequence[str], timeout: float) -> None:
        if self._damage_flag.exists():
            self._replace(path, migrations, timeout)
        self._inode = _inode_of(path)
        super().__init__(path, migrations, timeout)
        self._inode = self._inode or _inode_of(path)

    def _replace(self, path: Path, migrations: Sequence[str], timeout: float) -> None:
        """The flag goes last, so that the next open finishes what a kill cut short."""
        import shutil

        from memtend.base.salvage import salvage

        with setup_lock(path, timeout):
            if not self._damage_flag.exists():
                return
            work = path.with_name(path.name + ".salvaged")
            if path.exists():
                shutil.rmtree(work, ignore_errors=True)
                work.mkdir()
                source = None if _is_emptied(path) else path
                losses = salvage(source, work / path.name, migrations, self._repair)
                _set_aside(path, f"Lost: {'; '.join(losses)}." if losses else "Nothing was lost.")
            if (work / path.name).exists():
                (work / path.name).rename(path)
            shutil.rmtree(work, ignore_errors=True)
            self._damage_flag.unlink()


def loss_in(aside: Path) -> str:
    """A sentence on what was lost when a database was set aside in this folder."""
    try:
        return (aside / _REPORT).read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return "Nothing of it was carried over."


def set_aside_in(folder: Path, name: str) -> list[Path]:
    """The folders that hold a damaged database of this name, oldest first."""
    return sorted(file.parent for file in folder.glob(f"damaged-*/{name}"))


def _set_aside(path: Path, report: str) -> None:
    import logging

    aside = path.with_name(f"damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}")
    aside.mkdir()
    (aside / _REPORT).write_text(report + "\n", encoding="utf-8")
    # The log first: SQLite would delete one that it found beside a new file.
    with replacing(path):
        for file in reversed(database_files(path)):
            file.rename(aside / file.name)
    message = "%s was damaged, and was made anew from what could be read. %s The old file is in %s."
    logging.getLogger("memtend").warning(message, path.name, report, aside)


def _is_emptied(path: Path) -> bool:
    try:
        return path.stat().st_size < _SMALLEST_PAGE
    except FileNotFoundError:
        return False


def _inode_of(path: Path) -> int | None:
    return path.stat().st_ino if path.exists() else None
