"""When the agent used each entry: given it by a recall, or reading it of its own accord."""

import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from memtend.base.database import Database
from memtend.folder.entry import POINTED


class Recall(NamedTuple):
    """One entry given to one prompt. Those of one prompt share their `time`."""

    id: int
    time: float
    session: str
    path: str
    why: str
    rejected: bool


class Use(NamedTuple):
    time: float
    session: str
    kind: str
    path: str
    why: str
    rejected: int


class Tally(NamedTuple):
    """How much one entry was used. Recalls that were marked as not relevant do not count."""

    recalls: int = 0
    reads: int = 0
    last_used: float = 0.0


_IS_RECALL = "kind IN ('recall', 'pointer')"
_TALLY = f"sum({_IS_RECALL}), sum(kind = 'read'), max(time) FROM uses WHERE NOT rejected"


class Usage:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def recorded_since(self) -> float | None:
        """When the first use was recorded. Whether an entry was used before that is unknown."""
        sql = "SELECT time FROM uses WHERE id > 0 ORDER BY id LIMIT 1"
        first: float | None = self._database.value(sql)
        return first

    def note_recalls(self, session: str, reasons: Mapping[str, str], ago: float = 0) -> None:
        """`reasons` maps the mark of each hit to the words that brought it up. `ago` is seconds."""
        self._note("recall", session, reasons, ago)

    def note_read(self, session: str, path: str, ago: float = 0) -> None:
        self._note("read", session, {path: ""}, ago)

    def tally(self, path: str) -> Tally:
        [row] = self._database.rows(f"SELECT {_TALLY} AND path = ?", path)
        return Tally(*row) if row[-1] else Tally()

    def tallies(self) -> dict[str, Tally]:
        rows = self._database.rows(f"SELECT path, {_TALLY} GROUP BY path")
        return {path: Tally(*counts) for path, *counts in rows}

    def sessions_using(self, since: float) -> tuple[dict[str, int], int]:
        """In how many sessions each entry was given whole or read, and how many used any."""
        uses = "FROM uses WHERE time >= ? AND NOT rejected AND session != ''"
        sql = f"SELECT path, count(DISTINCT session) {uses} AND kind != 'pointer' GROUP BY path"
        total = self._database.value(f"SELECT count(DISTINCT session) {uses}", since)
        return dict(self._database.rows(sql, since)), total

    def recalls(self, limit: int) -> list[Recall]:
        """Newest first."""
        rows = self._database.rows(
            f"""SELECT id, time, session, path, why, rejected FROM uses
            WHERE {_IS_RECALL} ORDER BY id DESC LIMIT ?""",
            limit,
        )
        return [Recall._make((*row[:-1], bool(row[-1]))) for row in rows]

    def used_in(self, session: str, since: float) -> set[str]:
        """Paths, each with `POINTED` after it if the use was a pointer."""
        sql = "SELECT path, kind = 'pointer' FROM uses WHERE session = ? AND time >= ?"
        rows = self._database.rows(sql, session, since)
        return {path + POINTED * is_pointer for path, is_pointer in rows}

    def reject(self, recall_id: int, rejected: bool = True) -> None:
        """Mark a recall as not relevant, or take the mark off."""
        self._database.run("UPDATE uses SET rejected = ? WHERE id = ?", rejected, recall_id)

    def rejections(self) -> dict[str, list[str]]:
        """For each entry, the `why` of every recall that was marked as not relevant."""
        found: dict[str, list[str]] = {}
        for path, why in self._database.rows("SELECT path, why FROM uses WHERE rejected"):
            found.setdefault(path, []).append(why)
        return found

    def all(self) -> list[Use]:
        rows = self._database.rows(f"SELECT {', '.join(Use._fields)} FROM uses ORDER BY time")
        return list(map(Use._make, rows))

    def inherit(self, uses: Iterable[Use]) -> None:
        """Add another store's uses. Their ids are negative, so they count but are never new."""
        known = {use[:4] for use in self.all()}
        lowest = min(self._database.value("SELECT min(id) FROM uses") or 0, 0)
        new = (use for use in uses if use[:4] not in known)
        self._database.run_many(
            "INSERT INTO uses VALUES (?, ?, ?, ?, ?, ?, ?)",
            ((lowest - number, *use) for number, use in enumerate(new, 1)),
        )

    def follow(self, old_path: str, new_path: str) -> None:
        self._database.run("UPDATE uses SET path = ? WHERE path = ?", new_path, old_path)

    def erase(self, path: str) -> None:
        self._database.run("DELETE FROM uses WHERE path = ?", path)

    def _note(self, kind: str, session: str, reasons: Mapping[str, str], ago: float) -> None:
        moment = time.time() - ago
        rows = (
            (moment, session, kind if path == mark else "pointer", path, why)
            for mark, why in reasons.items()
            for path in [mark.removesuffix(POINTED)]
        )
        with self._database.transaction():
            self._database.run_many(
                "INSERT INTO uses (time, session, kind, path, why) VALUES (?, ?, ?, ?, ?)", rows
            )
