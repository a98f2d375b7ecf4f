"""Erasing proposed memories. The moments they came from stay, so that none is proposed again."""

from collections.abc import Iterable

from memtend.base.database import Database

_ERASE = """UPDATE candidates
    SET verdict = 'erased', text = '', passage = '', why = '', entities = '[]' WHERE """


def erase_accepted(database: Database, changes: Iterable[int]) -> None:
    """Those that became an entry by one of these changes."""
    database.run_many(_ERASE + "change = ?", ((change,) for change in changes))


def erase_caught(database: Database, session: str) -> None:
    """Those that quote this session, and whatever a model said when it failed on it."""
    database.run(_ERASE + "session = ?", session)
    database.run("UPDATE bookmarks SET problem = '' WHERE session = ?", session)
