"""The log of changes in `history.db`, the state that it leaves, and deletions to call out."""

import os
import time
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memtend.base.characters import decode
from memtend.base.database import LOCK_TIMEOUT, Database
from memtend.base.durable import DurableDatabase
from memtend.base.errors import EntryNotFoundError
from memtend.folder.layout import is_archived, kind_of
from memtend.history.agent_sessions import AgentSessions
from memtend.history.instruction_files import InstructionFiles
from memtend.history.records import Change, Head
from memtend.history.schema import MIGRATIONS
from memtend.history.spool import Spool
from memtend.history.turns import Turns
from memtend.history.usage import Usage

if TYPE_CHECKING:
    from memtend.history.blobs import Blobs
    from memtend.history.decisions import Decisions, Sweeps
    from memtend.history.guards import Guards
    from memtend.history.locks import Locks
    from memtend.history.news import News
    from memtend.history.verifications import Verifications

# The fact that is set while an operation over two stores is half done.
TRANSFERRING = "crossing"
# The fact that holds the id of an entry's last change, until all trace of the entry is erased.
FORGETTING = "forgetting"

_NO_LIMIT = -1
# Seconds by which a sound clock may be set back.
_CLOCK_SLACK = 2
_LARGEST_ID = 2**63 - 1
_HEAD_COLUMNS = "path, blob, stamp, created, modified_ns, problem"
_PRESENT = "(blob NOT NULL OR problem != '')"
# Leaves out instruction files, as `is_instruction_file` tells them.
_IN_FOLDER = "path NOT GLOB '/*'" + " AND path NOT GLOB '?:*'" * (os.name == "nt")
_DONE_HERE = "action NOT IN ('found', 'draft') AND NOT inherited"


MASS_DELETION = 5


