"""Putting a conversation into the index as passages, and taking it out."""

from collections.abc import Iterator

from memtend.base.database import Database
from memtend.search.schema import stored_text
from memtend.search.words import hidden_words
from memtend.sessions.conversation import Conversation, Turn
from memtend.sessions.finding.schema import SPAN, passage_range
from memtend.sessions.keeping.records import SessionInfo

_PASSAGE_LENGTH = 600
# What follows is as a rule a script or the contents of a file.
_COMMAND_LENGTH = 300
# Of a longer turn, which is mostly something pasted, both ends are indexed.
_TURN_LENGTH = 100_000


def add(database: Database, conversation: Conversation, info: SessionInfo) -> None:
    title = stored_text(info.title)
    id = database.run(
        "INSERT INTO sessions (session, version, project, title, started, ended) "
        "VALUES (?, ?, ?, ?, ?, ?)",
        *(info.session, info.size, stored_text(info.project), title),
        *(conversation.started, conversation.ended),
    )
    database.run_many(
        "INSERT OR IGNORE INTO files VALUES (?, ?)",
        ((id, stored_file(file)) for file in conversation.files),
    )
    passages = [(Turn("machine", ""), "title", title)]
    passages += ((turn, turn.role, text) for turn in conversation.turns for text in _passages(turn))
    database.run_many(
        "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)",
        (
            (number, role, stored_text(turn.uuid), turn.time, text, hidden_words(text))
            for number, (turn, role, text) in enumerate(passages, id * SPAN)
        ),
    )
    database.run(
        "INSERT INTO passage_words (rowid, text) "
        "SELECT id, text FROM passage_texts WHERE id BETWEEN ? AND ?",
        *passage_range(id),
    )
    database.run(
        "INSERT INTO session_words (rowid, title, text) SELECT * FROM session_texts WHERE id = ?",
        id,
    )


def delete(database: Database, session: str) -> None:
    id = database.value("SELECT id FROM sessions WHERE session = ?", session)
    if id is None:
        return
    database.run("DELETE FROM session_words WHERE rowid = ?", id)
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
