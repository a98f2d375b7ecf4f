"""What the person decided on entries and findings, and in which sweep."""

import json
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from memtend.base.database import Database
from memtend.history.news import News
from memtend.history.verifications import NO_CUES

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


class Conflict(NamedTuple):
    """Two texts that the last check found to contradict each other, and that finding's `mark`.

    With no `other_blob`, `other` is an instruction file.
    """

    path: str
    blob: int
    other: str
    other_blob: int | None
    mark: str


class Decisions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def doubt(self, path: str, doubted: bool = True) -> None:
        """Doubt an entry until it is confirmed. Its findings that were kept are reported again."""
        if doubted:
            self._note("doubt", Subject(path))
            return
        with self._telling_of_doubt(path):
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
        """When each entry was last said to hold. Keeping a finding on it says so too.

        So does the agent's verification, for as long as the entry keeps that text, with or
        without the cues that it proposed.
        """
        sql = """SELECT path, max(time) FROM (
            SELECT path, time FROM reviews WHERE verdict = 'keep' UNION ALL
            SELECT path, time FROM verifications JOIN heads USING (path, blob) WHERE holds UNION ALL
            SELECT path, verifications.time FROM proposals JOIN changes USING (operation)
            JOIN verifications USING (path) JOIN heads USING (path)
            WHERE verdict = ? AND operation AND holds
                AND before = verifications.blob AND after = heads.blob
        ) GROUP BY path"""
        return dict(self._database.rows(sql, NO_CUES))

    def last_word(self, path: str) -> tuple[bool, float, float]:
        """Whether the entry is doubted, and when it was last kept: in any way, and as a whole."""
        sql = """SELECT (
            SELECT verdict FROM reviews WHERE path = ?1 AND verdict != 'snooze'
            ORDER BY id DESC LIMIT 1
        ), max(time), max(time * (rule = '')) FROM reviews WHERE path = ?1 AND verdict = 'keep'"""
        [(verdict, kept, confirmed)] = self._database.rows(sql, path)
        return verdict == "doubt", kept or 0.0, confirmed or 0.0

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

    def conflicts(self) -> list[Conflict]:
        """Those that the person has not kept. Snoozing one does not settle it."""
        rows = self._database.rows(
            f"""SELECT * FROM conflicts WHERE NOT EXISTS (
                SELECT 1 FROM reviews WHERE path = conflicts.path AND mark = conflicts.mark
                AND verdict = 'keep' AND {_NOT_DOUBTED_SINCE}
            )"""
        )
        return list(map(Conflict._make, rows))

    def note_conflicts(self, found: Collection[Conflict]) -> None:
        """Replace those of the check before."""
        if set(found) != set(self._database.rows("SELECT * FROM conflicts")):
            with self._database.transaction():
                self._database.run("DELETE FROM conflicts")
                self._database.run_many("INSERT INTO conflicts VALUES (?, ?, ?, ?, ?)", found)

    def withdraw(self, ids: Iterable[int]) -> None:
        for id in ids:
            path = self._database.value("SELECT path FROM reviews WHERE id = ?", id)
            with self._telling_of_doubt(path or ""):
                self._database.run("DELETE FROM reviews WHERE id = ?", id)

    def follow(self, old_path: str, new_path: str) -> None:
        for table in ("reviews", "conflicts"):
            self._database.run(f"UPDATE {table} SET path = ? WHERE path = ?", new_path, old_path)
            self._database.run(f"UPDATE {table} SET other = ? WHERE other = ?", new_path, old_path)

    def erase(self, path: str) -> None:
        for table in ("reviews", "conflicts"):
            self._database.run(f"DELETE FROM {table} WHERE ? IN (path, other)", path)

    def _note(self, verdict: str, subject: Subject, until: float = _FOREVER) -> int:
        sql = "INSERT INTO reviews VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
        with self._telling_of_doubt(subject.path):
            return self._database.run(sql, time.time(), verdict, until, *subject)

    @contextmanager
    def _telling_of_doubt(self, path: str) -> Iterator[None]:
        """Running sessions hear of it if a doubt begins or ends, in whichever way."""
        sql = """SELECT verdict = 'doubt' FROM reviews
            WHERE path = ? AND verdict != 'snooze' ORDER BY id DESC LIMIT 1"""
        with self._database.transaction():
            was_doubted = bool(self._database.value(sql, path))
            yield
            if was_doubted != bool(self._database.value(sql, path)):
                News(self._database).post("trust" if was_doubted else "doubt", path)


class Step(NamedTuple):
    """What became of one finding. Those settled by one decision share their `turn`.

    `operation` changed the folder and `review` is a keep or a snooze; each is 0 for none.
    """

    card: int
    outcome: str
    severity: str
    subject: Subject
    operation: int = 0
    review: int = 0
    turn: int = 0


class Sweeps:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def last_finished(self) -> float | None:
        moment: float | None = self._database.value("SELECT max(finished) FROM sweeps")
        return moment

    def unfinished(self) -> tuple[int, Sequence[Any]] | None:
        """Its id, and the figures that it was started with."""
        rows = self._database.rows("SELECT id, figures FROM sweeps WHERE finished IS NULL")
        return (rows[-1][0], json.loads(rows[-1][1])) if rows else None

    def start(self, figures: Sequence[float | None]) -> int:
        return self._database.run("INSERT INTO sweeps VALUES (NULL, NULL, ?)", json.dumps(figures))

    def restart(self, sweep: int, figures: Sequence[float | None]) -> None:
        self._database.run("UPDATE sweeps SET figures = ? WHERE id = ?", json.dumps(figures), sweep)

    def finish(self, sweep: int) -> None:
        self._database.run("UPDATE sweeps SET finished = ? WHERE id = ?", time.time(), sweep)

    def reopen(self, sweep: int) -> None:
        self._database.run("UPDATE sweeps SET finished = NULL WHERE id = ?", sweep)

    def steps(self, sweep: int) -> list[Step]:
        """Oldest first."""
        rows = self._database.rows(
            """SELECT card, outcome, severity, path, rule, other, mark, operation, review, turn
            FROM sweep_steps WHERE sweep = ? ORDER BY turn, rowid""",
            sweep,
        )
        return [Step._make((*row[:3], Subject(*row[3:7]), *row[7:])) for row in rows]

    def add(self, sweep: int, steps: Iterable[Step]) -> None:
        """Store the steps of one decision."""
        turn = 1 + (self._database.value("SELECT max(turn) FROM sweep_steps") or 0)
        self._database.run_many(
            f"INSERT INTO sweep_steps VALUES (?{', ?' * 10})",
            ((sweep, turn, *step[:3], *step.subject, *step[4:6]) for step in steps),
        )

    def remove(self, steps: Iterable[Step]) -> None:
        """Delete the decisions that these steps belong to."""
        turns = {(step.turn,) for step in steps}
        self._database.run_many("DELETE FROM sweep_steps WHERE turn = ?", turns)

    def erase(self, paths: Collection[str]) -> None:
        sql = "DELETE FROM sweep_steps WHERE ? IN (path, other)"
        self._database.run_many(sql, ((path,) for path in paths))
