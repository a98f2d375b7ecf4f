"""Telling that a tool call concerns no store, in less time than it takes to import `Store`.

Whenever a hook finds a session's stores the long way, it leaves a note of where their databases
are. The next one asks those directly. On any doubt at all, it too takes the long way.
"""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from memtend.agent.hooks.events import Event
from memtend.base import bell
from memtend.base.paths import ROLE_VARIABLE, config_home, data_home
from memtend.history.guards import guards_in_force
from memtend.search.triggers import matches_of

_FORMAT = 1
# A client's settings can lead to other stores, and nothing here sees that.
_TRUSTED_SECONDS = 600
_MOST_NOTES = 20
_VARIABLES = ("MEMTEND_DIR", "CLAUDE_CONFIG_DIR", "HOME", ROLE_VARIABLE)
_MARK = "SELECT value || ':' || (SELECT coalesce(max(revision), 0) FROM heads) FROM facts"


def is_idle(event: Event, options: Sequence[str | None]) -> bool:
    """True only if the answer to a tool's event is surely nothing. `options` are the hook's."""
    if event.own_tool or event.error:
        return False
    if event.moment == "tool":
        if event.may_leave_a_trace:
            return False
        if event.client.can_tell:
            return not bell.may_have_news(event.listener)
    with suppress(OSError, ValueError, LookupError, TypeError, sqlite3.Error):
        return _is_idle(event, _notes()[_key(event, options)])
    return False


def stamps_of(folders: Sequence[Path]) -> dict[str, int]:
    """What changes when an entry comes or goes, or a store does. Take it before catching up."""
    watched = (data_home() / "stores", config_home() / "config.toml", *folders)
    return {str(path): _stamp(path) for path in watched}


def leave_note(
    event: Event,
    options: Sequence[str | None],
    homes: Sequence[Path],
    bases: list[str],
    stamps: dict[str, int],
) -> None:
    """It takes no lock: a note that is lost or torn costs one slower call."""
    notes = {}
    with suppress(OSError, ValueError, TypeError):
        notes = dict(_notes())
    notes.pop(key := _key(event, options), None)
    notes[key] = {
        "time": time.time(),
        "homes": [*map(str, homes)],
        "bases": bases,
        "stamps": stamps,
    }
    _file().write_text(json.dumps(dict([*notes.items()][-_MOST_NOTES:])), encoding="utf-8")


def _is_idle(event: Event, note: dict[str, Any]) -> bool:
    if not 0 <= time.time() - note["time"] < _TRUSTED_SECONDS:
        return False
    if any(_stamp(path) != stamp for path, stamp in dict(note["stamps"]).items()):
        return False
    if note["homes"] and bell.may_have_news(event.listener):
        return False
    if event.may_break_a_lock and _is_in_a_store(event.files):
        return False
    call = event.call(note["bases"])
    for home in note["homes"]:
        history, cache = _reader(home, "history.db"), _reader(home, "cache.db")
        if (
            history(f"{_MARK} WHERE name = 'epoch'") != cache("SELECT mark FROM state")
            or any(guard.pattern_for(call) for guard in guards_in_force(history))
            or matches_of(cache, call)
        ):
            return False
    return True


def _is_in_a_store(files: list[Path]) -> bool:
    """In any, since a lock also holds against the sessions of other projects."""
    registry = _reader(data_home(), "stores.db")
    folders = (bytes(folder) for file in files for folder in file.parents)
    return any(registry("SELECT 1 FROM stores WHERE root = ?", folder) for folder in folders)


def _reader(home: str | Path, name: str) -> Callable[..., list[Any]]:
    """Read-only, so that it neither makes a missing file nor checkpoints one as it closes."""
    connection = sqlite3.connect(f"{Path(home, name).as_uri()}?mode=ro", timeout=0, uri=True)
    return lambda sql, *parameters: connection.execute(sql, parameters).fetchall()


def _key(event: Event, options: Sequence[str | None]) -> str:
    """All that decides which stores are the session's."""
    session = (event.client.name, str(event.start_folder), event.text("agent_type"))
    return json.dumps([_FORMAT, *session, *options, *map(os.environ.get, _VARIABLES)])


def _stamp(path: str | Path) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


def _notes() -> Any:
    return json.loads(_file().read_bytes())


def _file() -> Path:
    return data_home() / "hook-shortcuts.json"
