"""The person's verdicts on entries and findings. Taking one back is deleting its row."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from memtend.base.database import Database

_FOREVER = float("inf")
_NOT_DOUBTED_SINCE = """NOT EXISTS (
    SELECT 1 FROM reviews AS later
    WHERE later.path = reviews.path AND later.id > reviews.id AND later.verdict = 'doubt'
)"""


class Subject(NamedTuple):
    """Names a finding without quoting it: `mark` is a digest of what it rests on."""

    path: str
    rule: str = ""
    other: str = ""
    mark: str = ""


class Decisions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def doubt(self, path: str, doubted: bool = True) -> None:
        """Doubt an entry until it is confirmed. Its findings that were kept are reported again."""
        if doubted:
            self._note("doubt", Subject(path))
        else:
            self._database.run("DELETE FROM reviews WHERE path = ? AND verdict = 'doubt'", path)

    def doubted(self) -> dict[str, float]:
        # SQLite takes the other columns from the row that holds the maximum.
        rows = self._database.rows(
            "SELECT path, time, verdict, max(id) FROM reviews"
            " WHERE verdict != 'snooze' GROUP BY path"
        )
        return {path: moment for path, moment, verdict, _ in rows if verdict == "doubt"}

    def confirm(self, path: str) -> None:
        self._note("keep", Subject(path))

    def confirmed(self) -> dict[str, float]:
        """When each entry was last said to hold. Keeping a finding on it says so too."""
        sql = "SELECT path, max(time) FROM reviews WHERE verdict = 'keep' GROUP BY path"
        return dict(self._database.rows(sql))

    def keep(self, subject: Subject) -> int:
        return self._note("keep", subject)

    def snooze(self, subject: Subject, until: float) -> int:
        return self._note("snooze", subject, until)

    def quiet(self) -> set[Subject]:
        """The findings that were kept, or are still snoozed."""
        rows = self._database.rows(
            f"""SELECT path, rule, other, mark FROM reviews
            WHERE rule != '' AND until > ? AND {_NOT_DOUBTED_SINCE}""",
            time.time(),
        )
        return set(map(Subject._make, rows))

    def withdraw(self, ids: Iterable[int]) -> None:
        self._database.run_many("DELETE FROM reviews WHERE id = ?", ((each,) for each in ids))

    def follow(self, old_path: str, new_path: str) -> None:
        self._database.run("UPDATE reviews SET path = ? WHERE path = ?", new_path, old_path)
        self._database.run("UPDATE reviews SET other = ? WHERE other = ?", new_path, old_path)

    def erase(self, path: str) -> None:
        self._database.run("DELETE FROM reviews WHERE ? IN (path, other)", path)

    def _note(self, verdict: str, subject: Subject, until: float = _FOREVER) -> int:
        return self._database.run(
            "INSERT INTO reviews VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            time.time(),
            verdict,
            until,
            *subject,
        )
