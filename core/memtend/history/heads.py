"""The last known state of each path: what the disk is compared with, and the cache filled from."""

from collections.abc import Iterable
from typing import NamedTuple

from memtend.base.database import Database

# The `problem` of a file whose text was lost to damage, until the next look reads it again.
TEXT_LOST = "Its text was lost from history."

_COLUMNS = "path, blob, stamp, created, modified_ns, problem"
_PRESENT = "(blob NOT NULL OR problem != '')"


class Head(NamedTuple):
    """With a `problem`, `blob` is the last text that could be read, if any."""

    path: str
    blob: int | None = None
    stamp: int = 0
    created: float = 0.0
    modified_ns: int = 0
    problem: str = ""

    @property
    def present(self) -> bool:
        return self.blob is not None or bool(self.problem)


class Heads:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def revision(self) -> int:
        """Rises whenever a head changes in more than its stamp."""
        return self._database.value("SELECT max(revision) FROM heads") or 0

    def get(self, path: str) -> Head:
        rows = self._database.rows(f"SELECT {_COLUMNS} FROM heads WHERE path = ?", path)
        return Head(*rows[0]) if rows else Head(path)

    def stamps(self) -> dict[str, int]:
        return dict(self._database.rows(f"SELECT path, stamp FROM heads WHERE {_PRESENT}"))

    def paths(self) -> list[str]:
        """Every path ever seen, also those that are gone."""
        return [path for (path,) in self._database.rows("SELECT path FROM heads")]

    def any_under(self, folder: str) -> bool:
        # "0" is the character after "/", so this is a range of the primary key.
        sql = f"SELECT 1 FROM heads WHERE path > ? AND path < ? AND {_PRESENT} LIMIT 1"
        return bool(self._database.value(sql, folder + "/", folder + "0"))

    def since(self, revision: int) -> list[Head]:
        sql = f"SELECT {_COLUMNS} FROM heads WHERE revision > ? ORDER BY revision, path"
        return [Head(*row) for row in self._database.rows(sql, revision)]

    def count_since(self, revision: int) -> int:
        return int(self._database.value("SELECT count(*) FROM heads WHERE revision > ?", revision))

    def put(self, heads: Iterable[Head]) -> None:
        revision = self.revision + 1
        self._database.run_many(
            "INSERT OR REPLACE INTO heads VALUES (?, ?, ?, ?, ?, ?, ?)",
            ((*head, revision) for head in heads),
        )

    def restamp(self, heads: Iterable[Head]) -> None:
        self._database.run_many(
            "UPDATE heads SET stamp = ? WHERE path = ?", ((head.stamp, head.path) for head in heads)
        )
