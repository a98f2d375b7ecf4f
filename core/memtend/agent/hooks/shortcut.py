"""Telling that a tool call concerns no store, in little more time than Python takes to start.

Whenever a hook finds a session's stores the long way, it leaves a note of where their databases
are. The next one asks those directly. On any doubt at all, it too takes the long way.

Neither this module nor what it imports may load `typing` or `pathlib`, which would each take a
third of the time that there is.
"""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Sequence

from memtend.agent.hooks.payload import Payload
from memtend.base.environment import config_folder, data_folder
from memtend.base.news_token import may_have_news
from memtend.base.quick_reads import keep_note, notes_in, reader, stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memtend.machine.clients import Client

_FORMAT = 1
# A client's settings can lead to other stores, and nothing here sees that.
_TRUSTED_SECONDS = 600
_NOTES = "hook-shortcuts.json"
_VARIABLES = ("MEMTEND_DIR", "MEMTEND_ROLE", "CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR", "HOME")
_MARK = """SELECT value || ':' || (SELECT coalesce(max(revision), 0) FROM heads)
    FROM facts WHERE name = 'epoch'"""


def is_idle(payload: Payload, client: str, options: Sequence[str | None]) -> bool:
    """True only if the answer to a tool's event is surely nothing. `options` are the hook's."""
    try:
        return _is_idle(payload, notes_in(_NOTES)[_key(payload, client, options)])
    except (OSError, ValueError, LookupError, TypeError, sqlite3.Error):
        return False


def stamps_of(folders: Iterable[os.PathLike[str]]) -> dict[str, int]:
    """What changes when an entry comes or goes, or a store does. Take it before catching up."""
    ours = (os.path.join(data_folder(), "stores"), os.path.join(config_folder(), "config.toml"))
    return {path: stamp(path) for path in (*ours, *map(os.fspath, folders))}


def leave_note(
    payload: Payload,
    client: "Client",
    options: Sequence[str | None],
    *,
    homes: list[str],
    bases: list[str],
    stamps: dict[str, int],
) -> None:
    moments = {name: it for name, it in client.events.items() if it in ("call", "tool", "failure")}
    note: dict[str, object] = {
        "time": time.time(),
        "homes": homes,
        "bases": bases,
        "stamps": stamps,
    }
    note |= {"moments": moments, "can_tell": client.can_tell}
    keep_note(_NOTES, _key(payload, client.name, options), note)


def _is_idle(payload: Payload, note: "dict[str, Any]") -> bool:
    is_after = note["moments"][payload.name] == "tool"
    if payload.own_tool or payload.error or (is_after and payload.may_leave_a_trace):
        return False
    if not 0 <= time.time() - note["time"] < _TRUSTED_SECONDS:
        return False
    if any(stamp(path) != old for path, old in dict(note["stamps"]).items()):
        return False
    if note["homes"] and may_have_news(payload.listener):
        return False
    if is_after and note["can_tell"]:
        return True
    if payload.may_break_a_lock and _may_be_in_a_store(payload.file_names):
        return False
    return not _may_match(payload, note["homes"], note["bases"])


def _may_match(payload: Payload, homes: list[str], bases: list[str]) -> bool:
    from memtend.search.triggers import matches_of

    call = payload.call(bases)
    for home in homes:
        history, cache = reader(home, "history.db"), reader(home, "cache.db")
        armed = (
            each for (row,) in history("SELECT triggers FROM guards") for each in json.loads(row)
        )
        is_behind = history(_MARK) != cache("SELECT mark FROM state")
        if is_behind or any(call.matches(*each) for each in armed) or matches_of(cache, call):
            return True
    return False


def _may_be_in_a_store(files: list[str]) -> bool:
    """In any, since a lock also holds against other projects' sessions, and in any spelling."""
    rows = reader(data_folder(), "stores.db")("SELECT root FROM stores")
    roots = tuple(os.fsdecode(root).lower() for (root,) in rows)
    return any(not file.isascii() or file.lower().startswith(roots) for file in files)


def _key(payload: Payload, client: str, options: Sequence[str | None]) -> str:
    """All that decides which stores are the session's."""
    session = (os.getcwd(), payload.text("cwd"), payload.text("agent_type"))
    return json.dumps([_FORMAT, client, *session, *options, *map(os.environ.get, _VARIABLES)])
