"""Taking a file's past out of history for good."""

from collections.abc import Callable, Collection

from memtend.base.characters import decode, encode
from memtend.folder.layout import kind_of
from memtend.history.candidates import erase_accepted
from memtend.history.history import History
from memtend.history.records import Change
from memtend.history.sightings import erase_entry_quotes
from memtend.history.spool import Spool

_USED_BLOBS = """
    SELECT before FROM changes UNION SELECT after FROM changes UNION SELECT blob FROM heads
"""


def erase(
    history: History, changes: Collection[Change], without_entry: Callable[[str, bytes], bytes]
) -> list[str]:
    """Delete these changes, and pass every version of every index through `without_entry`.

    The caller then scrubs the database. Returns the other files that hold, or once held, one of
    the same texts.
    """
    database = history.database
    _erase_from_spool(history.spool, max(changes).path, without_entry)
    with database.transaction():
        database.run_many(
            "DELETE FROM undo_steps WHERE ? IN (operation, latest)",
            ((change.operation,) for change in changes),
        )
        database.run_many("DELETE FROM changes WHERE id = ?", ((change.id,) for change in changes))
        erase_accepted(database, [change.id for change in changes])
        erase_entry_quotes(database, max(changes).path, {change.id for change in changes})
        history.usage.erase(max(changes).path)
        history.reviews.erase(max(changes).path)
        history.sweeps.erase({change.path for change in changes})
        for path in history.heads.paths():
            if kind_of(path) == "index":
                _rewrite_versions(history, path, without_entry)
        revision = history.heads.revision
        database.run(
            """DELETE FROM heads WHERE blob IS NULL AND problem = ''
            AND path NOT IN (SELECT path FROM changes UNION SELECT moved_from FROM changes)"""
        )
        used = {blob for (blob,) in database.rows(_USED_BLOBS)}
        history.blobs.erase({blob for (blob,) in database.rows("SELECT id FROM blobs")} - used)
        _move_past(history, revision)
    shared = {change.after for change in changes if change.after in used} - {None}
    holders = (database.rows("SELECT path FROM changes WHERE after = ?", blob) for blob in shared)
    return sorted({path for rows in holders for (path,) in rows})


def _move_past(history: History, revision: int) -> None:
    """Keep a mark from coming round again, although the newest head may be gone."""
    run = history.database.run
    newest = "SELECT path FROM heads ORDER BY revision DESC LIMIT 1"
    run(f"UPDATE heads SET revision = ? WHERE path = ({newest})", revision + 1)
    if not history.heads.revision:
        run("UPDATE facts SET value = lower(hex(randomblob(8))) WHERE name = 'epoch'")


def _rewrite_versions(history: History, path: str, rewrite: Callable[[str, bytes], bytes]) -> None:
    database = history.database
    rows = database.rows("SELECT id, before, after FROM changes WHERE path = ? ORDER BY id", path)
    replacements: dict[int | None, int | None] = {None: None}
    previous = None
    for change, before, after in rows:
        for blob in (before, after):
            if blob not in replacements:
                old = history.blobs.get(blob)
                new = rewrite(path, old)
                previous = blob if new == old else history.blobs.put(new, previous)
                replacements[blob] = previous
        if (replaced := (replacements[before], replacements[after])) != (before, after):
            database.run("UPDATE changes SET before = ?, after = ? WHERE id = ?", *replaced, change)
    database.run("DELETE FROM changes WHERE path = ? AND before = after AND moved_from = ''", path)


def _erase_from_spool(spool: Spool, path: str, rewrite: Callable[[str, bytes], bytes]) -> None:
    for name in spool.names():
        save = spool.get(name)
        if save is None or save.path == path:
            spool.remove([name])
        elif save.text and kind_of(save.path) == "index":
            text = decode(rewrite(save.path, encode(save.text)))
            if text != save.text:
                spool.put(save._replace(text=text, added=save.added and ""), name)
