"""Instruction files as a store sees them: outside its folder, but in its history."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memtend.base.paths import abbreviate
from memtend.folder.atomic import Write
from memtend.folder.entry import Entry
from memtend.history.records import Change
from memtend.history.spool import JUST_NOW
from memtend.store.storage import Storage

_LONGEST_RUN = 100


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
    """Leave word that the person is about to write these, for other stores that follow them.

    The note has the digests of a run of versions with nobody else's write between them.
    """
    for write in writes:
        note, before = _note(store, write.path), _digest(write.before)
        run = _run_in(note)
        run = run[-_LONGEST_RUN:] if run[-1:] == [before] else [before]
        with suppress(OSError):
            note.parent.mkdir(exist_ok=True)
            note.write_text(" ".join([*run, _digest(write.after)]))


def is_signed(store: Storage, change: Change, moment: float) -> bool:
    """Whether all of this change, which ended at `moment`, was the person's in some store."""
    note, blobs = _note(store, change.path), store.history.blobs
    if not (run := _run_in(note)) or change.action == "found":
        return False
    before, after = (_digest(blobs.get(it) if it else None) for it in (change.before, change.after))
    with suppress(OSError):
        return before in run and after == run[-1] and abs(moment - note.stat().st_mtime) < JUST_NOW
    return False


def _note(store: Storage, path: str) -> Path:
    return store.registry.data_home / "signed" / _digest(os.fsencode(path))


def _run_in(note: Path) -> list[str]:
    try:
        return note.read_text(errors="replace").split()
    except OSError:
        return []


def _digest(data: bytes | None) -> str:
    return "none" if data is None else hashlib.sha256(data).hexdigest()[:32]
