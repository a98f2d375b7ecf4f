"""Putting a conversation into the index as passages, and taking it out."""

from collections.abc import Iterable, Iterator

from memtend.base.database import Database
from memtend.search.schema import stored_text
from memtend.sessions.conversation import Conversation, Turn
from memtend.sessions.finding.schema import SPAN, passage_range
from memtend.sessions.keeping.records import SessionInfo
from memtend.text.words import hidden_words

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
