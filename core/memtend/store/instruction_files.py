"""Instruction files as a store sees them: outside its folder, but in its history."""

import hashlib
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memtend.base.paths import abbreviate
from memtend.folder.atomic import Write
from memtend.folder.entry import Entry
from memtend.folder.scan import Reading
from memtend.history.spool import JUST_NOW
from memtend.store.storage import Storage


def as_entry(store: Storage, path: str) -> Entry:
    """The file as of the last catch-up, for whatever shows entries."""
    head, file, project = store.history.heads.get(path), Path(path), store.known_project
    is_the_projects = project and project != Path.home() and project in file.parents
    return Entry(
        path,
        file.relative_to(project).as_posix() if project and is_the_projects else abbreviate(file),
        kind="instructions",
        created=head.created,
        modified=head.modified_ns / 1e9,
        problem=head.problem,
    )


def sign(store: Storage, writes: Iterable[Write]) -> None:
    """Leave word that the person is about to write these, for other stores that follow them."""
    for write in writes:
        if write.after is not None:
            with suppress(OSError):
                (note := _signature(store, write.path)).parent.mkdir(exist_ok=True)
                note.write_bytes(hashlib.sha256(write.after).digest())


def is_signed(store: Storage, path: str, reading: Reading) -> bool:
    """Whether this very write was the person's, through memtend in any store."""
    note = _signature(store, path)
    try:
        is_then = abs(min(reading.changed, time.time()) - note.stat().st_mtime) < JUST_NOW
        return is_then and note.read_bytes() == hashlib.sha256(reading.data or b"").digest()
    except OSError:
        return False


def _signature(store: Storage, path: str) -> Path:
    return store.registry.data_home / "signed" / hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