class Heads:
    """The last known state of each path, to compare the disk with and fill the cache from.

    An instruction file has a head too, but is in no list of them: only `get` gives it.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def revision(self) -> int:
        """Rises whenever a head changes in more than its stamp."""
        return self._database.value("SELECT max(revision) FROM heads") or 0

    def get(self, path: str) -> Head:
        rows = self._database.rows(f"SELECT {_HEAD_COLUMNS} FROM heads WHERE path = ?", path)
        return Head(*rows[0]) if rows else Head(path)

    def stamps(self) -> dict[str, int]:
        sql = f"SELECT path, stamp FROM heads WHERE {_PRESENT} AND {_IN_FOLDER}"
        return dict(self._database.rows(sql))

    def paths(self) -> list[str]:
        """Every path ever seen, also those that are gone."""
        sql = f"SELECT path FROM heads WHERE {_IN_FOLDER}"
        return [path for (path,) in self._database.rows(sql)]

    def with_problems(self) -> list[str]:
        """The files whose text history does not hold, links among them."""
        sql = f"SELECT path FROM heads WHERE problem != '' AND {_IN_FOLDER}"
        return [path for (path,) in self._database.rows(sql)]

    def any_under(self, folder: str) -> bool:
        # "0" is the character after "/", so this is a range of the primary key.
        sql = f"SELECT 1 FROM heads WHERE path > ? AND path < ? AND {_PRESENT} LIMIT 1"
        return bool(self._database.value(sql, folder + "/", folder + "0"))

    def since(self, revision: int) -> list[Head]:
        sql = f"SELECT {_HEAD_COLUMNS} FROM heads WHERE revision > ? AND {_IN_FOLDER}"
        sql += " ORDER BY revision, path"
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


class History:
    def __init__(self, path: Path, timeout: float = LOCK_TIMEOUT) -> None:
        self.database = DurableDatabase(
            path, MIGRATIONS, timeout, repair=_repair, made_later="cache.db"
        )
        self.heads = Heads(self.database)
        self.instruction_files = InstructionFiles(self.database)
        self.spool = Spool(path.with_name("spool"))
        self.usage = Usage(self.database)
        self.agent_sessions = AgentSessions(self.database)
        self.turns = Turns(self.database)

    @cached_property
    def blobs(self) -> "Blobs":
        from memtend.history.blobs import Blobs

        return Blobs(self.database)

    @cached_property
    def decisions(self) -> "Decisions":
        from memtend.history.decisions import Decisions

        return Decisions(self.database)

    @cached_property
    def news(self) -> "News":
        from memtend.history.news import News

        return News(self.database)

    @cached_property
    def locks(self) -> "Locks":
        from memtend.history.locks import Locks

        return Locks(self.database)

    @cached_property
    def guards(self) -> "Guards":
        from memtend.history.guards import Guards

        return Guards(self.database)

    @cached_property
    def sweeps(self) -> "Sweeps":
        from memtend.history.decisions import Sweeps

        return Sweeps(self.database)

    @cached_property
    def verifications(self) -> "Verifications":
        from memtend.history.verifications import Verifications

        return Verifications(self.database)

    @property
    def mark(self) -> str:
        """Identifies this history and its revision. A catalog with the same mark is up to date."""
        return f"{self.fact('epoch')}:{self.heads.revision}"

    @property
    def latest(self) -> int:
        """The id of the newest change."""
        return self.database.value("SELECT max(id) FROM changes") or 0

    @property
    def latest_time(self) -> float:
        """When the last change was made, leaving out any that is dated in the future."""
        return self._last_time(until=time.time())

    def fact(self, name: str) -> Any:
        """A value in the table of single facts about the store, or None."""
        return self.database.value("SELECT value FROM facts WHERE name = ?", name)

    def set_fact(self, name: str, value: str | float) -> None:
        self.database.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, value)

    def clear_fact(self, name: str) -> None:
        self.database.run("DELETE FROM facts WHERE name = ?", name)

    def has_unfinished_work(self) -> bool:
        """Whether an operation or an erasure is under way, or was when its process was killed."""
        sql = "SELECT 1 FROM intents UNION ALL SELECT 1 FROM facts WHERE name = ? LIMIT 1"
        return bool(self.database.value(sql, FORGETTING))

    def text(self, blob: int | None) -> str:
        return "" if blob is None else decode(self.blobs.get(blob))

    def current_text(self, path: str) -> str | None:
        """The file as of the last catch-up, without a look at the disk. None if it is gone."""
        blob = self.heads.get(path).blob
        return None if blob is None else self.text(blob)

    def says_the_same(self, one: int | None, other: int | None) -> bool:
        """Whether two stored texts differ only in bookkeeping, which leaves an entry its age."""
        if one is None or other is None or one == other:
            return one == other
        from memtend.folder.header import read_header

        return read_header(self.text(one)).substance == read_header(self.text(other)).substance

    def append(self, changes: Sequence[Change], *, together: bool) -> list[Change]:
        """Give the changes their ids and store them, as one operation or as one each."""
        first = 1 + (
            self.database.value("SELECT seq FROM sqlite_sequence WHERE name = 'changes'") or 0
        )
        numbered = [
            change._replace(id=number, operation=first if together else number)
            for number, change in enumerate(changes, first)
        ]
        places = ", ".join("?" * len(Change._fields))
        self.database.run_many(f"INSERT INTO changes VALUES ({places})", numbered)
        for change in numbered:
            if change.moved_from and not change.inherited:
                self.usage.follow(change.moved_from, change.path)
                self.decisions.follow(change.moved_from, change.path)
                self.verifications.follow(change.moved_from, change.path)
                self.guards.follow(change.moved_from, change.path)
                self.news.follow(change.moved_from, change.path)
        for operation in sorted({change.operation for change in numbered if change.is_decision}):
            self.news.post("change", operation=operation)
        return numbered

    def reserve_id(self) -> int:
        """An id that no change will get, for an operation that changed only another store."""
        self.database.run("UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'changes'")
        return int(self.database.value("SELECT seq FROM sqlite_sequence WHERE name = 'changes'"))

    def credit(self, changes: Iterable[Change], session: str) -> None:
        """Name the agent as the writer of changes that were first put down to an outsider."""
        self.database.run_many(
            "UPDATE changes SET actor = 'agent', session = ? WHERE id = ? AND actor = 'outside'",
            ((session, change.id) for change in changes),
        )

    def change(self, change_id: int) -> Change:
        if 0 < change_id <= _LARGEST_ID and (found := self._select("id = ?", change_id)):
            return found[0]
        raise EntryNotFoundError(f"There is no version {change_id}. `memtend log` lists them.")

    def all(self, limit: int | None = None) -> list[Change]:
        """The folder's changes, newest first, and this store's own before any that it inherited."""
        most = _LARGEST_ID if limit is None else limit
        own = self._select(f"NOT inherited AND {_IN_FOLDER} ORDER BY id DESC LIMIT ?", most)
        return own + self._select("inherited ORDER BY id DESC LIMIT ?", most - len(own))

    def recent(self, limit: int, after: int = 0) -> list[Change]:
        """What was done to the folder since it was first opened, newest first."""
        condition = f"id > ? AND {_DONE_HERE} ORDER BY id DESC LIMIT ?"
        return self._select(condition, max(after, self.fact("found") or 0), limit)

    def since(self, moment: float) -> list[Change]:
        """What was done to the folder after that moment, oldest first."""
        return self._select(f"time > ? AND {_DONE_HERE} ORDER BY id", moment)

    def recorded_after(self, moment: float) -> list[Change]:
        """As `since`, but going by the order of the log where a clock was wrong.

        A change that is dated after the present, or after a change that followed it, was made
        under a clock that ran ahead. It counts as made along with the change before it.
        """
        if not (dated_later := self.since(moment)):
            return []
        first = dated_later[0].id
        changes = self._select(f"id >= ? AND {_DONE_HERE} ORDER BY id", first)
        # A time below this is from a clock that was behind, and says nothing of the others.
        floor = self._last_time(until=moment, below=first)
        start, ceiling = len(changes), time.time()
        for place, change in reversed(list(enumerate(changes))):
            if floor <= change.time <= ceiling + _CLOCK_SLACK:
                ceiling = min(ceiling, change.time)
                if change.time > moment:
                    start = place
        return changes[start:]

    def of_operation(self, operation: int) -> list[Change]:
        return self._select("operation = ? ORDER BY id", operation)

    def of_entry(self, path: str, limit: int | None = None) -> list[Change]:
        """The changes to the file that is, or last was, at `path`, under every name it had."""
        changes: list[Change] = []
        below = _LARGEST_ID
        while path:
            # Whatever came before a move away from this path belongs to the file that left.
            departure = self.database.value(
                "SELECT max(id) FROM changes WHERE moved_from = ? AND moved_from != '' AND id < ?",
                path,
                below,
            )
            stay = self._select(
                "path = ? AND id > ? AND id < ? ORDER BY id DESC", path, departure or 0, below
            )
            path = ""
            for change in stay:
                changes.append(change)
                if change.moved_from:
                    path, below = change.moved_from, change.id
                    break
        return sorted(changes, key=lambda change: change.inherited)[:limit]

    def deleted(self) -> list[Change]:
        """The deletion of each file that is still gone from the folder, newest first."""
        return self._select(
            f"""id IN (
                SELECT (SELECT max(id) FROM changes WHERE path = heads.path AND action != 'draft')
                FROM heads WHERE blob IS NULL AND problem = '' AND {_IN_FOLDER}
            ) AND after IS NULL ORDER BY id DESC"""
        )

    def unseen(self, latest: int = _NO_LIMIT) -> list[Change]:
        """What others did that the person has not yet marked as seen, oldest first."""
        return self._select("NOT seen ORDER BY id DESC LIMIT ?", latest)[::-1]

    def count_unseen(self, below: int, before: float) -> int:
        """How many unseen changes, other than incidental ones, precede this id and this time."""
        sql = "SELECT count(*) FROM changes WHERE NOT seen AND NOT incidental AND id<? AND time<?"
        return int(self.database.value(sql, below, before))

    def unseen_around_deletions(self) -> list[Change]:
        """Every unseen change to each file whose deletion is unseen."""
        deleted = "SELECT path FROM changes WHERE NOT seen AND after IS NULL"
        return self._select(f"NOT seen AND path IN ({deleted})")

    def unseen_paths(self) -> set[str]:
        sql = "SELECT path FROM changes WHERE NOT seen AND NOT incidental"
        return {path for (path,) in self.database.rows(sql)}

    def may_be_unseen(self, path: str) -> bool:
        """False if no change to the file is unseen, and it never had another name."""
        sql = "SELECT 1 FROM changes WHERE path = ? AND (NOT seen OR moved_from != '') LIMIT 1"
        return bool(self.database.value(sql, path))

    def is_unseen(self, head: Head) -> bool:
        """Whether the change that gave the file this text has yet to be seen."""
        sql = "SELECT 1 FROM changes WHERE path = ? AND after = ? AND NOT seen LIMIT 1"
        return bool(self.database.value(sql, head.path, head.blob))

    def mark_seen(self, ids: Iterable[int]) -> None:
        with self.database.transaction():
            self._revise_unseen_links()
            self.database.run_many("UPDATE changes SET seen = 1 WHERE id = ?", ((i,) for i in ids))

    def mark_seen_up_to(self, last_id: int) -> None:
        with self.database.transaction():
            self._revise_unseen_links()
            self.database.run("UPDATE changes SET seen = 1 WHERE NOT seen AND id <= ?", last_id)

    def _revise_unseen_links(self) -> None:
        """Have the cache take them in again: it holds a link's target only once that is seen."""
        self.database.run(
            "UPDATE heads SET revision = ? "
            "WHERE problem != '' AND path IN (SELECT path FROM changes WHERE NOT seen)",
            self.heads.revision + 1,
        )

    def _last_time(self, until: float, below: int = _LARGEST_ID) -> float:
        sql = "SELECT time FROM changes WHERE NOT inherited AND time <= ? AND id < ?"
        return self.database.value(f"{sql} ORDER BY id DESC LIMIT 1", until, below) or 0.0

    def _select(self, condition: str, *parameters: object) -> list[Change]:
        rows = self.database.rows(f"SELECT * FROM changes WHERE {condition}", *parameters)
        return list(map(Change._make, rows))


def mass_deletion(changes: Iterable[Change]) -> list[Change]:
    """Others' deletions of entries that have not come back, if there are enough to call out."""
    latest = {change.path: change for change in sorted(changes)}
    deletions = [
        change
        for change in latest.values()
        if change.after is None
        and change.actor != "you"
        and kind_of(change.path) == "entry"
        and not is_archived(change.path)
    ]
    return deletions if len(deletions) >= MASS_DELETION else []


def still_gone(history: History, changes: Collection[Change]) -> list[Change]:
    """Those of the changes that deleted a file which has not come back."""
    gone = {change.id for change in history.deleted()} if changes else set()
    return [change for change in changes if change.id in gone]


def unseen_deletions(history: History) -> list[str]:
    """The entries that are gone, and whose deletion the person has not seen."""
    unseen = {change.id for change in history.unseen()}
    paths = (change.path for change in history.deleted() if change.id in unseen)
    return [path for path in paths if kind_of(path) == "entry"]


def _repair(database: Database) -> list[str]:
    from memtend.history.repair import repair

    return repair(database)
