"""Telling a project's store which instruction files to keep the history of, and may write.

Only Markdown files are followed: an import may name `.env` or a key, which history must not copy.
"""

import json
import os
import re
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtend.base.characters import printable
from memtend.base.errors import BusyError, MemtendError
from memtend.base.paths import abbreviate
from memtend.folder.discovery import checkout_of, managed_folder, project_root
from memtend.folder.layout import is_memory_file, name_problem
from memtend.folder.scan import UNSURE, quick_stamp, stamp_of
from memtend.history.instruction_files import Followed
from memtend.history.records import Head
from memtend.store.registry import StrPath, resolved
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.machine.instruction_files import InstructionFile, Instructions

MARKDOWN = (".md", ".markdown", ".mdc", ".mdx")

_LAST_LOOKS = "instruction places"
# No stamp is this, so a place that changed while it was being read is read again.
_UNSETTLED = -1
_CLOCK_TICK = 0.02
# A larger first index is not started just for the sake of instruction files.
_FIRST_LOOK = 300


class _Look(NamedTuple):
    """`stamps` are of the places where a change would change what loads."""

    time: float = 0.0
    stamps: Mapping[str, int] = {}


def follow(
    store: Store, start: Path | None = None, *, nested: bool = False
) -> dict[str, "Instructions"]:
    """Follow what each client loads in `start`, and return that by the client's name.

    The global store and a role's follow nothing. `nested` takes a search of the project.
    """
    from memtend.machine.clients import CLIENTS
    from memtend.machine.instruction_files import load_instructions

    start = resolved(start) if start else checkout_for(store)
    last, began = _last_looks(store).get(str(start), _Look()), time.time()
    is_own = is_project_store(store)
    loaded = {name: load_instructions(start, name, nested=nested) for name in CLIENTS if is_own}
    files = [file for each in loaded.values() for file in each.files]
    rows = _rows(store, files, start)
    # A search has looked in far more places than are worth watching.
    watched = [load_instructions(start, name) for name in loaded] if nested else loaded.values()
    stamps = {str(place): _settled(place, began) for each in watched for place in _places(each)}
    history = store.history
    with history.database.transaction():
        if nested:
            _drop_unloaded(store, start, rows)
        new = _add(store, rows, {it.real.as_posix() for it in files if _has_appeared(it, last)})
        looks = {key: look for key, look in _last_looks(store).items() if os.path.isdir(key)}
        history.set_fact(_LAST_LOOKS, json.dumps(looks | {str(start): _Look(began, stamps)}))
    _record(store, new)
    return loaded


def follow_if_changed(store: Store, start: Path | None = None) -> bool:
    """`follow`, if anything that decides what loads has changed since. Returns whether it had."""
    start = resolved(start) if start else checkout_for(store)
    last = _last_looks(store).get(str(start))
    if last and all(_stamp(place) == stamp for place, stamp in last.stamps.items()):
        return False
    follow(store, start)
    return True


def follow_file(
    store: Store, file: StrPath, start: Path | None = None, *, is_new: bool = False
) -> str:
    """Follow a file that a client loads, or would if it were there. Returns its path in history.

    That is relative for a file of the memory folder. `is_new`: it has only just been created.
    """
    from memtend.machine.clients import CLIENTS
    from memtend.machine.instruction_files import load_instructions

    named, real = Path(os.path.abspath(os.path.expanduser(file))), resolved(file)
    if inside := _in_folder(store, real):
        return inside
    if store.history.instruction_files.get(path := real.as_posix()):
        return path
    if not is_project_store(store):
        raise MemtendError("Instruction files belong with a project's own memory, not this one.")
    start = resolved(start) if start else checkout_for(store)
    base = loading_folder_within(resolved(named.parent) / named.name, start)
    for folder in dict.fromkeys((start, base)):
        for loaded in (load_instructions(folder, name) for name in CLIENTS):
            files = [*loaded.files, *_would_load(loaded, real)]
            if row := _rows(store, files, start).get(path):
                with store.history.database.transaction():
                    new = _add(store, {path: row}, [path] * (is_new or not real.exists()))
                _record(store, new)
                return path
    raise MemtendError(
        f"{abbreviate(named)} is not a Markdown file that a client loads in {abbreviate(start)}. "
        "`memtend context` lists those."
    )


def path_named(store: Store, reference: str) -> str:
    """The real path, if what the person typed leads to an instruction file. An entry goes first."""
    if not reference.lower().endswith(MARKDOWN) or printable(reference) != reference:
        return reference
    if name_problem(path := resolved(reference).as_posix()):
        return reference
    if not (os.path.lexists(path) or store.history.heads.get(path).created):
        return reference
    if not os.path.isabs(reference) and (
        os.path.lexists(store.root / reference) or store.history.heads.get(reference).created
    ):
        return reference
    with suppress(MemtendError):
        return follow_file(store, reference)
    return path if store.history.heads.get(path).created else reference


def checkout_for(store: Store) -> Path:
    """The store's project or, if the working folder is in a worktree of it, that worktree."""
    with suppress(OSError):  # The working folder may be gone.
        if project_root(Path.cwd()) == store.project:
            return checkout_of(Path.cwd())
    return store.project


def is_project_store(store: Store) -> bool:
    from memtend.machine.global_store import is_global
    from memtend.machine.roles import is_role_store

    return not (is_global(store) or is_role_store(store.root))


