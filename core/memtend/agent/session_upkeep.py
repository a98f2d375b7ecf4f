"""What is done in the background when a session starts, ends or is compacted."""

import os
import time

from memtend.base.clock import MINUTE
from memtend.base.database import Lock
from memtend.base.errors import MemtendError
from memtend.inbox.catcher import Catcher
from memtend.sessions.archive import Sessions, project_key
from memtend.sessions.conversation import SessionInfo
from memtend.sessions.locations import places_of_session
from memtend.store.store import Store

_LOCK_TIMEOUT = 15 * MINUTE


def keep_sessions(store: Store | None, folder: str, session: str, transcript: str) -> None:
    """Import all that is new, then catch from the sessions of the project in `folder`.

    Importing everything covers sessions that never reported their end. Without a store, the
    catching waits for a later call.
    """
    with Sessions.open() as sessions:
        sessions.database.run("INSERT OR IGNORE INTO facts VALUES ('hooked since', ?)", time.time())
        # One session's end is often the next one's start, and a model must not be paid twice.
        with Lock(sessions.home / "after.lock", timeout=_LOCK_TIMEOUT) as lock, lock.transaction():
            problems = _import(sessions, transcript)
            if store:
                _follow_up(store, sessions, _due(sessions, folder, session))
            sessions.index.embed_pending()
    if problems:
        raise MemtendError(problems[0])


def _import(sessions: Sessions, transcript: str) -> list[str]:
    """Import the session's own files, wherever they are, then the rest. Returns any problems."""
    problems = []
    if os.path.isfile(transcript):
        problems += sessions.import_files(places_of_session(transcript)).problems
    return problems + sessions.import_files().problems


def _due(sessions: Sessions, folder: str, session: str) -> list[SessionInfo]:
    """This session and the project's others, if they have grown since they were caught from.

    Those that ended before the hooks were set up are left for `memtend catch`.
    """
    newest_first = sessions.register.select(
        """size > followed_size AND (?1 != '' AND ?1 IN (origin, parent)
        OR project = ?2 AND ended >= (SELECT value FROM facts WHERE name = 'hooked since'))""",
        session,
        project_key(folder),
    )
    return newest_first[::-1]


def _follow_up(store: Store, sessions: Sessions, due: list[SessionInfo]) -> None:
    """Catch from these sessions. Unless all succeed they stay due, so it must be safe to repeat."""
    ids = [info.session for info in due]
    if not ids or Catcher(store).catch_archived(sessions, ids).pending:
        return
    sessions.database.run_many(
        "UPDATE sessions SET followed_size = ? WHERE session = ?",
        ((info.size, info.session) for info in due),
    )
