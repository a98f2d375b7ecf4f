"""`sessions.db`: the list of kept sessions, and each transcript's exact bytes."""

import io
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import zstandard

from memtend.base.characters import counted, printable
from memtend.base.database import Database
from memtend.base.durable import DurableDatabase
from memtend.base.errors import DamagedDatabaseError, MemtendError
from memtend.base.paths import make_private, session_index_file
from memtend.sessions.conversation import Conversation, SessionInfo

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

    from memtend.sessions.search.index import SessionIndex

# Paths of transcripts are bytes, because not every file name is text.
_FORMAT_1 = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE sessions (
    session TEXT PRIMARY KEY,
    client TEXT NOT NULL,
    project TEXT NOT NULL,
    cwd TEXT NOT NULL,
    title TEXT NOT NULL,
    kind TEXT NOT NULL,
    started REAL NOT NULL,
    ended REAL NOT NULL,
    files TEXT NOT NULL,
    parent TEXT NOT NULL,
    agent TEXT NOT NULL,
    prompts INTEGER NOT NULL,
    size INTEGER NOT NULL,
    origin TEXT NOT NULL,
    path BLOB NOT NULL,
    opening BLOB,
    retitled INTEGER NOT NULL DEFAULT 0,
    followed_size INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX sessions_by_origin ON sessions (origin);
CREATE INDEX sessions_by_end ON sessions (ended);
CREATE INDEX sessions_by_cwd ON sessions (cwd);
CREATE INDEX session_sizes ON sessions (session, size);
CREATE TABLE chunks (
    session TEXT NOT NULL,
    start INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (session, start)
);
CREATE TABLE sightings (
    path BLOB PRIMARY KEY,
    stamp TEXT NOT NULL,
    outcome TEXT NOT NULL,
    cwd TEXT NOT NULL,
    project TEXT NOT NULL,
    ended REAL NOT NULL
) WITHOUT ROWID;
CREATE TABLE forgotten (origin TEXT PRIMARY KEY) WITHOUT ROWID
"""

MIGRATIONS = (_FORMAT_1,)
FILE = "sessions.db"
CHUNK_SIZE = 4 << 20

_COLUMNS = ", ".join(SessionInfo._fields)
_FILES = SessionInfo._fields.index("files")
_CANDIDATES_NAMED = 8


class Storage:
    """The archive's database in `home`, and the search index that is kept in step with it."""

    def __init__(self, home: Path) -> None:
        self.home = make_private(home)
        self.database = DurableDatabase(
            home / FILE, MIGRATIONS, repair=mend, made_later=session_index_file(home).name
        )
        self.register = SessionList(self.database)

    @cached_property
    def index(self) -> "SessionIndex":
        from memtend.sessions.search.index import SessionIndex

        return SessionIndex(self.home)

    def level_index(self) -> None:
        """Bring the search index in line with the archive, wherever the two differ."""
        kept, indexed = self.register.sizes(), self.index.sessions()
        for session in {session for session, _ in kept.items() ^ indexed.items()}:
            with self.database.transaction():
                self.reindex(session)

    def reindex(self, session: str) -> None:
        if info := self.register.get(session):
            self.index.put(self.read(info), info)
        else:
            self.index.remove(session)

    def read(self, info: SessionInfo) -> Conversation:
        from memtend.sessions.readers.transcript import read_masked

        file = as_file(read_chunks(self.database, info.session))
        read = read_masked(file, str(self.register.path(info.session)))
        return (read or Conversation(info.session, info.client, info.cwd, []))._replace(
            session=info.session, cwd=info.cwd, title=info.title, agent=info.agent
        )


def read_chunks(database: Database, session: str) -> Iterator[bytes]:
    decompressor = zstandard.ZstdDecompressor()
    start = 0
    sql = "SELECT data FROM chunks WHERE session = ? AND start = ?"
    while data := database.value(sql, session, start):
        try:
            chunk = decompressor.decompress(data)
        except zstandard.ZstdError as error:
            raise database.damaged(error) from error
        start += len(chunk)
        yield chunk


def append_chunks(database: Database, session: str, start: int, file: BinaryIO, end: int) -> None:
    """Add what `file` holds from where it stands, which is `start`, up to `end`."""
    compressor = zstandard.ZstdCompressor(write_checksum=True)
    while start < end:
        if not (chunk := file.read(min(CHUNK_SIZE, end - start))):
            raise OSError("it shrank while it was being read")
        database.run(
            "INSERT INTO chunks VALUES (?, ?, ?)", session, start, compressor.compress(chunk)
        )
        start += len(chunk)


def agrees(chunks: Iterable[bytes], file: BinaryIO) -> bool:
    """Whether the two are the same for as far as both go."""
    for chunk in chunks:
        if not (data := file.read(len(chunk))):
            break
        if not chunk.startswith(data):
            return False
    return True


def as_file(chunks: Iterator[bytes]) -> BinaryIO:
    return io.BufferedReader(_Joined(chunks))


class _Joined(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._current = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if count := self._current.readinto(buffer):
            return count
        self._current = io.BytesIO(next(self._chunks, b""))
        return self._current.readinto(buffer)


class SessionList:
    """A session's `origin` is the id that its transcript gives, which several may share."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def select(self, condition: str, *parameters: object, limit: int = -1) -> list[SessionInfo]:
        """The sessions that meet an SQL condition, newest first."""
        rows = self._database.rows(
            f"SELECT {_COLUMNS} FROM sessions WHERE {condition} "
            f"ORDER BY ended DESC, session LIMIT {limit:d}",
            *parameters,
        )
        return [
            SessionInfo._make((*row[:_FILES], tuple(json.loads(row[_FILES])), *row[_FILES + 1 :]))
            for row in rows
        ]

    def get(self, session: str) -> SessionInfo | None:
        return next(iter(self.select("session = ?", printable(session))), None)

    def find(self, reference: str) -> SessionInfo:
        """By its id, or by a start of it that only it and its own offshoots have."""
        if exact := self.get(reference):
            return exact
        fitting = self.select("instr(session, ?) = 1", printable(reference)) if reference else []
        if not fitting:
            raise MemtendError(f"No kept session is called '{reference}'. See `sessions list`.")
        shortest = min(fitting, key=lambda info: len(info.session))
        if {*fitting} <= {*self.family(shortest.session)}:
            return shortest
        listed = "".join(f"\n  {i.session}  {i.title}" for i in fitting[:_CANDIDATES_NAMED])
        raise MemtendError(f"'{reference}' fits {len(fitting)} sessions. Give more of it:{listed}")

    def family(self, session: str) -> list[SessionInfo]:
        """Every transcript with that session's id, and those of its subagents."""
        origin = self.origin(session)
        return self.select("? IN (origin, parent)", origin)

    def origin(self, session: str) -> str:
        return self._database.value("SELECT origin FROM sessions WHERE session = ?", session) or ""

    def path(self, session: str) -> Path:
        """Where its transcript was last read from."""
        sql = "SELECT path FROM sessions WHERE session = ?"
        return Path(os.fsdecode(self._database.value(sql, session) or b""))

    def sizes(self) -> dict[str, int]:
        return dict(self._database.rows("SELECT session, size FROM sessions"))

    def free_name(self, origin: str) -> str:
        name, number = origin, 1
        while self.get(name):
            number += 1
            name = f"{origin}~{number}"
        return name

    def put(self, info: SessionInfo, origin: str, path: Path, opening: bytes | None) -> SessionInfo:
        """Returns it as stored: a title that was set stays."""
        renewed = (f"{name} = excluded.{name}" for name in info._fields[1:] if name != "title")
        self._database.run(
            f"""INSERT INTO sessions ({_COLUMNS}, origin, path, opening)
            VALUES ({"?, " * len(info)} ?, ?, ?)
            ON CONFLICT (session) DO UPDATE SET {", ".join(renewed)},
            path = excluded.path, opening = excluded.opening,
            title = iif(retitled, title, excluded.title)""",
            *info[:_FILES],
            json.dumps(info.files),
            *info[_FILES + 1 :],
            origin,
            bytes(path),
            opening,
        )
        return self.find(info.session)

    def set_title(self, session: str, title: str) -> None:
        self._database.run(
            "UPDATE sessions SET title = ?, retitled = 1 WHERE session = ?",
            title,
            session,
        )

    def remove(self, session: str) -> None:
        with self._database.transaction():
            self._database.run("DELETE FROM chunks WHERE session = ?", session)
            self._database.run("DELETE FROM sessions WHERE session = ?", session)


def mend(database: Database) -> list[str]:
    """Drop each session that is no longer whole. Returns a phrase for the loss, if any."""
    register = SessionList(database)
    sizes = register.sizes()
    spoiled = [session for session in sizes if not _is_whole(database, session, sizes[session])]
    for session in spoiled:
        register.remove(session)
    database.run("DELETE FROM chunks WHERE session NOT IN (SELECT session FROM sessions)")
    # So that the next import reads every transcript, and takes in again what was lost.
    database.run("DELETE FROM sightings")
    loss = f"{counted(len(spoiled), 'kept session')}, which `sessions import` may find again"
    return [loss] if spoiled else []


def _is_whole(database: Database, session: str, size: int) -> bool:
    with suppress(DamagedDatabaseError):
        return sum(map(len, read_chunks(database, session))) == size
    return False
