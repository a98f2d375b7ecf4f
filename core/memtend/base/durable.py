"""Databases that nothing can rebuild. A damaged one is salvaged and set aside, never deleted."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memtend.base.database import LOCK_TIMEOUT, Database, database_files, setup_lock
from memtend.base.errors import DamagedDatabaseError, MemtendError

if TYPE_CHECKING:
    from memtend.base.salvage import Repair

# SQLite takes a file of a byte or none for a new database. No sound one is shorter than this.
_SMALLEST_PAGE = 512
_REPORT = "lost.txt"


class DurableDatabase(Database):
    """Damage that shows mid-query fails that call, and marks the file for the next open.

    That copies what can still be read into a new file, and passes it to `repair`. `made_later`
    names something made beside the file only later, which tells an emptied file from a new one.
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

    def _connect(self) -> sqlite3.Connection:
        self._require_same_file()
        return super()._connect()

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
