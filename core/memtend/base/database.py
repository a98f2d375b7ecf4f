"""SQLite files that carry a format version and can be used from any thread."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Self

from memtend.base.errors import (
    BusyError,
    DamagedDatabaseError,
    MemtendError,
    NewerFormatError,
    UnwritableError,
)

LOCK_TIMEOUT = 30.0
OLDEST_SQLITE = (3, 32)

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_UNWRITABLE = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
)
_PRIMARY_CODE = 0xFF
_SECONDS_PER_TRY = 0.2
_SHARING_VIOLATION = 32

# Called again and again with True while a transaction waits for its lock, then once with False.
# It ends the wait by raising.
on_lock_wait: ContextVar[Callable[[bool], None] | None] = ContextVar("on_lock_wait", default=None)


class _Held:
    """Closes a connection as its thread ends.

    A connection refers to itself, so it would keep its megabytes until the collector came by.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self._thread = threading.get_ident()

    def __del__(self, this_thread: Callable[[], int] = threading.get_ident) -> None:
        if this_thread() == self._thread:
            self.connection.close()


class Database:
    """One SQLite file, with a connection per thread so that readers never wait for a writer.

    `migrations[n]` is the script that takes format n to n + 1. `timeout` is how many seconds
    a write waits for another process.
    """

    def __init__(
        self, path: Path, migrations: Sequence[str] = (), timeout: float = LOCK_TIMEOUT
    ) -> None:
        self.path = path
        self._timeout = timeout
        self._local = threading.local()
        try:
            self._migrate(migrations)
        except MemtendError:
            self.close()
            raise

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        try:
            return self._connection.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def run(self, sql: str, *parameters: object) -> int:
        """Run a statement, and return the id of the row last inserted."""
        try:
            return self._connection.execute(sql, parameters).lastrowid or 0
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            self._connection.executemany(sql, rows)
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def set_timeout(self, seconds: float) -> None:
        """Change how long this thread's writes wait for another process."""
        self.run(f"PRAGMA busy_timeout = {round(seconds * 1000)}")

    def set_durable(self, durable: bool) -> None:
        """Whether this thread's commits wait for the disk. If not, a power cut may lose them."""
        self.run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")

    @property
    def in_transaction(self) -> bool:
        return self._connection.in_transaction

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Hold the write lock; commit on leaving, or roll back on an error. May be nested."""
        connection = self._connection
        if connection.in_transaction:
            yield
            return
        self._begin()
        try:
            yield
            self.run("COMMIT")
        finally:
            connection.rollback()

    def scrub(self) -> None:
        """Rewrite the file, so that no deleted text stays in a free page or the log."""
        self.run("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise MemtendError(f"Another program is reading {self.path}. Close it and try again.")

    def damaged(self, cause: Exception) -> DamagedDatabaseError:
        """The error to raise when what was read makes no sense."""
        return DamagedDatabaseError(self.path, cause, "It will be rebuilt. Try again.")

    def close(self) -> None:
        """Close this thread's connection. Those of other threads close when the threads end."""
        if held := vars(self._local).pop("held", None):
            held.connection.close()

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "held"):
            try:
                self._local.held = _Held(self._connect())
            except sqlite3.DatabaseError as error:
                raise self._explained(error) from error
        connection: sqlite3.Connection = self._local.held.connection
        return connection

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, timeout=self._timeout, isolation_level=None)

    def _begin(self) -> None:
        if not (tell := on_lock_wait.get()):
            self.run("BEGIN IMMEDIATE")
            return
        timeout = self.value("PRAGMA busy_timeout") / 1000
        deadline = time.monotonic() + timeout
        self.set_timeout(min(timeout, _SECONDS_PER_TRY))
        try:
            while not self.in_transaction:
                try:
                    self.run("BEGIN IMMEDIATE")
                except BusyError:
                    if time.monotonic() >= deadline:
                        raise
                    tell(True)
        finally:
            self.set_timeout(timeout)
            tell(False)

    def _migrate(self, migrations: Sequence[str]) -> None:
        if self._format(known=len(migrations)) == len(migrations):
            return
        self._require_capable_sqlite()
        self._use_write_ahead_log()
        with self.transaction():
            for script in migrations[self._format(known=len(migrations)) :]:
                # Not executescript, which would commit and so let go of the lock.
                for statement in script.split(";\n"):
                    self.run(statement)
            self.run(f"PRAGMA user_version = {len(migrations)}")

    def _require_capable_sqlite(self) -> None:
        version = ".".join(map(str, OLDEST_SQLITE))
        has_fts5 = ("ENABLE_FTS5",) in self.rows("PRAGMA compile_options")
        if sqlite3.sqlite_version_info < OLDEST_SQLITE or not has_fts5:
            raise MemtendError(
                f"memtend needs SQLite {version} or later with FTS5, and this Python has "
                f"{sqlite3.sqlite_version}{'' if has_fts5 else ' without it'}. "
                "Install memtend with another Python."
            )

    def _use_write_ahead_log(self) -> None:
        # This switch fails at once, without waiting, while another process makes it too.
        with setup_lock(self.path, self._timeout):
            self.run("PRAGMA journal_mode = WAL")

    def _format(self, known: int) -> int:
        found: int = self.value("PRAGMA user_version")
        if found > known:
            raise NewerFormatError(
                f"{self.path} has format {found}, and this memtend knows up to {known}. "
                "Upgrade memtend to open it."
            )
        return found

    def _explained(self, error: sqlite3.DatabaseError) -> MemtendError:
        code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE
        if code in _DAMAGED or str(error).startswith("Could not decode"):
            return self.damaged(error)
        if code == sqlite3.SQLITE_BUSY:
            return BusyError(f"Another memtend is using {self.path}. Try again.")
        cause = f"Cannot use {self.path}: {error}."
        if code in _UNWRITABLE:
            return UnwritableError(f"{cause} Check the free space and permissions there.")
        return MemtendError(cause)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Lock(Database):
    """A lock between processes, held for the length of a `transaction`.

    It is SQLite's write lock on a file that holds nothing, so a damaged one is just emptied.
    """

    def __init__(self, path: Path, timeout: float = LOCK_TIMEOUT) -> None:
        try:
            super().__init__(path, timeout=timeout)
        except DamagedDatabaseError:
            # In place: another process may have this very file open.
            os.truncate(path, 0)


