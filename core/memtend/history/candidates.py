"""Erasing proposed memories. The moments they came from stay, so that none is proposed again."""

from collections.abc import Iterable

from memtend.base.database import Database

# Whether the entry that a row's `change` added stands. It is read from the log, so that every way
# to undo or redo is followed. An entry that was pruned or moved still counts.
STILL_ADDED = """(
    SELECT later.after IS NOT NULL OR later.action NOT IN ('undo', 'revert', 'rewind')
    FROM changes AS added JOIN changes AS later ON later.path = added.path
    WHERE added.id = change AND later.id >= added.id
        AND (later.after IS NULL OR later.after = added.after)
    ORDER BY later.id DESC LIMIT 1
)"""
_ERASE = """UPDATE candidates
    SET verdict = 'erased', text = '', passage = '', why = '', entities = '[]' WHERE """


def erase_accepted(database: Database, changes: Iterable[int]) -> None:
    """Those that became an entry by one of these changes."""
    database.run_many(_ERASE + "change = ?", ((change,) for change in changes))


def erase_caught(database: Database, session: str) -> None:
    """Those that quote this session, and whatever a model said when it failed on it."""
    database.run(_ERASE + "session = ?", session)
    database.run("UPDATE bookmarks SET problem = '' WHERE session = ?", session)
