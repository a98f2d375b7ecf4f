"""Copying what can still be read of a damaged SQLite file into a sound one."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from memtend.base.database import Database
from memtend.base.errors import MemtendError

# Makes the copied rows agree with each other again, and returns a phrase for each loss.
Repair = Callable[[Database], list[str]]

# Past a damaged page, rows are asked for by id: this many if the highest is not known, and at most.
_GUESSED_ROWS = 20_000
_MOST_ROWS = 1_000_000
_NOT_TEXT = object()


def salvage(
    source: Path | None, target: Path, migrations: Sequence[str], repair: Repair
) -> list[str]:
    """Make `target` from `source`, which is left as it is. Returns a phrase for each loss."""
    address = f"{source.absolute().as_uri()}?mode=ro" if source else ":memory:"
    with closing(sqlite3.connect(address, uri=True)) as old:
        old.text_factory = _text
        # With this, SQLite also reads a file that is shorter than its header says.
        list(_readable(old, "PRAGMA writable_schema = ON"))
        version = _value(old, "PRAGMA user_version") or 0
        Database(target, migrations[:version] or migrations).close()
        if not _value(old, "SELECT count(*) FROM sqlite_master"):
            return ["all that it held"]
        try:
            torn = _copy_tables(old, target)
        except sqlite3.Error as error:
            raise MemtendError(
                f"Cannot mend {source}: {error}. Check the free space and permissions there."
            ) from error
    with Database(target, migrations) as database, database.transaction():
        losses = repair(database)
    return losses + [f"some of its records ({', '.join(torn)})"] * bool(torn)


def _copy_tables(old: sqlite3.Connection, target: Path) -> list[str]:
    """Returns the tables that could not be read in full."""
    with closing(sqlite3.connect(target)) as new, new:
        listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        tables = [name for (name,) in new.execute(listed)]
        torn = [table for table in tables if not _copy(old, new, table)]
        # The id of a lost row is never given out again: something may still refer to it.
        for name, highest in _readable(old, "SELECT name, seq FROM sqlite_sequence"):
            if name in tables and isinstance(highest, int):
                new.execute("DELETE FROM sqlite_sequence WHERE name = ?", (name,))
                new.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (name, highest))
    return torn


def _copy(old: sqlite3.Connection, new: sqlite3.Connection, table: str) -> bool:
    """Returns whether every row came over."""
    columns = new.execute("SELECT name, pk FROM pragma_table_info(?)", (table,)).fetchall()
    names = [f"[{name}]" for name, _ in columns]
    has_ids = new.execute(
        "SELECT sql NOT LIKE '%WITHOUT ROWID%' FROM sqlite_master WHERE name = ?", (table,)
    ).fetchone()[0]
    key = ["rowid"] if has_ids else [f"[{name}]" for name, place in columns if place]
    select = f"SELECT {key[0]}, {', '.join(names)} FROM {table} NOT INDEXED"
    insert = f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(names))})"
    whole, count, last = True, 0, 0

    def keep(row: Any) -> bool:
        with suppress(sqlite3.IntegrityError, sqlite3.ProgrammingError, sqlite3.InterfaceError):
            return bool(new.execute(insert, row[1:]))
        return False

    try:
        for row in old.execute(select):
            whole &= keep(row)
            count, last = count + 1, row[0]
    except (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError):
        # A cursor reads one row ahead, and so fails one row early.
        rest = [f"{select} LIMIT 1 OFFSET {count}"]
        if has_ids:
            highest = _value(old, f"SELECT max(rowid) FROM {table}") or last + _GUESSED_ROWS
            ids = range(last + 1, min(highest, last + _MOST_ROWS) + 1)
            rest += [f"{select} WHERE rowid = {number}" for number in ids]
        else:
            rest.append(f"{select} ORDER BY {' DESC, '.join(key)} DESC")
        for row in _each_once(old, rest):
            keep(row)
        return False
    return whole


def _each_once(old: sqlite3.Connection, queries: list[str]) -> Iterator[Any]:
    previous = None
    for query in queries:
        for row in _readable(old, query):
            if row != previous:
                yield (previous := row)


def _readable(old: sqlite3.Connection, sql: str) -> Iterator[Any]:
    """The rows up to the first damage."""
    with suppress(sqlite3.DatabaseError, UnicodeDecodeError, MemoryError):
        yield from old.execute(sql)


def _value(old: sqlite3.Connection, sql: str) -> Any:
    return next(_readable(old, sql), [None])[0]


def _text(data: bytes) -> object:
    """What is no longer text cannot be stored, which drops its row alone."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return _NOT_TEXT
