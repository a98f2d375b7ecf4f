"""The bookkeeping of the audit trail, whose records are files."""

import time
from collections.abc import Iterable
from pathlib import Path

from memtend.base.characters import encode
from memtend.base.clock import MONTH
from memtend.base.database import Database
from memtend.folder.layout import AUDIT


class Audits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def follow(self, transcript: str) -> None:
        """Look at this transcript from now on, until a month after a hook last named it."""
        now = time.time()
        self._database.run("DELETE FROM audit_transcripts WHERE named < ?", now - MONTH)
        self._database.run(
            """INSERT INTO audit_transcripts VALUES (?1, 0, ?2)
            ON CONFLICT (path) DO UPDATE SET named = ?2""",
            transcript,
            now,
        )

    def followed(self) -> list[tuple[str, int]]:
        """Each transcript, and its size with those of its subagents when it was last read."""
        return self._database.rows("SELECT path, size FROM audit_transcripts ORDER BY named DESC")

    def mark(self, transcript: str, size: int) -> None:
        self._database.run("UPDATE audit_transcripts SET size = ? WHERE path = ?", size, transcript)

    def references(self, session: str) -> dict[str, str]:
        """The session's record for each day on which it worked."""
        sql = "SELECT day, reference FROM audit_records WHERE session = ? AND day != ''"
        return dict(self._database.rows(sql, session))

    def put(self, session: str, parent: str, reference: str) -> None:
        sql = "INSERT OR REPLACE INTO audit_records VALUES (?, ?, ?, ?)"
        self._database.run(sql, session, reference.partition("/")[0], parent, reference)

    def records(self) -> list[tuple[str, str, str]]:
        """(session, parent, reference) of each automatic record."""
        sql = "SELECT session, parent, reference FROM audit_records WHERE reference IS NOT NULL"
        return self._database.rows(sql)

    def is_forgotten(self, session: str, parent: str) -> bool:
        sql = "SELECT 1 FROM audit_records WHERE session IN (?, ?) AND reference IS NULL"
        return bool(self._database.value(sql, session, parent))

    def forget(self, home: Path, session: str) -> None:
        """Delete the automatic records of a session and its subagents, never to be rewritten."""
        family = "FROM audit_records WHERE ? IN (session, parent)"
        sql = f"SELECT reference {family} AND reference IS NOT NULL"
        for (reference,) in self._database.rows(sql, session):
            file = home / AUDIT / reference
            # The name of a deleted record may have gone to another since.
            if file.is_file() and encode(session) in file.read_bytes():
                file.unlink()
        self._database.run(f"DELETE {family}", session)
        self._database.run("INSERT INTO audit_records VALUES (?, '', '', NULL)", session)

    def delivered(self, agent: str) -> set[str]:
        sql = "SELECT note FROM audit_deliveries WHERE agent = ?"
        return {note for (note,) in self._database.rows(sql, agent)}

    def deliver(self, agent: str, notes: Iterable[str]) -> None:
        sql = "INSERT OR IGNORE INTO audit_deliveries VALUES (?, ?)"
        self._database.run_many(sql, ((agent, note) for note in notes))
