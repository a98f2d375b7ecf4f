"""What the hooks have seen of each of the agent's sessions."""

import json
import re
import time
from pathlib import Path
from typing import NamedTuple

from memtend.base.database import Database
from memtend.text.words import is_assent

MAX_FILES = 200
OPENING_LENGTH = 600
_RECENT = 100
NOTES_FOLDER = "handoffs"


class AgentSession(NamedTuple):
    """One session of the agent.

    `briefed` is when its context last began anew, and `given` holds what it need not get again.
    `request` is the start of the latest one that was more than a "go on", `reply` the end of the
    latest one, and `opening` the start of all its requests joined. Secrets in them are masked.
    `files` are those that it wrote outside the memory folder, oldest first.
    """

    session: str
    started: float
    active: float
    briefed: float = 0.0
    ended: float = 0.0
    prompts: int = 0
    request: str = ""
    reply: str = ""
    opening: str = ""
    files: tuple[str, ...] = ()
    given: tuple[str, ...] = ()

    def with_request(self, request: str) -> "AgentSession":
        opening = f"{self.opening}\n{request}".lstrip()[:OPENING_LENGTH]
        if self.request and is_assent(request):
            request = self.request
        return self._replace(prompts=self.prompts + 1, request=request, reply="", opening=opening)

    def with_files(self, files: list[str]) -> "AgentSession":
        earlier = (file for file in self.files if file not in files)
        return self._replace(files=(*earlier, *files)[-MAX_FILES:])


class AgentSessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, session: str) -> AgentSession:
        """A session that has not been seen yet starts now."""
        now = time.time()
        return next(iter(self._select("session = ?", session)), AgentSession(session, now, now))

    def recent(self, limit: int) -> list[AgentSession]:
        """Sessions with at least one prompt, the most recently active first."""
        return self._select("prompts > 0 ORDER BY active DESC LIMIT ?", limit)

    def any_wrote(self, besides: str) -> bool:
        sql = "SELECT 1 FROM visits WHERE files != '[]' AND session != ? LIMIT 1"
        return bool(self._database.value(sql, besides))

    def wrote_about(self, words: list[str], least: int) -> list[AgentSession]:
        """The recent ones that wrote files, and whose opening has `least` of these words."""
        held = " + ".join(["(opening LIKE '%' || ? || '%')"] * len(words))
        recent = f"SELECT rowid FROM visits ORDER BY active DESC LIMIT {_RECENT}"
        return self._select(f"rowid IN ({recent}) AND files != '[]' AND {held} >= ?", *words, least)

    def put(self, session: AgentSession) -> None:
        self._database.run(
            f"INSERT OR REPLACE INTO visits VALUES ({', '.join('?' * len(session))})",
            *session[:-2],
            json.dumps(session.files),
            json.dumps(session.given),
        )

    def erase(self, session: str) -> None:
        """Drop all that history quotes of it. Why an entry was recalled names words of a prompt."""
        self._database.run("DELETE FROM visits WHERE session = ?", session)
        self._database.run("DELETE FROM turns WHERE session = ?", session)
        self._database.run("UPDATE uses SET why = '' WHERE session = ?", session)

    def _select(self, condition: str, *parameters: object) -> list[AgentSession]:
        rows = self._database.rows(f"SELECT * FROM visits WHERE {condition}", *parameters)
        return [
            AgentSession._make((*row[:-2], *(tuple(json.loads(listed)) for listed in row[-2:])))
            for row in rows
        ]


def session_label(session: str) -> str:
    """The session's id as it can stand in a heading or a file name."""
    return re.sub(r"[^A-Za-z0-9-]", "_", session[-100:])


def note_file(home: Path, session: str) -> Path:
    """Where the automatic note on a session goes, in a store's private folder."""
    return home / NOTES_FOLDER / f"{session_label(session)}.md"
