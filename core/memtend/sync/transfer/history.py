"""Giving a store the attachments, history and usage of the files that it takes from another."""

import filecmp
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from memtend.base.characters import decode, encode
from memtend.base.errors import MemtendError
from memtend.folder.atomic import staging_file
from memtend.folder.layout import AUDIT, free_path, kind_of
from memtend.history.audits import Audits
from memtend.history.history import History
from memtend.history.records import Change, Head
from memtend.store.store import Store
from memtend.sync.transfer.bundle import Past
from memtend.sync.transfer.placement import Placement


def plan_copies(files: Mapping[str, Path], root: Path) -> dict[str, str]:
    """The path under `root` for each of the files that it does not hold yet."""
    copies = {}
    for path, file in files.items():
        _require_plain_folders(root, Path(path).parents[:-1])

        def is_anothers(candidate: str, path: str = path, file: Path = file) -> bool:
            there = root / candidate
            if there.is_file() and filecmp.cmp(file, there, shallow=False):
                return False
            return os.path.lexists(there) or (candidate != path and candidate in files)

        if not (root / (place := free_path(path, is_anothers))).exists():
            copies[path] = place
    return copies


def copy_files(files: Mapping[str, Path], root: Path, copies: Mapping[str, str]) -> None:
    """Copy the files with their mtimes, but not their modes: nothing arrives executable."""
    for path, place in copies.items():
        staged = staging_file(root, place, 0)
        staged.parent.mkdir(parents=True, exist_ok=True)
        staged.unlink(missing_ok=True)
        try:
            shutil.copyfile(files[path], staged)
            modified_ns = files[path].stat().st_mtime_ns
            os.utime(staged, ns=(modified_ns, modified_ns))
            staged.replace(root / free_path(place, lambda each: os.path.lexists(root / each)))
        finally:
            staged.unlink(missing_ok=True)


def make_folders(root: Path, folders: Iterable[str]) -> None:
    """Create the missing folders. Each must be listed after the one that holds it."""
    for folder in (root / path for path in folders):
        if Path(os.path.realpath(folder)) == folder and not folder.exists():
            folder.mkdir()


def _require_plain_folders(root: Path, folders: Iterable[Path]) -> None:
    for folder in (root / path for path in folders):
        if folder.is_symlink() or folder.is_file():
            raise MemtendError(
                f"{folder} is a link or a file, and a folder of that name is coming. Rename it."
            )


def inherit(history: History, past: Past, placement: Placement) -> None:
    """Take in the logs and usage. Call it before the files arrive, so that arriving comes last."""
    with history.database.transaction():
        known = set(history.heads.paths())
        places = _places(history, past, placement, known)
        new = []
        for path, place in places.items():
            changes = list(_unrecorded(history, past, placement, path, place))
            names = {name for change in changes for name in (change.path, change.moved_from)}
            # Earlier names would cross the past of this store's own files.
            if place != path or names & known:
                changes = [change._replace(path=place, moved_from="") for change in changes]
            new += changes
        history.append(sorted(new, key=lambda change: change.id), together=False)
        history.heads.put(Head(path) for path in {change.path for change in new} - known)
        used = (use for use in past.uses if use.path in places)
        history.usage.inherit(use._replace(path=places[use.path]) for use in used)


def inherit_reports(store: Store, past: Past) -> None:
    audits = Audits(store.history.database)
    about = {f"{AUDIT}/{name}": (session, parent) for session, parent, name in past.audited}
    forgotten = {path for path, sessions in about.items() if audits.is_forgotten(*sessions)}
    wanted = {path: file for path, file in past.reports.items() if path not in forgotten}
    copies = plan_copies(wanted, store.home)
    copy_files(wanted, store.home, copies)
    for path in about.keys() & copies.keys():
        reference = copies[path].removeprefix(f"{AUDIT}/")
        if reference.partition("/")[0] not in audits.references(about[path][0]):
            audits.put(*about[path], reference)


def _places(
    history: History, past: Past, placement: Placement, known: Collection[str]
) -> dict[str, str]:
    """The path here for each log. A deleted file's log must not join that of another file."""
    places = {path: place for path, place in placement.places.items() if path in past.logs}
    taken = {*known, *past.logs, *placement.places.values()}
    for path in sorted(past.logs.keys() - places.keys()):
        log = past.logs[path]

        def is_anothers(candidate: str, path: str = path, first: Change = log[0]) -> bool:
            if candidate not in known:
                return candidate != path and candidate in taken
            return first.time not in {change.time for change in history.of_entry(candidate)}

        place = free_path(path, is_anothers)
        if log[-1].after is None and not history.heads.get(place).present:
            places[path] = place
            taken.add(place)
    return places


def _unrecorded(
    history: History, past: Past, placement: Placement, path: str, place: str
) -> Iterator[Change]:
    """The changes to `path` that the log of `place` lacks, with their texts stored."""
    recorded = {(change.time, change.action) for change in history.of_entry(place)}
    stored: dict[int | None, int | None] = {None: None}
    latest = None
    for change in past.logs[path]:
        if (change.time, change.action) in recorded:
            continue
        for version in (change.before, change.after):
            if version is not None and version not in stored:
                data = past.version(version)
                if kind_of(path) == "index":
                    data = encode(placement.relinked(path, decode(data)))
                latest = stored[version] = history.blobs.put(data, latest)
        yield change._replace(
            before=stored[change.before],
            after=stored[change.after],
            seen=True,
            by_memtend=False,
            inherited=True,
        )


def keep_ages(history: History, created: Mapping[str, float]) -> None:
    """A file is as old as the oldest that either store knows of it."""
    heads = [history.heads.get(path) for path in created]
    with history.database.transaction():
        history.heads.put(
            head._replace(created=created[head.path])
            for head in heads
            if not head.present or created[head.path] < head.created
        )
