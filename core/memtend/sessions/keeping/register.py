"""The list of kept sessions."""

import json
import os
from pathlib import Path

from memtend.base.characters import printable
from memtend.base.database import Database
from memtend.base.errors import MemtendError
from memtend.sessions.keeping.records import SessionInfo

_COLUMNS = ", ".join(SessionInfo._fields)
_FILES = SessionInfo._fields.index("files")
_CANDIDATES_NAMED = 8


class Register:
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
