"""Taking entries out of the agent's sight, and bringing them back from the archive.

The archive's index keeps their lines as they were written, under their headings, so that a
copy of the folder without its history can still restore them.
"""

import posixpath
from collections.abc import Collection

from memtend.folder import index_edit
from memtend.folder.index import mentions
from memtend.folder.layout import (
    ARCHIVE,
    ARCHIVE_INDEX,
    INDEX,
    archived_path,
    free_path,
    is_archived,
    live_path,
)
from memtend.folder.links import Resolver, rebase, retarget
from memtend.history.records import Change
from memtend.store import index_lines
from memtend.store.draft import Draft


def archive(draft: Draft, references: Collection[str]) -> None:
    moves = {}
    for path in dict.fromkeys(draft.live_entry(each, "archive").path for each in references):
        moves[path] = free_path(archived_path(path), draft.is_taken)
        draft.move(path, moves[path])
    _keep_lines(draft, moves)
    index_lines.unlist(draft, moves)
    draft.describe("archive", list(moves))


def prune(draft: Draft, references: Collection[str]) -> None:
    paths = list(dict.fromkeys(draft.entry(reference, "prune").path for reference in references))
    for path in paths:
        draft.write(path, None)
    unlist_anywhere(draft, paths)


def unlist_anywhere(draft: Draft, paths: Collection[str]) -> None:
    index_lines.unlist(draft, [path for path in paths if not is_archived(path)])
    _drop_lines(draft, [path for path in paths if is_archived(path)])


def unarchive(draft: Draft, paths: Collection[str]) -> None:
    departures: dict[Change, str] = {}
    unrecorded: dict[str, str] = {}
    for path in paths:
        departure = _archiving_of(draft, path)
        home = free_path(departure.moved_from if departure else live_path(path), draft.is_taken)
        draft.move(path, home)
        if departure:
            departures[departure] = home
        else:
            unrecorded[listed_as(path)] = home
    index_lines.relist(draft, departures)
    if unrecorded and (index := draft.main_index()):
        index_lines.relist_from(draft, index, draft.read(ARCHIVE_INDEX) or "", unrecorded)
    _drop_lines(draft, paths)


def listed_as(path: str) -> str:
    """How the archive's index names an archived file: as if it were back at the top."""
    return posixpath.splitext(path.removeprefix(ARCHIVE))[0] + ".md"


def _archiving_of(draft: Draft, path: str) -> Change | None:
    moves = (change for change in draft.history.of_entry(path) if change.moved_from)
    return next((change for change in moves if not is_archived(change.moved_from)), None)


def _keep_lines(draft: Draft, moves: dict[str, str]) -> None:
    names = [listed_as(path) for path in moves.values()]
    resolver = draft.resolver(names)
    kept = draft.read(ARCHIVE_INDEX) or ""
    for index in draft.indexes():
        lines = index_edit.reinstate_all("", draft.text(index), index, resolver, moves)
        lines = rebase(lines, index, INDEX, resolver)
        for old, name in zip(moves, names, strict=True):
            if name != old:
                lines = retarget(lines, INDEX, resolver, old, name)
        kept = index_edit.reinstate_all(kept, lines, INDEX, resolver, names)
    draft.write(ARCHIVE_INDEX, kept or None, incidental=True)


def _drop_lines(draft: Draft, paths: Collection[str]) -> None:
    if not paths or (text := draft.read(ARCHIVE_INDEX)) is None:
        return
    archived = draft.catalog.entries(archived=True)
    names = {listed_as(path): "" for path in paths}
    resolver = Resolver((names | {listed_as(entry.path): entry.name for entry in archived}).items())
    text = index_edit.remove_entries(text, INDEX, resolver, names)
    only_headings = all(line.startswith("#") for line in text.splitlines() if line.strip())
    is_spent = only_headings and not mentions(text, INDEX, resolver)
    draft.write(ARCHIVE_INDEX, None if is_spent else text, incidental=True)
