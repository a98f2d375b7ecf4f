"""The format of `sessions.db`. Once released, a script never changes: add the next one instead."""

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
