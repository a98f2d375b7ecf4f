"""What the user's agent was asked about each entry, and the edits that it proposed."""

import json
import time
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from memtend.base.database import Database
from memtend.folder.layout import kind_of, stem_of

# In place of a verdict, for the proposal that gives entries their first cues.
NO_CUES = "no cues"
# SQL: catches and proposed edits are numbered together. Neither table ever loses a row.
NEXT_INBOX_ID = """(
    1 + max(coalesce((SELECT max(id) FROM candidates), 0),
            coalesce((SELECT max(id) FROM proposals), 0))
)"""


class Verification(NamedTuple):
    """The last answer about an entry, which then had the text `blob`.

    `evidence` has a digest of each file that was quoted, and `signs` one of each finding that
    spoke for a check.
    """

    path: str
    time: float
    holds: bool
    blob: int
    evidence: dict[str, str]
    signs: list[str]


class Part(NamedTuple):
    """One row of a proposal. The `path` of a `source` is in the project, of any other in memory."""

    role: Literal["subject", "quote", "source", "replace", "archive", "create"]
    path: str
    old: str = ""
    new: str = ""
    blob: int | None = None


class Record(NamedTuple):
    """`operation` is the one that last applied it, or 0."""

    id: int
    time: float
    verdict: str
    why: str
    request: str
    decision: str
    operation: int
    parts: list[Part]


class Verifications:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> dict[str, Verification]:
        rows = self._database.rows("SELECT * FROM verifications")
        return {
            path: Verification(path, at, bool(holds), blob, json.loads(files), json.loads(signs))
            for path, at, holds, blob, files, signs in rows
        }

    def held(self, path: str) -> tuple[float, int | None]:
        """When the last answer found the entry to hold, and the text that it had then."""
        sql = "SELECT time, blob FROM verifications WHERE path = ? AND holds"
        return next(iter(self._database.rows(sql, path)), (0.0, None))

    def note(self, verification: Verification) -> None:
        *plain, evidence, signs = verification
        sql = "REPLACE INTO verifications VALUES (?, ?, ?, ?, ?, ?)"
        self._database.run(sql, *plain, json.dumps(evidence), json.dumps(signs))

    def asked(self) -> dict[str, int]:
        """The text that each file had when it was last put in a question."""
        return dict(self._database.rows("SELECT path, blob FROM questions"))

    def note_asked(self, versions: Mapping[str, int]) -> None:
        with self._database.transaction():
            self._database.run_many("REPLACE INTO questions VALUES (?, ?)", versions.items())

    def propose(self, verdict: str, why: str, request: str, parts: Iterable[Part]) -> int:
        with self._database.transaction():
            sql = f"INSERT INTO proposals VALUES ({NEXT_INBOX_ID}, ?, ?, ?, ?, '', 0)"
            id = self._database.run(sql, time.time(), verdict, why, request)
            sql = "INSERT INTO proposal_parts VALUES (?, ?, ?, ?, ?, ?)"
            self._database.run_many(sql, ((id, *part) for part in parts))
        return id

    def proposals(self, condition: str = "1", *parameters: object) -> list[Record]:
        """Those that meet an SQL condition, oldest first."""
        sql = f"SELECT * FROM proposals WHERE decision != 'erased' AND {condition} ORDER BY id"
        parts = "SELECT role, path, old, new, blob FROM proposal_parts WHERE proposal = ?"
        records = (
            Record._make((*row, list(map(Part._make, self._database.rows(parts, row[0])))))
            for row in self._database.rows(sql, *parameters)
        )
        # Salvage can leave a proposal without its parts.
        return [each for each in records if any(part.role == "subject" for part in each.parts)]

    def objections(self) -> list[Record]:
        """The verdicts against a text that were neither rejected nor accepted, and still wait."""
        return self.proposals(
            """decision = '' AND verdict IN ('stale', 'contradicted', 'done') AND NOT EXISTS (
                SELECT 1 FROM changes
                JOIN heads ON heads.path = coalesce(nullif(moved_from, ''), changes.path)
                WHERE operation = proposals.operation AND NOT incidental AND blob IS NOT before
            )"""
        )

    def decide(self, id: int, decision: Literal["", "rejected"], operation: int = 0) -> None:
        sql = "UPDATE proposals SET decision = ?, operation = ? WHERE id = ?"
        self._database.run(sql, decision, operation, id)

    def is_current(self, path: str, blob: int | None) -> bool:
        """Whether the file still has that text, but for the proposals accepted since.

        An index always is: it changes with every new entry.
        """
        head = self._database.value("SELECT blob FROM heads WHERE path = ?", path)
        if head is None or head == blob or kind_of(path) == "index":
            return head is not None
        sql = """SELECT before, after FROM changes
            WHERE path = ? AND operation IN (SELECT operation FROM proposals) ORDER BY id DESC"""
        for before, after in self._database.rows(sql, path):
            if after == head and (head := before) == blob:
                return True
        return False

    def follow(self, old_path: str, new_path: str) -> None:
        for table in ("verifications", "questions"):
            sql = f"UPDATE OR REPLACE {table} SET path = ? WHERE path = ?"
            self._database.run(sql, new_path, old_path)
        sql = "UPDATE proposal_parts SET path = ? WHERE path = ? AND role != 'source'"
        self._database.run(sql, new_path, old_path)

    def erase(self, paths: Iterable[str]) -> None:
        """Erase every proposal that quotes or names one of these files, as an index line does."""
        run = self._database.run
        for path in paths:
            run(
                """UPDATE proposals SET decision = 'erased', why = '', request = ''
                WHERE instr(why || request, ?2) OR id IN (
                    SELECT proposal FROM proposal_parts WHERE path = ?1 OR instr(old || new, ?2)
                )""",
                path,
                f"{stem_of(path)}.md",
            )
            run("DELETE FROM questions WHERE path = ?", path)
            sql = "DELETE FROM verifications WHERE path = ? OR instr(evidence, ?)"
            run(sql, path, json.dumps(path))
        run(
            """DELETE FROM proposal_parts
            WHERE proposal IN (SELECT id FROM proposals WHERE decision = 'erased')"""
        )
