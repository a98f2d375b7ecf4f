"""The triggers that the person has armed, as they were then."""

import json
from collections.abc import Iterable
from typing import Literal, NamedTuple

from memtend.base.database import Database
from memtend.folder.layout import ARCHIVE
from memtend.text.patterns import Call, Trigger

Mode = Literal["ask", "deny"]

# A guard rests while its entry is where the person put it away, so that an undo wakes it. When
# anyone else removes the entry, or its text goes on in another, the rule still holds.
_IN_FORCE = """SELECT path, mode, triggers, rule FROM guards WHERE NOT coalesce((
    SELECT actor = 'you' AND action NOT IN ('merge', 'split', 'sync')
        AND (after IS NULL OR path LIKE ? || '%')
    FROM changes WHERE path = guards.path AND action != 'draft'
        AND (after IS NULL OR before IS NULL OR moved_from != '')
    ORDER BY id DESC LIMIT 1
), 0) ORDER BY rowid"""


class Guard(NamedTuple):
    """`rule` is what the entry said when it was armed."""

    path: str
    mode: Mode
    triggers: list[Trigger]
    rule: str

    @property
    def patterns(self) -> str:
        return ", ".join(pattern for _, pattern in self.triggers)

    def differs_from(self, triggers: Iterable[Trigger]) -> bool:
        return set(self.triggers) != set(triggers)

    def pattern_for(self, call: Call) -> str:
        """The first of its patterns that stops the call. Reading a file is never stopped."""
        found = (pattern for kind, pattern in self.triggers if call.matches(kind, pattern))
        return "" if call.only_reads else next(found, "")


class Guards:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Guard]:
        """Those in force. A path has two if an entry was moved to where a guarded one had been."""
        return [
            Guard(path, mode, [(kind, pattern) for kind, pattern in json.loads(triggers)], rule)
            for path, mode, triggers, rule in self._database.rows(_IN_FORCE, ARCHIVE)
        ]

    def any(self) -> bool:
        """Also if it rests."""
        return bool(self._database.rows("SELECT 1 FROM guards LIMIT 1"))

    def get(self, path: str) -> Guard | None:
        return next((guard for guard in self.all() if guard.path == path), None)

    def put(self, guard: Guard) -> None:
        with self._database.transaction():
            self.remove(guard.path)
            row = (guard.path, guard.mode, json.dumps(guard.triggers), guard.rule)
            self._database.run("INSERT INTO guards VALUES (?, ?, ?, ?)", *row)

    def remove(self, path: str) -> None:
        self._database.run("DELETE FROM guards WHERE path = ?", path)

    def follow(self, old_path: str, new_path: str) -> None:
        self._database.run("UPDATE guards SET path = ? WHERE path = ?", new_path, old_path)