def loading_folder(file: Path) -> Path:
    """The folder in which a session would load this file from the start."""
    return Path(re.sub(r"/\.claude(?:/rules(?:/.*)?)?$", "", file.parent.as_posix()))


def loading_folder_within(file: Path, start: Path) -> Path:
    """`loading_folder`, or `start` for a file that is not below it."""
    folder = loading_folder(file)
    return folder if folder.is_relative_to(start) else start


def _last_looks(store: Store) -> dict[str, _Look]:
    """By the folder that was looked from: worktrees share a store."""
    try:
        looks = json.loads(store.history.fact(_LAST_LOOKS) or "{}")
        return {start: _Look(*look) for start, look in looks.items()}
    except (ValueError, TypeError):
        return {}


def _places(loaded: "Instructions") -> Iterator[Path]:
    yield from loaded.looked
    for folder in loaded.searched:
        yield folder
        yield from (Path(top, name) for top, names, _ in os.walk(folder) for name in names)


def _stamp(place: str) -> int:
    """Most places are empty, which one quick look tells."""
    return quick_stamp(place) and (stamp_of(Path(place)) or quick_stamp(place))


def _settled(place: Path, began: float) -> int:
    stamp = _stamp(str(place))
    with suppress(OSError):
        if began - _CLOCK_TICK < place.stat().st_ctime <= time.time():
            return _UNSETTLED
    return stamp


def _has_appeared(file: "InstructionFile", last: _Look) -> bool:
    """Whether it was surely missing at the last look. Reverting a new file deletes it."""
    if file.path != file.real:
        return False
    if (stamp := last.stamps.get(str(file.path))) is not None:
        return stamp == UNSURE
    is_in_rules = not file.importer and any(str(it) in last.stamps for it in file.path.parents)
    with suppress(OSError):
        return is_in_rules and file.path.stat().st_mtime > last.time - _CLOCK_TICK
    return False


def _rows(store: Store, files: "list[InstructionFile]", start: Path) -> dict[str, Followed]:
    """What may be followed. Importers come first, and what memory imports is left out."""
    chosen: dict[Path, InstructionFile] = {}
    of_memory = set()
    for file in files:
        if file.importer in of_memory or _in_folder(store, file.real):
            of_memory.add(file.path)
        elif file.real.suffix.lower() in MARKDOWN and not name_problem(file.real.as_posix()):
            chosen.setdefault(file.real, file)
    inodes = Counter(map(_inode, chosen))
    return {
        real.as_posix(): Followed(real.as_posix(), start.as_posix(), _why_read_only(file, inodes))
        for real, file in chosen.items()
        if not name_problem(start.as_posix())
    }


def _why_read_only(file: "InstructionFile", inodes: Mapping[object, int]) -> str:
    if file.is_read_only:
        return "Your organisation manages it."
    if inodes[_inode(file.real)] > 1:
        return "It is a hard link to another instruction file, and saving would part the two."
    if os.path.exists(file.real) and not os.access(file.real, os.W_OK):
        return "Its permissions do not let you write it."
    return ""


def _inode(file: Path) -> object:
    with suppress(OSError):
        if (status := file.stat()).st_nlink > 1:
            return status.st_dev, status.st_ino
    return file


def _in_folder(store: Store, file: Path) -> str:
    path = file.relative_to(store.root).as_posix() if store.root in file.parents else ""
    return path if is_memory_file(path) else ""


def _would_load(loaded: "Instructions", file: Path) -> "Iterator[InstructionFile]":
    from memtend.machine.instruction_files import InstructionFile

    is_place = file in map(resolved, loaded.looked)
    is_rule = file.suffix == ".md" and any(resolved(it) in file.parents for it in loaded.searched)
    if (is_place or is_rule) and not os.path.lexists(file):
        is_managed = resolved(managed_folder()) in file.parents
        yield InstructionFile(file, file, "managed" if is_managed else "project", "")


def _add(store: Store, rows: Mapping[str, Followed], missing: Collection[str]) -> list[str]:
    """Returns the paths that were not followed before. Those in `missing` will count as added."""
    history = store.history
    known = {each.path: each for each in history.instruction_files.all()}
    history.instruction_files.put(row for path, row in rows.items() if known.get(path) != row)
    new = [path for path in rows if path not in known]
    unheard_of = [p for p in new if p in missing and not history.heads.get(p).created]
    history.heads.put([Head(path, created=time.time()) for path in unheard_of])
    return new


def _drop_unloaded(store: Store, start: Path, loaded: Collection[str]) -> None:
    """A file that was deleted, or has changes to review, stays: it may be wanted back."""
    history = store.history
    kept = {*loaded, *history.unseen_paths()}

    def is_over(file: Followed) -> bool:
        if file.start == start.as_posix():
            return os.path.lexists(file.path)
        return not os.path.isdir(file.start)

    others = (each for each in history.instruction_files.all() if each.path not in kept)
    history.instruction_files.drop([each.path for each in others if is_over(each)])


def _record(store: Store, paths: list[str]) -> None:
    """Take in the first versions now, since the next write may come before the next look."""
    with suppress(BusyError):
        if paths and store.history.fact("found") is None:
            store.catch_up_within(_FIRST_LOOK)
        elif paths:
            store.catch_up(paths)
