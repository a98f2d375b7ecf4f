"""Erasing proposed memories. The moments they came from stay, so that none is proposed again."""

from collections.abc import Iterable

from memtend.base.database import Database

# SQL: whether adding the entry, by a row's `change`, was not taken back. The log is asked, so every
# way to undo or redo counts. An entry that was pruned or moved still counts.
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
    """Erase the candidates that became an entry by one of these changes."""
    database.run_many(_ERASE + "change = ?", ((change,) for change in changes))


def erase_caught(database: Database, session: str) -> None:
    """Erase the candidates that quote this session, and any model's error about it."""
    database.run(_ERASE + "session = ?", session)
    database.run("UPDATE bookmarks SET problem = '' WHERE session = ?", session)
