"""What the hooks have seen of each of the agent's sessions."""

import json
import time
from typing import NamedTuple

from memtend.base.database import Database

MAX_FILES = 200


class Visit(NamedTuple):
    """`briefed` is when its context last began anew, and `given` what that brief held in full.

    `request` and `reply` are the start of the last ones, as they were said: mask them to show
    them. `files` are those that it wrote outside the memory folder, oldest first.
    """

    session: str
    started: float
    active: float
    briefed: float = 0.0
    ended: float = 0.0
    prompts: int = 0
    request: str = ""
    reply: str = ""
    files: tuple[str, ...] = ()
    given: tuple[str, ...] = ()

    def with_files(self, files: list[str]) -> "Visit":
        earlier = (file for file in self.files if file not in files)
        return self._replace(files=(*earlier, *files)[-MAX_FILES:])


class Visits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, session: str) -> Visit:
        """A session that has not been seen yet starts now."""
        now = time.time()
        return next(iter(self._select("session = ?", session)), Visit(session, now, now))

    def recent(self, limit: int) -> list[Visit]:
        """Those in which something was asked, the last one active first."""
        return self._select("prompts > 0 ORDER BY active DESC LIMIT ?", limit)

    def put(self, visit: Visit) -> None:
        self._database.run(
            f"INSERT OR REPLACE INTO visits VALUES ({', '.join('?' * len(visit))})",
            *visit[:-2],
            json.dumps(visit.files),
            json.dumps(visit.given),
        )

    def _select(self, condition: str, parameter: object) -> list[Visit]:
        rows = self._database.rows(f"SELECT * FROM visits WHERE {condition}", parameter)
        return [
            Visit._make((*row[:-2], *(tuple(json.loads(listed)) for listed in row[-2:])))
            for row in rows
        ]
