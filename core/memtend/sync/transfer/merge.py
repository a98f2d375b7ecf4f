"""Taking in another store's files, attachments and history, overwriting nothing."""

import filecmp
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from memtend.base.characters import counted, decode, encode
from memtend.base.errors import MemtendError
from memtend.base.paths import real_path
from memtend.folder.atomic import staging_file
from memtend.folder.handoff_notes import holds_notes, merge_notes
from memtend.folder.index_edit import join, line_set
from memtend.folder.layout import ARCHIVE_INDEX, AUDIT, INDEX, free_path, is_archived, kind_of
from memtend.folder.links import Resolver
from memtend.history.audits import Audits
from memtend.history.history import History
from memtend.history.records import Change, Head, Operation
from memtend.store.archive import listed_as
from memtend.store.draft import Draft
from memtend.store.registry import require_writable
from memtend.store.store import Store
from memtend.sync.changes import after_the_merge
from memtend.sync.transfer.bundle import Bundle, BundledHistory
from memtend.sync.transfer.placement import Placement, is_joined

Outcome = Literal["add", "rename", "merge", "copy", "same"]


class IncomingFile(NamedTuple):
    """What comes of the file at `source` in the other store. `path` is where it is in this one."""

    outcome: Outcome
    source: str
    path: str


class Preview(NamedTuple):
    """`versions`, `reports` and `sessions` count what is offered. Some may be here already."""

    arrivals: list[IncomingFile]
    left_out: dict[str, str]
    versions: int
    reports: int
    sessions: int

    @property
    def is_empty(self) -> bool:
        has_more = self.versions or self.reports or self.sessions
        return not has_more and all(each.outcome == "same" for each in self.arrivals)


def merge_preview(store: Store, bundle: Bundle) -> Preview:
    require_writable(store.root)
    store.catch_up()
    arrivals, _ = _plan(Draft(store), bundle)
    copies = _plan_copies(bundle.tree.others, store.root)
    arrivals += [
        IncomingFile("copy" if path in copies else "same", path, copies.get(path, path))
        for path in bundle.tree.others
    ]
    past = bundle.past
    return Preview(
        arrivals,
        bundle.tree.left_out,
        versions=sum(map(len, past.logs.values())) if past else 0,
        reports=len(past.reports) if past else 0,
        sessions=len(bundle.transcripts),
    )


def merge(store: Store, bundle: Bundle, action: str, origin: str) -> Operation:
    """The memory files arrive as one step for undo. `origin` says where from, for its summary."""

    def plan(draft: Draft) -> None:
        arrivals, placement = _plan(draft, bundle)
        if bundle.past:
            _inherit(store.history, bundle.past, placement)
        ages = {
            each.path: bundle.created.get(each.source) or texts[each.source].modified_ns / 1e9
            for each in arrivals
        }
        _keep_ages(store.history, ages)
        changed = sum(each.outcome != "same" for each in arrivals)
        draft.summary = f"{action} {counted(changed, 'file')} from {origin}"

    texts, others = bundle.tree.texts, bundle.tree.others
    with store.lock.transaction():
        copies = _plan_copies(others, store.root)
        operation = store.perform(action, plan)
        with after_the_merge():
            _copy_files(others, store.root, copies)
            _make_folders(store.root, bundle.tree.folders)
            if bundle.past:
                _inherit_reports(store, bundle.past)
            store.catch_up()
    return operation


