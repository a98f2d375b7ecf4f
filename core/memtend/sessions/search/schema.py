"""The tables of the session index."""

from pathlib import Path

from memtend.base.database import Database, open_disposable, recreate

# Raise this when the tables change, or the way that sessions are read, masked, split or embedded.
FORMAT = 5
# A passage's id is its session's id times this, plus its position: a session is a range of ids.
SPAN = 2**24

_TOKENIZER = "tokenize = 'porter unicode61 remove_diacritics 2'"
# To `session_words` a session is one part, under its id. What it has gained lately is a second,
# under minus its id, because a row of a full-text index can only be replaced whole.
_TABLES = f"""
CREATE TABLE state (format INTEGER NOT NULL);
INSERT INTO state VALUES ({FORMAT});
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL UNIQUE,
    version INTEGER, project TEXT, title TEXT, started REAL, ended REAL
);
CREATE TABLE files (id INTEGER, path TEXT, PRIMARY KEY (id, path)) WITHOUT ROWID;
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, role TEXT, uuid TEXT, time REAL, text TEXT, hidden_words TEXT
);
CREATE TABLE vectors (id INTEGER PRIMARY KEY, gist BLOB, passages TEXT, stretches BLOB);
CREATE INDEX gists ON vectors (id, gist);
CREATE VIEW passage_texts AS SELECT id, text || ' ' || hidden_words AS text FROM passages;
CREATE TABLE checkpoints (path BLOB PRIMARY KEY, session TEXT UNIQUE, size INTEGER, state TEXT);
CREATE TABLE parts (id INTEGER PRIMARY KEY, title TEXT, first INTEGER, last INTEGER);
CREATE VIEW session_texts AS SELECT id, title, (
    SELECT group_concat(text, ' ') FROM passage_texts WHERE passage_texts.id BETWEEN first AND last
) AS text FROM parts;
CREATE VIRTUAL TABLE session_words USING fts5 (
    title, text, content = session_texts, content_rowid = id, {_TOKENIZER}
);
CREATE VIRTUAL TABLE passage_words USING fts5 (
    text, content = passage_texts, content_rowid = id, columnsize = 0, {_TOKENIZER}
)"""


def passage_range(id: int) -> tuple[int, int]:
    """The first and the last id that a passage of this session can have."""
    return id * SPAN, (id + 1) * SPAN - 1


def open_index(path: Path) -> Database:
    return open_disposable(path, _TABLES, FORMAT)


def new_index(path: Path) -> Database:
    return recreate(path, _TABLES)
