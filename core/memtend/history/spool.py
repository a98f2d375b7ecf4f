"""What hooks saw the agent write, kept until someone who holds the store's lock can log it.

Each save is a file of its own, so leaving one takes no lock.
"""

import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# A change older than this, in seconds, was not made by the tool call that has just ended.
JUST_NOW = 60
CHANGES_SEARCHED = 500

# Seconds after which a file that cannot be read is no longer being written: its hook was killed.
_ABANDONED_AFTER = 60


class Save(NamedTuple):
    """One file after a tool call. `text` is None if there was none to read.

    `modified_ns` is the mtime that the hook found, and `replaced` says that the file held another
    text by then. `added` is set if the call did not give the whole text: it is a line that the
    call put in, or empty.
    """

    time: float
    session: str
    path: str
    text: str | None
    modified_ns: int
    replaced: bool = False
    added: str | None = None


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def put(self, save: Save, name: str = "") -> None:
        self.folder.mkdir(exist_ok=True)
        name = name or f"{time.time_ns():020}-{os.urandom(4).hex()}"
        (self.folder / name).write_text(json.dumps(save), encoding="ascii")

    def names(self) -> list[str]:
        """Oldest first."""
        try:
            return sorted(os.listdir(self.folder))
        except FileNotFoundError:
            return []

    def get(self, name: str) -> Save | None:
        """None if it is gone, or not whole."""
        file = self.folder / name
        try:
            return Save(*json.loads(file.read_bytes()))
        except (OSError, ValueError, TypeError):
            with suppress(OSError):
                if abs(time.time() - file.stat().st_mtime) > _ABANDONED_AFTER:
                    file.unlink()
            return None

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            (self.folder / name).unlink(missing_ok=True)