def _plan(draft: Draft, bundle: Bundle) -> tuple[list[IncomingFile], Placement]:
    theirs = bundle.tree.texts
    reserved = [*bundle.tree.others, *(bundle.past.logs if bundle.past else ())]
    placement = Placement(draft, {path: file.text for path, file in theirs.items()}, reserved)
    outcomes: dict[str, Outcome] = dict.fromkeys(placement.held, "same")
    to_join = []
    for path in sorted(theirs.keys() - placement.held):
        place = placement.places[path]
        if is_joined(path) and draft.is_taken(place):
            to_join.append(path)
        else:
            text, modified_ns = placement.text(path), theirs[path].modified_ns
            draft.write(place, text, modified_ns=modified_ns, incidental=is_joined(path))
            outcomes[path] = "add" if place == path else "rename"
    live, archived = _resolvers(draft) if to_join else (Resolver(()), Resolver(()))
    for path in to_join:
        place = placement.places[path]
        ours = draft.text(place)
        resolver = archived if place == ARCHIVE_INDEX else live
        # Equal indexes can still be about different entries, one of which got a suffix.
        is_same = ours == theirs[path].text and holds_notes(path)
        text = ours if is_same else _joined(place, ours, placement.text(path), resolver)
        outcomes[path] = "same" if text == ours else "merge"
        modified_ns = max(draft.modified_ns(place) or 0, theirs[path].modified_ns)
        if text != ours:
            draft.write(place, text, modified_ns=modified_ns, incidental=True)
    draft.plan()  # Refuses what cannot be written, before history takes in anything.
    return [
        IncomingFile(outcomes[path], path, placement.places[path]) for path in theirs
    ], placement


def _resolvers(draft: Draft) -> tuple[Resolver, Resolver]:
    """For the live entries and for the archived ones, each with those that are arriving."""
    arriving = draft.written()
    archived = [entry.path for entry in draft.catalog.entries(archived=True)]
    archived += filter(is_archived, arriving)
    live = draft.resolver(path for path in arriving if not is_archived(path))
    return live, Resolver((listed_as(path), "") for path in archived)


def _joined(path: str, ours: str, theirs: str, resolver: Resolver) -> str:
    """`ours`, with what only `theirs` says. The resolver knows the entries of both."""
    if holds_notes(path) and line_set(ours) and not line_set(theirs) <= line_set(ours):
        return merge_notes("", ours, theirs, _both)
    return join(ours, theirs, INDEX if path == ARCHIVE_INDEX else path, resolver)


def _both(ours: list[str], theirs: list[str]) -> list[str]:
    known = set(ours)
    return ours + [line for line in theirs if line not in known or not line.strip()]


def _plan_copies(files: Mapping[str, Path], root: Path) -> dict[str, str]:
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


def _copy_files(files: Mapping[str, Path], root: Path, copies: Mapping[str, str]) -> None:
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


def _make_folders(root: Path, folders: Iterable[str]) -> None:
    """Create the missing folders. Each must be listed after the one that holds it."""
    for folder in (root / path for path in folders):
        if real_path(folder) == folder and not folder.exists():
            folder.mkdir()


def _require_plain_folders(root: Path, folders: Iterable[Path]) -> None:
    for folder in (root / path for path in folders):
        if folder.is_symlink() or folder.is_file():
            raise MemtendError(
                f"{folder} is a link or a file, and a folder of that name is coming. Rename it."
            )


def _inherit(history: History, past: BundledHistory, placement: Placement) -> None:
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


def _inherit_reports(store: Store, past: BundledHistory) -> None:
    audits = Audits(store.history.database)
    about = {f"{AUDIT}/{name}": (session, parent) for session, parent, name in past.audited}
    forgotten = {path for path, sessions in about.items() if audits.is_forgotten(*sessions)}
    wanted = {path: file for path, file in past.reports.items() if path not in forgotten}
    copies = _plan_copies(wanted, store.home)
    _copy_files(wanted, store.home, copies)
    for path in about.keys() & copies.keys():
        reference = copies[path].removeprefix(f"{AUDIT}/")
        if reference.partition("/")[0] not in audits.references(about[path][0]):
            audits.put(*about[path], reference)


def _places(
    history: History, past: BundledHistory, placement: Placement, known: Collection[str]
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
    history: History, past: BundledHistory, placement: Placement, path: str, place: str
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


def _keep_ages(history: History, created: Mapping[str, float]) -> None:
    """A file is as old as the oldest that either store knows of it."""
    heads = [history.heads.get(path) for path in created]
    with history.database.transaction():
        history.heads.put(
            head._replace(created=created[head.path])
            for head in heads
            if not head.present or created[head.path] < head.created
        )
