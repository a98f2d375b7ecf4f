"""The index of the archive. It holds nothing that cannot be made again from there."""

from collections.abc import Callable, Iterable, Iterator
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
from memtend.sessions.conversation import Conversation, SessionInfo, Turn
from memtend.sessions.search.meaning import embed_pending, pending
from memtend.sessions.search.ranking import Ranked, rank
from memtend.sessions.search.schema import SPAN, new_index, open_index, passage_range
from memtend.text.words import Query, hidden_words

_PASSAGE_LENGTH = 600
# What follows is as a rule a script or the contents of a file.
_COMMAND_LENGTH = 300
# Of a longer turn, which is mostly something pasted, both ends are indexed.
_TURN_LENGTH = 100_000
# A session's two parts are joined once the second is this share of the first.
_JOINED_AT = 1 / 16


def add(database: Database, conversation: Conversation, info: SessionInfo) -> None:
    title = stored_text(info.title)
    id = database.run(
        "INSERT INTO sessions (session, version, project, title, started, ended) "
        "VALUES (?, ?, ?, ?, ?, ?)",
        *(info.session, info.size, stored_text(info.project), title),
        *(conversation.started, conversation.ended),
    )
    _add_files(database, id, conversation)
    passages = [(Turn("machine", ""), "title", title), *_passages_of(conversation.turns)]
    _add_part(database, id, title, id * SPAN, _add_passages(database, id * SPAN, passages))


def extend(
    database: Database, conversation: Conversation, start: int, old: SessionInfo, info: SessionInfo
) -> None:
    """Add the turns from `start` on, if the index holds the session as `old` and under one title.

    Otherwise it stays behind the archive, and so is put anew.
    """
    title = stored_text(info.title)
    id = database.value(
        "SELECT id FROM sessions WHERE session = ? AND version = ? AND title = ?",
        *(info.session, old.size, title),
    )
    if id is None or old.session != info.session:
        return
    database.run(
        "UPDATE sessions SET version = ?, project = ?, started = ?, ended = ? WHERE id = ?",
        *(info.size, stored_text(info.project), conversation.started, conversation.ended, id),
    )
    database.run("DELETE FROM files WHERE id = ?", id)
    _add_files(database, id, conversation)
    if not (passages := _passages_of(conversation.turns[start:])):
        return
    database.run("DELETE FROM vectors WHERE id = ?", id)
    end = database.value("SELECT max(last) FROM parts WHERE id IN (?1, -?1)", id)
    last = _add_passages(database, end + 1, passages)
    _delete_part(database, -id)
    middle = database.value("SELECT last FROM parts WHERE id = ?", id)
    if last - middle < _JOINED_AT * (middle - id * SPAN):
        _add_part(database, -id, "", middle + 1, last)
    else:
        _delete_part(database, id)
        _add_part(database, id, title, id * SPAN, last)


def delete(database: Database, session: str) -> None:
    id = database.value("SELECT id FROM sessions WHERE session = ?", session)
    if id is None:
        return
    for part in (id, -id):
        _delete_part(database, part)
    database.run(
        "INSERT INTO passage_words (passage_words, rowid, text) "
        "SELECT 'delete', id, text FROM passage_texts WHERE id BETWEEN ? AND ?",
        *passage_range(id),
    )
    database.run("DELETE FROM passages WHERE id BETWEEN ? AND ?", *passage_range(id))
    for table in ("sessions", "files", "vectors"):
        database.run(f"DELETE FROM {table} WHERE id = ?", id)


def stored_file(path: str) -> str:
    """A path as the index holds it: with a slash in front, so that endings match by whole parts."""
    return "/" + stored_text(path).replace("\\", "/").removeprefix("./").strip("/")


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
            terms = Query(text).search_terms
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
                database.set_durable(False)
            with database.transaction():
                yield database


def _add_files(database: Database, id: int, conversation: Conversation) -> None:
    database.run_many(
        "INSERT OR IGNORE INTO files VALUES (?, ?)",
        ((id, stored_file(file)) for file in conversation.files),
    )


def _add_passages(database: Database, first: int, passages: list[tuple[Turn, str, str]]) -> int:
    """Returns the id of the last."""
    database.run_many(
        "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)",
        (
            (number, role, stored_text(turn.uuid), turn.time, text, hidden_words(text))
            for number, (turn, role, text) in enumerate(passages, first)
        ),
    )
    last = first + len(passages) - 1
    database.run(
        "INSERT INTO passage_words (rowid, text) "
        "SELECT id, text FROM passage_texts WHERE id BETWEEN ? AND ?",
        *(first, last),
    )
    return last


def _add_part(database: Database, id: int, title: str, first: int, last: int) -> None:
    database.run("INSERT INTO parts VALUES (?, ?, ?, ?)", id, title, first, last)
    database.run(
        "INSERT INTO session_words (rowid, title, text) SELECT * FROM session_texts WHERE id = ?",
        id,
    )


def _delete_part(database: Database, id: int) -> None:
    database.run("DELETE FROM session_words WHERE rowid = ?", id)
    database.run("DELETE FROM parts WHERE id = ?", id)


def _passages_of(turns: Iterable[Turn]) -> list[tuple[Turn, str, str]]:
    return [(turn, turn.role, text) for turn in turns for text in _passages(turn)]


def _passages(turn: Turn) -> Iterator[str]:
    if turn.role == "tool":
        command = turn.text[:_COMMAND_LENGTH]
        text = " ".join([command, *(file for file in turn.files if file not in command)])
    elif turn.role == "machine":
        return
    elif len(text := turn.text) > _TURN_LENGTH:
        text = f"{text[: _TURN_LENGTH // 2]}\n{text[-_TURN_LENGTH // 2 :]}"
    text = stored_text(text).strip()
    start = 0
    while start < len(text):
        end = _end_of_passage(text, start)
        yield text[start:end]
        start = end


def _end_of_passage(text: str, start: int) -> int:
    end = start + _PASSAGE_LENGTH
    if end < len(text):
        for gap in ("\n", ". ", "。", " "):
            if (found := text.rfind(gap, start + _PASSAGE_LENGTH // 2, end)) >= 0:
                return found + len(gap)
    return end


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
