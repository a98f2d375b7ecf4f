"""The segment, in little more time than Python takes to start.

What takes longer to find out is kept in a note, which holds until one of its stamps changes.
"""

import json
import os
import sqlite3
import sys
import time

from memtend.base.environment import data_folder
from memtend.base.quick_reads import keep_note, notes_in, reader, stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

_NOTES = "status-line.json"
_FORMAT = 1
_MOST_NOTES = 8
# For what no stamp shows, such as an edit in place in a large folder.
_TRUSTED_SECONDS = 600
_MAX_INPUT_BYTES = 1024 * 1024
_WEEK = 7 * 24 * 3600
_VARIABLES = ("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PROJECT_DIR_NAME", "HOME")
_REVISION = "SELECT max(revision) FROM heads"
_STATE = """SELECT (SELECT count(*) FROM changes WHERE NOT seen AND NOT incidental),
    coalesce((SELECT max(finished) FROM sweeps), (SELECT value FROM facts WHERE name='first seen'))
"""


def run(folder: str = "", project: str = "") -> "NoReturn":
    """Whatever goes wrong, the line is only empty: it is redrawn after every reply."""
    try:
        if text := segment(project or _start_folder(), folder or os.environ.get("MEMTEND_DIR", "")):
            os.write(sys.stdout.fileno(), f"{text}\n".encode())
    finally:
        os._exit(0)


def segment(start: str, folder: str = "") -> str:
    """For a session that began in `start`, or for the memory in `folder`."""
    folder = folder and os.path.abspath(os.path.expanduser(folder))
    key = json.dumps([_FORMAT, os.path.abspath(start), folder, *map(os.environ.get, _VARIABLES)])
    note: Any = notes_in(_NOTES).get(key)
    if not _holds(note):
        from memtend.agent.status_line.look import look

        note = look(start, folder)._asdict() | {"time": time.time()}
        if os.access(data_folder(), os.W_OK):
            keep_note(_NOTES, key, note, _MOST_NOTES)
    [(unseen, swept)] = _ask_history(note["home"], _STATE) or [(0, None)]
    unseen += note["new"]
    parts = [
        unseen and f"{unseen:,} unseen",
        note["fullness"] is not None and f"index {note['fullness']:.0%}",
        swept and time.time() - swept >= _WEEK and "sweep due",
    ]
    return "memtend " + " · ".join(part for part in parts if part) if any(parts) else ""


def _holds(note: "Any") -> bool:
    try:
        is_fresh = 0 <= time.time() - note["time"] < _TRUSTED_SECONDS
        if not is_fresh or any(stamp(path) != old for path, old in note["stamps"].items()):
            return False
        # Once memtend has looked, what was new to it is among the unseen changes.
        return not note["new"] or _ask_history(note["home"], _REVISION) == [(note["revision"],)]
    except (LookupError, TypeError, AttributeError):
        return False


def _ask_history(home: str, sql: str) -> "list[Any]":
    try:
        return reader(home, "history.db")(sql) if home else []
    except sqlite3.Error:
        return []


def _start_folder() -> str:
    """Memory belongs to where the session began, wherever the agent has gone since."""
    try:
        payload = json.loads(b"" if sys.stdin.isatty() else sys.stdin.buffer.read(_MAX_INPUT_BYTES))
        named = (payload.get("workspace") or {}).get("project_dir") or payload.get("cwd")
    except (ValueError, AttributeError):
        named = None
    return named if isinstance(named, str) else os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()
