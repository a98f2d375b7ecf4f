"""The tables of the cache, and how Python's text gets into them."""

from pathlib import Path
from typing import Any

from memtend.base.database import Database, open_disposable, recreate
from memtend.folder.entry import Entry

# Raise this when the tables change, or the way that files are parsed, split or embedded.
FORMAT = 15

WORDS = "title, hook, body, hidden_words, cues, tokenize = 'porter unicode61 remove_diacritics 2'"
BM25 = "bm25(words, 3, 2, 1, 1, 3)"

_TABLES = f"""
CREATE TABLE state (
    format INTEGER NOT NULL,
    mark TEXT NOT NULL DEFAULT '',
    updates INTEGER NOT NULL DEFAULT 0,
    arrangement INTEGER NOT NULL DEFAULT (random()), -- new when files may have come, gone or moved
    owner TEXT NOT NULL DEFAULT '', -- the tool whose folder this is, unless it is Claude Code
    main_index BLOB,
    index_lines INTEGER NOT NULL DEFAULT 0,
    index_units INTEGER NOT NULL DEFAULT 0
);
INSERT INTO state (format) VALUES ({FORMAT});
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,
    name TEXT, description TEXT, type TEXT, status TEXT, tier INTEGER, superseded_by TEXT,
    kind TEXT, created REAL, modified REAL, problem TEXT, archived INTEGER,
    target TEXT, withheld INTEGER, conflicted INTEGER,
    "when" TEXT, commands TEXT, files TEXT, -- an item to a line
    stem_key TEXT, name_key TEXT, tail_key TEXT, title TEXT, cues TEXT,
    placement TEXT NOT NULL DEFAULT 'unindexed',
    placed_by INTEGER, label TEXT NOT NULL DEFAULT '', section TEXT NOT NULL DEFAULT '',
    stamp INTEGER DEFAULT (random()), -- new at every change of the row
    edited INTEGER, -- the last of the `updates` that found the file here and replaced it
    hook TEXT NOT NULL DEFAULT ''
);
CREATE INDEX files_by_stem ON files (stem_key);
CREATE INDEX files_by_name ON files (name_key);
CREATE INDEX files_by_tail ON files (tail_key);
CREATE INDEX files_by_kind ON files (kind, archived);
CREATE INDEX files_edited ON files (edited) WHERE edited IS NOT NULL;
CREATE INDEX files_withheld ON files (path) WHERE withheld;
CREATE TABLE texts (id INTEGER PRIMARY KEY, hidden_words TEXT, prose TEXT, body TEXT);
CREATE TABLE vectors (id INTEGER PRIMARY KEY, vector BLOB);
CREATE TABLE sketches (id INTEGER PRIMARY KEY, vector BLOB);
CREATE TABLE sketch_signs (id INTEGER PRIMARY KEY, signs BLOB);
CREATE TABLE links (
    source INTEGER, position INTEGER, key TEXT, link TEXT, PRIMARY KEY (source, position)
) WITHOUT ROWID;
CREATE INDEX links_by_key ON links (key);
CREATE TABLE entities (id INTEGER PRIMARY KEY, name TEXT, kind TEXT, aliases TEXT);
CREATE TABLE entity_names (
    first_word TEXT, key TEXT, id INTEGER, common INTEGER, PRIMARY KEY (first_word, key, id)
) WITHOUT ROWID;
CREATE INDEX entity_names_by_id ON entity_names (id);
CREATE TABLE triggers (
    key TEXT, file INTEGER, kind TEXT, pattern TEXT, needle TEXT, weight INTEGER,
    PRIMARY KEY (key, file, kind, pattern)
) WITHOUT ROWID;
CREATE INDEX triggers_by_file ON triggers (file);
CREATE TABLE pieces (
    id INTEGER PRIMARY KEY,
    index_path BLOB, digest BLOB, lines_before INTEGER, keys TEXT, prose TEXT
);
CREATE TABLE mentions (
    piece INTEGER, file INTEGER, line INTEGER, loaded INTEGER, section TEXT, hook TEXT, own INTEGER,
    label TEXT, PRIMARY KEY (piece, file)
) WITHOUT ROWID;
CREATE INDEX mentions_by_file ON mentions (file);
CREATE VIEW searchable AS
    SELECT id, title, hook, coalesce(prose, body) AS body, hidden_words, cues
    FROM files JOIN texts USING (id);
CREATE VIRTUAL TABLE words USING fts5 ({WORDS}, content = searchable, content_rowid = id);
-- Gathering 8 MB of words before writing them takes a third off the first full-text index.
INSERT INTO words (words, rank) VALUES ('hashsize', 8000000)"""

_LISTS = slice(Entry._fields.index("when"), Entry._fields.index("files") + 1)
_ENTRY_WIDTH = len(Entry._fields)
ENTRY_COLUMNS = ", ".join(f'"{field}"' for field in Entry._fields)


def open_cache(path: Path) -> Database:
    return open_disposable(path, _TABLES, FORMAT)


def new_cache(path: Path) -> Database:
    return recreate(path, _TABLES)


def entry_of(row: Any) -> Entry:
    """The entry in a row that starts with `ENTRY_COLUMNS`."""
    values = [path_of(row[0]), *row[1:_ENTRY_WIDTH]]
    values[_LISTS] = [tuple(text.split("\n")) if text else () for text in values[_LISTS]]
    return Entry._make(values)


def stored_path(path: str) -> bytes:
    """Bytes, since a file's name need not be valid Unicode and must come back exactly."""
    return path.encode("utf-8", "surrogatepass")


def path_of(stored: bytes) -> str:
    return stored.decode("utf-8", "surrogatepass")


def stored_text(text: str) -> str:
    """Text that SQLite accepts: a byte that was not UTF-8 becomes a question mark."""
    return text.encode("utf-8", "replace").decode().replace("\0", " ")
