"""Quick looks, for a process that has no time to import `typing` or `pathlib`, or open a store."""

import json
import os
import sqlite3

from memtend.base.environment import data_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_MOST_NOTES = 40


def reader(folder: str, name: str) -> "Callable[..., list[Any]]":
    """Read-only, so that it neither makes a missing database nor checkpoints one as it closes."""
    path = os.path.join(folder, name).replace(os.sep, "/")
    quoted = path.translate({ord(sign): f"%{ord(sign):x}" for sign in "%?#"})
    connection = sqlite3.connect(f"file:{quoted}?mode=ro", timeout=0, uri=True)
    return lambda sql, *parameters: connection.execute(sql, parameters).fetchall()


def stamp(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


def notes_in(name: str) -> "dict[str, Any]":
    """What earlier processes worked out, by key. Empty if the file is missing or torn."""
    try:
        with open(os.path.join(data_folder(), name), encoding="utf-8") as file:
            return dict(json.load(file))
    except (OSError, ValueError, TypeError):
        return {}


def keep_note(name: str, key: str, note: object, most: int = _MOST_NOTES) -> None:
    """It takes no lock: a note that is lost or torn costs one slower call."""
    others = [each for each in notes_in(name).items() if each[0] != key]
    with open(os.path.join(data_folder(), name), "w", encoding="utf-8") as file:
        file.write(json.dumps(dict([*others, (key, note)][-most:])))
