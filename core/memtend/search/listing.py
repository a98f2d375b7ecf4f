"""The list of all entries, which is asked for again after every change."""

import json
import threading

from memtend.base.database import Database
from memtend.folder.entry import Entry
from memtend.search.schema import ENTRY_COLUMNS, entry_of

_ROWS_AT_ONCE = 2_000


class Listing:
    """Keeps the entries that it has read, and reads only rows whose stamp is new to it."""

    def __init__(self, archived: bool) -> None:
        self._condition = f"kind = 'entry' AND archived = {archived:d}"
        self._by_stamp: dict[int, Entry] = {}
        self._mark = ""
        self._reading = threading.Lock()

    def read(self, database: Database) -> list[Entry]:
        with self._reading:
            mark = database.value("SELECT mark FROM state")
            if not mark or mark != self._mark:
                self._update(database)
                self._mark = mark
            return list(self._by_stamp.values())

    def _update(self, database: Database) -> None:
        known = self._by_stamp
        while True:
            order = database.rows(in_index_order("stamp, id", self._condition))
            new = [id for stamp, id in order if stamp not in known]
            for start in range(0, len(new), _ROWS_AT_ONCE):
                known.update(_by_stamp(database, new[start : start + _ROWS_AT_ONCE]))
            current = {stamp: known[stamp] for stamp, _ in order if stamp in known}
            # Otherwise an update came between the queries.
            if len(current) == len(order):
                self._by_stamp = current
                return


def _by_stamp(database: Database, ids: list[int]) -> dict[int, Entry]:
    rows = database.rows(
        f"SELECT {ENTRY_COLUMNS}, stamp FROM files WHERE id IN (SELECT value FROM json_each(?))",
        json.dumps(ids),
    )
    # Types, kinds and placements repeat, and a copy for each entry would be a fifth of the list.
    same: dict[str, str] = {}
    return {
        row[-1]: entry_of([same.setdefault(v, v) if isinstance(v, str) else v for v in row])
        for row in rows
    }


def in_index_order(columns: str, condition: str) -> str:
    """A query over `files`: loaded, cut, named in other indexes, then the rest by path."""
    return f"""
        SELECT {columns} FROM files
        LEFT JOIN (SELECT piece, file, line FROM mentions) ON piece = placed_by AND file = id
        LEFT JOIN (SELECT id AS piece, index_path, lines_before FROM pieces) USING (piece)
        WHERE {condition}
        ORDER BY instr('loaded cut secondary unindexed', placement),
            index_path, lines_before + line, path
    """
