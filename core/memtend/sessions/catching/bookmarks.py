"""How far each session has been caught from, and why that last failed."""

import hashlib
from typing import NamedTuple

from memtend.base.database import Database
from memtend.sessions.conversation import Conversation


class Failure(NamedTuple):
    session: str
    problem: str
    time: float


class Bookmarks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def sizes(self) -> dict[str, int]:
        """How large each archived session was when it was last read to its end."""
        return dict(self._database.rows("SELECT session, size FROM bookmarks WHERE problem = ''"))

    def start(self, conversation: Conversation) -> int:
        """The first turn not yet read. A transcript that was rewritten is read anew."""
        sql = "SELECT turns, last_turn FROM bookmarks WHERE session = ?"
        for turns, last_turn in self._database.rows(sql, conversation.session):
            if last_turn == _fingerprint(conversation, turns):
                return int(turns)
        return 0

    def advance(self, conversation: Conversation, turns: int, size: int = 0) -> None:
        self._database.run(
            "REPLACE INTO bookmarks (session, turns, last_turn, size) VALUES (?, ?, ?, ?)",
            conversation.session,
            turns,
            _fingerprint(conversation, turns),
            size,
        )

    def fail(self, session: str, problem: str, tried: float) -> None:
        """Note why it is still unread. `tried` is when the model was asked, or 0 if it was not."""
        self._database.run(
            """INSERT INTO bookmarks (session, problem, tried) VALUES (?1, ?2, ?3)
            ON CONFLICT (session) DO UPDATE SET problem = ?2, tried = max(tried, ?3)""",
            session,
            problem,
            tried,
        )

    def failures(self) -> list[Failure]:
        """The latest first."""
        sql = (
            "SELECT session, problem, tried FROM bookmarks WHERE problem != '' ORDER BY tried DESC"
        )
        return list(map(Failure._make, self._database.rows(sql)))


def _fingerprint(conversation: Conversation, turns: int) -> str:
    """Identifies the last of the first `turns` turns, to tell when a transcript was rewritten."""
    last = [(turn.uuid, turn.time) for turn in conversation.turns[turns - 1 : turns]]
    return hashlib.sha256(ascii(last).encode()).hexdigest()[:16]
