"""Making what was salvaged of a damaged history agree with itself again."""

import json

from memtend.base.characters import counted
from memtend.base.database import Database
from memtend.history.blobs import Blobs
from memtend.history.records import TEXT_LOST

_NAMED = 5
_JSON_FACTS = ("sync", "sync-failure", "drained")


def repair(database: Database) -> list[str]:
    """Returns a phrase for each loss."""
    Blobs(database).drop_unreadable()
    _restore_heads(database)
    paths = _drop_lost_versions(database)
    database.run(f"DELETE FROM intents WHERE {_lost('before')} OR {_lost('after')}")
    database.run(
        f"UPDATE heads SET blob = NULL, problem = ?, stamp = 0 WHERE {_lost('blob')}", TEXT_LOST
    )
    for name in _JSON_FACTS:
        try:
            json.loads(database.value("SELECT value FROM facts WHERE name = ?", name) or "null")
        except (ValueError, TypeError):
            database.run("DELETE FROM facts WHERE name = ?", name)
    # A new epoch makes the cache start again from what is left.
    database.run("REPLACE INTO facts VALUES ('epoch', lower(hex(randomblob(8))))")
    more = f" and {counted(len(paths) - _NAMED, 'other file')}" if paths[_NAMED:] else ""
    return [f"one or more versions of {', '.join(paths[:_NAMED])}{more}"] if paths else []


def _lost(column: str) -> str:
    return f"({column} NOT NULL AND {column} NOT IN (SELECT id FROM blobs))"


def _restore_heads(database: Database) -> None:
    """A file without a head would be logged as new, and a rewind would remove it."""
    database.run(
        """INSERT OR IGNORE INTO heads
        SELECT path, after, 0, time, after_modified_ns, '', 1 FROM changes AS last
        WHERE id IN (
            SELECT max(id) FROM changes WHERE action != 'draft' AND NOT inherited GROUP BY path
        ) AND NOT EXISTS (
            SELECT 1 FROM changes WHERE moved_from = last.path AND moved_from != '' AND id > last.id
        )"""
    )


def _drop_lost_versions(database: Database) -> list[str]:
    """Close the gaps in each file's line of changes. Returns the files that had any."""
    spoiled = f"FROM changes WHERE {_lost('before')} OR {_lost('after')}"
    paths = [path for (path,) in database.rows(f"SELECT DISTINCT path {spoiled} ORDER BY path")]
    operations = f"(SELECT operation {spoiled})"
    database.run(
        f"DELETE FROM undo_steps WHERE operation IN {operations} OR latest IN {operations}"
    )
    database.run(f"DELETE FROM changes WHERE {_lost('after')}")
    # With no earlier text left, an edit must not look like the file's beginning.
    database.run(
        f"""UPDATE changes SET before = coalesce((
            SELECT after FROM changes AS earlier
            WHERE earlier.path IN (changes.path, changes.moved_from) AND earlier.id < changes.id
            AND action != 'draft' ORDER BY id DESC LIMIT 1
        ), after) WHERE {_lost("before")}"""
    )
    database.run("DELETE FROM changes WHERE before IS NULL AND after IS NULL")
    database.run(
        "DELETE FROM undo_steps WHERE pair IS NULL AND latest NOT IN (SELECT id FROM changes)"
    )
    return paths