@contextmanager
def setup_lock(path: Path, timeout: float) -> Iterator[None]:
    """Keep other processes from creating or replacing the database at `path`."""
    with Lock(path.with_name("setup.lock"), timeout) as lock, lock.transaction():
        yield


def database_files(path: Path) -> list[Path]:
    """The files that make up the database at `path`."""
    candidates = (path.with_name(path.name + suffix) for suffix in ("", "-wal", "-shm"))
    return [file for file in candidates if file.exists()]


@contextmanager
def replacing(path: Path) -> Iterator[None]:
    """Windows neither moves nor deletes a database that another process has open."""
    try:
        yield
    except OSError as error:
        if getattr(error, "winerror", 0) != _SHARING_VIOLATION:
            raise
        raise MemtendError(
            f"{path} must be made anew, but another program has it open. "
            "Close memtend's panes and the agent's sessions, and try again."
        ) from error


def open_disposable(path: Path, tables: str, format: int) -> Database:
    """A cache, emptied first if it is damaged or its `state` table gives another `format`."""
    with suppress(DamagedDatabaseError, NewerFormatError), ExitStack() as unless_usable:
        database = unless_usable.enter_context(Database(path, [tables]))
        if database.value("SELECT format FROM state") == format:
            unless_usable.pop_all()
            return database
    return recreate(path, tables)


def recreate(path: Path, tables: str) -> Database:
    """An empty database in place of whatever is at `path`."""
    with replacing(path):
        for file in database_files(path):
            file.unlink(missing_ok=True)
    return Database(path, [tables])
