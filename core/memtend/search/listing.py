"""The list of all entries, which is asked for again after every change."""

import json
import threading

from memtend.base.database import Database
from memtend.folder.entry import Entry
from memtend.search.schema import ENTRY_COLUMNS, entry_of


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
        while True:
            known = self._by_stamp
            order = database.rows(in_index_order("stamp, id", self._condition))
            rows = database.rows(
                f"SELECT {ENTRY_COLUMNS}, stamp FROM files "
                "WHERE id IN (SELECT value FROM json_each(?))",
                json.dumps([id for stamp, id in order if stamp not in known]),
            )
            self._by_stamp = known = known | {row[-1]: entry_of(row) for row in rows}
            current = {stamp: known[stamp] for stamp, _ in order if stamp in known}
            # Otherwise an update came between the two queries.
            if len(current) == len(order):
                self._by_stamp = current
                return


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
