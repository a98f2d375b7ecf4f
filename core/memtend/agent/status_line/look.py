"""Finding a session's memory and comparing it with history, without opening the store."""

import os
import sqlite3
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memtend.base.characters import decode
from memtend.base.environment import data_folder
from memtend.base.filenames import as_on_disk
from memtend.base.paths import real_path
from memtend.base.quick_reads import reader, stamp
from memtend.folder.discovery import claude_settings_files, locate
from memtend.folder.index import measure
from memtend.folder.layout import is_instruction_file, main_index
from memtend.folder.owners import owner_of
from memtend.folder.scan import link_in, read_file, read_target, survey

# Of files, and of folders. Each costs every later call a system call.
_MOST_STAMPS = 150
# More than this were copied or restored in bulk, and are most likely what they were.
_MOST_COMPARED = 2_000


class Look(NamedTuple):
    """It is true while the files in `stamps` keep theirs.

    `new` counts the changes that the history in `home` lacked at its `revision`.
    """

    stamps: dict[str, int]
    home: str = ""
    fullness: float | None = None
    new: int = 0
    revision: int | None = None


def look(start: str, folder: str) -> Look:
    stamps: dict[str, int] = {}

    def watch(*paths: Path) -> None:
        stamps.update((str(path), stamp(str(path))) for path in paths)

    watch(Path(data_folder(), "stores"))
    if folder:
        project, looked = None, [Path(folder)]
    else:
        watch(*claude_settings_files(Path(start)))
        _, project, looked, _ = locate(Path(start))
    watch(*looked)
    for root in (as_on_disk(real_path(each)) for each in looked):
        # A known folder that is gone counts: its files' deletion is news.
        if (home := _home_of(root)) or root.is_dir():
            break
    else:
        return Look(stamps)
    files, folders = survey(root)
    index = None if owner_of(root, project).is_other else main_index(files)
    watched = [*folders[:_MOST_STAMPS], *islice(files, _MOST_STAMPS), index or ""]
    watch(*(root / path for path in watched))
    found = Look(stamps, home, _fullness(root, index) if index else None)
    with suppress(sqlite3.Error):
        return _with_changes(found, root, files) if home else found
    return found


def _home_of(root: Path) -> str:
    with suppress(sqlite3.Error):
        registry = reader(data_folder(), "stores.db")
        for (id,) in registry("SELECT id FROM stores WHERE root = ?", bytes(root)):
            return os.path.join(data_folder(), "stores", id)
    return ""


def _fullness(root: Path, index: str) -> float | None:
    reading = read_file(root, index)
    data = reading and (read_target(reading.problem) if link_in(reading.problem) else reading.data)
    return None if data is None else measure(decode(data)).fraction


def _with_changes(found: Look, root: Path, files: dict[str, int]) -> Look:
    """Before memtend's first look there are none: what it finds then is no news."""
    from memtend.history.blobs import hash_of

    history = reader(found.home, "history.db")
    history("BEGIN")
    [(revision,)] = history("SELECT max(revision) FROM heads")
    if not history("SELECT 1 FROM facts WHERE name = 'found'"):
        return found
    heads = history("SELECT path, stamp, blob FROM heads WHERE blob OR problem != ''")
    known = {path for path, _, _ in heads if not is_instruction_file(path)}
    new = len(known ^ files.keys())
    touched = ((path, blob) for path, old, blob in heads if blob and files.get(path, old) != old)
    for path, blob in islice(touched, _MOST_COMPARED):
        if (reading := read_file(root, path)) and reading.data is not None:
            same = "SELECT 1 FROM blobs WHERE id = ? AND hash = ?"
            new += not history(same, blob, hash_of(reading.data))
    return found._replace(new=new, revision=revision)
