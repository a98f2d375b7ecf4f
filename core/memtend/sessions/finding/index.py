"""The index of the archive. It holds nothing that cannot be made again from there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from memtend.base.characters import one_line
from memtend.base.database import Database
from memtend.base.errors import DamagedDatabaseError
from memtend.base.paths import session_index_file
from memtend.search.fulltext import SNIPPET_LENGTH
from memtend.search.passages import best_passage, shortened_at_word
from memtend.search.schema import stored_text
from memtend.sessions.conversation import Conversation
from memtend.sessions.finding.filling import add, delete, extend, stored_file
from memtend.sessions.finding.meaning import embed_pending, pending
from memtend.sessions.finding.ranking import Ranked, rank
from memtend.sessions.finding.schema import SPAN, new_index, open_index
from memtend.sessions.keeping.records import SessionInfo
from memtend.text.words import query_terms


class SessionHit(NamedTuple):
    """`time` and `uuid` are those of the moment that `snippet` comes from."""

    session: str
    title: str
    project: str
    time: float
    uuid: str
    snippet: str
    score: float


class SessionIndex:
    """Usable from any thread.

    An index that is damaged or of another format opens empty. Damage that shows only later
    empties it too, and raises `DamagedDatabaseError`: fill it again, then repeat the call.
    """

    def __init__(self, home: Path) -> None:
        self._database = open_index(session_index_file(home))

    def put(self, conversation: Conversation, info: SessionInfo) -> None:
        """Add or replace a session. Its secrets must have been masked."""
        with self._writing() as database:
            delete(database, info.session)
            add(database, conversation, info)

    def extend(
        self, conversation: Conversation, start: int, old: SessionInfo, info: SessionInfo
    ) -> None:
        """Add the turns from `start` on, which the session has gained since it was `old`."""
        with self._writing() as database:
            extend(database, conversation, start, old, info)

    def checkpoint(self, path: Path) -> tuple[str, int, str] | None:
        """The session that the file was last read into, its size then, and how to read on."""
        with self.database() as database:
            sql = "SELECT session, size, state FROM checkpoints WHERE path = ?"
            return next(iter(database.rows(sql, bytes(path))), None)

    def set_checkpoint(self, path: Path, info: SessionInfo, state: str) -> None:
        with self._writing() as database:
            sql = "REPLACE INTO checkpoints VALUES (?, ?, ?, ?)"
            database.run(sql, bytes(path), info.session, info.size, state)

    def remove(self, session: str) -> None:
        with self._writing() as database:
            delete(database, session)
            database.run("DELETE FROM checkpoints WHERE session = ?", session)

    def scrub(self) -> None:
        """Erase every trace of the sessions that were removed."""
        with self.database() as database:
            # A deleted word stays in a full-text index until that is built anew.
            for table in ("session_words", "passage_words"):
                database.run(f"INSERT INTO {table} ({table}) VALUES ('rebuild')")
            database.scrub()

    def sessions(self) -> dict[str, int]:
        """The size that each session had when it was put."""
        with self.database() as database:
            return dict(database.rows("SELECT session, version FROM sessions"))

    def count_pending(self) -> int:
        """How many sessions `embed_pending` has to do: none while no model is set up."""
        with self.database() as database:
            return len(pending(database))

    def embed_pending(self, progress: Callable[[int, int], None] | None = None) -> int:
        """Let sessions be found by meaning, the newest first. Slow, and safe to interrupt."""
        with self.database() as database:
            return embed_pending(database, progress)

    def search(
        self,
        text: str,
        limit: int = 10,
        *,
        project: str | None = None,
        since: float | None = None,
        until: float | None = None,
        file: str | None = None,
    ) -> list[SessionHit]:
        """One hit for each session, best first. `file` is a path, or the end of one."""
        with self.database() as database:
            rows = database.rows(
                "SELECT id, started, ended FROM sessions WHERE (?1 IS NULL OR project = ?1) "
                "AND (?2 IS NULL OR ended >= ?2) AND (?3 IS NULL OR started <= ?3) "
                "AND (?4 IS NULL OR id IN "
                "(SELECT id FROM files WHERE substr(path, -length(?4)) = ?4))",
                *(
                    project and stored_text(project),
                    since,
                    until,
                    stored_file(file) if file else None,
                ),
            )
            allowed = {id: (started, ended) for id, started, ended in rows}
            terms = query_terms(text, or_stop_words=True)
            ranked = rank(database, text, allowed, limit)
            return [hit for found in ranked for hit in _hit(database, found, terms)]

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def database(self) -> Iterator[Database]:
        """The database, for queries. If they find it damaged, it is emptied for the next call."""
        database = self._database
        try:
            yield database
        except DamagedDatabaseError:
            if database is self._database and not database.in_transaction:
                database.close()
                self._database = new_index(database.path)
            raise

    @contextmanager
    def _writing(self) -> Iterator[Database]:
        with self.database() as database:
            # What a power cut takes is put again from the archive.
            if not database.in_transaction:
                database.run("PRAGMA synchronous = NORMAL")
            with database.transaction():
                yield database


def _hit(database: Database, found: Ranked, terms: list[str]) -> list[SessionHit]:
    """The hit in a list of one, or none if another process has just removed the session."""
    # For a match in the title alone, the opening of the session.
    rows = database.rows(
        "SELECT session, title, project, coalesce(nullif(time, 0), started), uuid, text "
        "FROM sessions, passages WHERE sessions.id = ? AND passages.id BETWEEN ? AND ? "
        "ORDER BY passages.id DESC LIMIT 1",
        *(found.id, found.passage, found.passage + (found.passage % SPAN == 0)),
    )
    return [
        SessionHit(session, title, project, time, uuid, _snippet(text, terms), found.score)
        for session, title, project, time, uuid, text in rows
    ]


def _snippet(text: str, terms: list[str]) -> str:
    passage = best_passage(text, terms, SNIPPET_LENGTH) if len(text) > SNIPPET_LENGTH else text
    return one_line(passage or shortened_at_word(text, SNIPPET_LENGTH))
