"""What is done in the background when a session starts, ends or is compacted."""

import os
import time

from memtend.base.errors import MemtendError
from memtend.sessions.archive import Sessions, project_key
from memtend.sessions.keeping.records import SessionInfo
from memtend.store.store import Store


def keep_sessions(store: Store | None, folder: str, session: str, transcript: str) -> None:
    """Import all that is new, which covers sessions that never reported their end.

    Then follow up on those of the project in `folder`. Without a store they stay due.
    """
    with Sessions.open() as sessions:
        sessions.database.run("INSERT OR IGNORE INTO facts VALUES ('hooked since', ?)", time.time())
        problems = []
        # The session's own go first, and may lie outside the usual places.
        if os.path.isfile(transcript):
            own = filter(os.path.exists, (transcript, os.path.splitext(transcript)[0]))
            problems += sessions.import_files(own).problems
        problems += sessions.import_files().problems
        if store and (due := _due(sessions, folder, session)):
            _follow_up(store, sessions, [info.session for info in due])
            sessions.database.run_many(
                "UPDATE sessions SET followed_size = ? WHERE session = ?",
                ((info.size, info.session) for info in due),
            )
        sessions.index.embed_pending()
    if problems:
        raise MemtendError(problems[0])


def _due(sessions: Sessions, folder: str, session: str) -> list[SessionInfo]:
    """New or grown since their last follow-up. Those from before the hooks wait to be asked for."""
    return sessions.register.select(
        """size > followed_size AND (?1 != '' AND ?1 IN (origin, parent)
        OR project = ?2 AND ended >= (SELECT value FROM facts WHERE name = 'hooked since'))""",
        session,
        project_key(folder),
    )


def _follow_up(store: Store, sessions: Sessions, ids: list[str]) -> None:
    """The steps for new sessions. If one fails, the sessions are still due next time."""
