"""The proposed memories of one store, as kept in its history."""

import json
import time
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from memtend.base.clock import MONTH
from memtend.base.database import Database
from memtend.history.erasure import STILL_ADDED
from memtend.history.verifications import NEXT_INBOX_ID

# Each kind, and the type of entry that it is saved as.
KINDS = {
    "decision": "project",
    "commitment": "project",
    "insight": "project",
    "learning": "project",
    "cross-agent": "project",
    "gap": "project",
    "correction": "feedback",
    "pattern": "feedback",
    "workflow": "feedback",
}


# In a catch's text, what introduces the agent's move that the person was answering.
IN_REPLY_TO = " (In reply to: "


EXPIRES_AFTER = MONTH

# `known` is what memory came to say by other means. `erased` ones are never handed out.
State = Literal["open", "accepted", "rejected", "known", "expired"]


class Catch(NamedTuple):
    """A proposed memory. `text` makes sense alone, and `confidence` is from 0 to 1.

    `time`, `session` and `uuid` say where it came from, `passage` is what was said there, and
    `why` is the reason that was given, if any.
    """

    kind: str
    text: str
    confidence: float
    time: float
    session: str
    uuid: str
    passage: str
    entities: tuple[str, ...] = ()
    why: str = ""


class Candidate(NamedTuple):
    """A `Catch` in the inbox. It was said `count` times, and last `offered` at that moment."""

    id: int
    kind: str
    text: str
    confidence: float
    time: float
    session: str
    uuid: str
    passage: str
    entities: tuple[str, ...]
    why: str
    count: int = 1  # type: ignore[assignment]  # hides tuple.count, which nobody needs
    offered: float = 0.0
    state: State = "open"


_SELECT = f"""
    SELECT id, kind, text, confidence, time, session, uuid, passage, entities, why,
        (SELECT count(*) FROM moments WHERE candidate = id) AS count, offered,
        CASE WHEN {STILL_ADDED} THEN 'accepted' WHEN verdict != '' THEN verdict
            WHEN offered < ? THEN 'expired' ELSE 'open' END AS state
    FROM candidates WHERE verdict != 'erased' AND
"""


class Candidates:
    def __init__(self, database: Database) -> None:
        self._database = database

    def select(self, condition: str, *parameters: object) -> list[Candidate]:
        """Those that meet an SQL condition, which may end in an ORDER BY."""
        rows = self._database.rows(_SELECT + condition, time.time() - EXPIRES_AFTER, *parameters)
        return list(map(_candidate_of, rows))

    def count_open(self) -> int:
        return len(self.select("state = 'open'"))

    def texts(self) -> dict[int, str]:
        return dict(self._database.rows("SELECT id, text FROM candidates WHERE text != ''"))

    def sessions(self) -> dict[int, list[str]]:
        """Where each was said."""
        sql = "SELECT candidate, json_group_array(session) FROM moments GROUP BY candidate"
        return {id: json.loads(sessions) for id, sessions in self._database.rows(sql)}

    def from_moment_of(self, catch: Catch) -> dict[int, str]:
        """The texts of those caught from the same turn, by id. An erased one's is empty.

        The session does not count, since a fork repeats its parent's turns, times and all.
        """
        sql = """SELECT id, text FROM moments JOIN candidates ON id = candidate
            WHERE moments.uuid = ? AND moments.time = ?"""
        return dict(self._database.rows(sql, catch.uuid, catch.time))

    def sayings(self, since: float, until: float) -> list[Candidate]:
        """A copy of a candidate for each time that it was said, with that time and its source."""
        candidates = {candidate.id: candidate for candidate in self.select("time < ?", until)}
        sql = "SELECT candidate, time, session, uuid FROM moments WHERE time >= ? AND time < ?"
        return [
            candidates[id]._replace(time=moment, session=session, uuid=uuid)
            for id, moment, session, uuid in self._database.rows(sql, since, until)
            if id in candidates
        ]

    def add(self, catch: Catch) -> int:
        row = catch._asdict() | {"entities": json.dumps(catch.entities), "offered": time.time()}
        marks = ", ".join("?" * len(row))
        sql = f"INSERT INTO candidates (id, {', '.join(row)}) VALUES ({NEXT_INBOX_ID}, {marks})"
        id = self._database.run(sql, *row.values())
        self.repeat(id, catch)
        return id

    def repeat(self, id: int, catch: Catch) -> None:
        """Count another time that it was said. Its text stays that of the first."""
        sql = "INSERT OR IGNORE INTO moments VALUES (?, ?, ?, ?)"
        self._database.run(sql, catch.uuid, catch.time, id, catch.session)
        self._database.run(
            "UPDATE candidates SET confidence = max(confidence, ?), offered = ? WHERE id = ?",
            catch.confidence,
            time.time(),
            id,
        )

    def decide(self, id: int, verdict: Literal["", "rejected", "known"]) -> None:
        sql = "UPDATE candidates SET verdict = ?, offered = ? WHERE id = ?"
        self._database.run(sql, verdict, time.time(), id)

    def saved(self, id: int, operation: int, path: str) -> None:
        """Link it to the entry made of it, so that undoing that operation reopens it."""
        self.decide(id, "")
        self._database.run(
            """UPDATE candidates
            SET change = (SELECT id FROM changes WHERE operation = ? AND path = ?) WHERE id = ?""",
            operation,
            path,
            id,
        )


def _candidate_of(row: Sequence[Any]) -> Candidate:
    fields = dict(zip(Candidate._fields, row, strict=True))
    fields["entities"] = tuple(json.loads(fields["entities"]))
    return Candidate(**fields)
