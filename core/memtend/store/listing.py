"""Keeping the indexes in step as entries come and go."""

import posixpath
from collections.abc import Collection, Iterator, Mapping

from memtend.base.errors import MemtendError
from memtend.folder import index_edit
from memtend.folder.entry import Entry
from memtend.folder.index import mentions
from memtend.folder.layout import INDEX, kind_of, main_index
from memtend.folder.links import retarget
from memtend.history.records import Change
from memtend.store.draft import Draft

# How far back to look for the line of an entry that another program deleted.
_VERSIONS_SEARCHED = 200


def index_for(draft: Draft, path: str) -> str | None:
    """The index of the nearest folder that has one, such as a role's."""
    indexes = draft.indexes()
    folder = posixpath.dirname(path)
    while folder and not main_index(indexes, folder):
        folder = posixpath.dirname(folder)
    return main_index(indexes, folder)


def list_entries(draft: Draft, entries: Collection[Entry]) -> None:
    """Give each entry a line, starting an index if there is none."""
    resolver = draft.resolver(entry.path for entry in entries)
    for entry in entries:
        index = index_for(draft, entry.path) or INDEX
        text = index_edit.add_line(
            draft.read(index) or "",
            index,
            resolver,
            path=entry.path,
            title=entry.name,
            hook=entry.description,
            type=entry.type,
        )
        draft.write(index, text, incidental=True)


def add_to_index(draft: Draft, references: Collection[str]) -> None:
    entries = {draft.live_entry(reference, "index") for reference in references}
    unlisted = sorted(entry for entry in entries if not entry.indexed)
    if not unlisted:
        raise MemtendError("That is in the index already.")
    list_entries(draft, unlisted)
    draft.describe("index", [entry.path for entry in unlisted])


def set_hook(draft: Draft, path: str, hook: str) -> None:
    resolver = draft.resolver()
    for index in draft.catalog.indexes_naming(path):
        text = index_edit.set_hook(draft.text(index), index, resolver, path, hook)
        draft.write(index, text, incidental=True)


def unlist(draft: Draft, paths: Collection[str]) -> None:
    resolver = draft.resolver(paths)
    for index in draft.indexes():
        text = index_edit.remove_entries(draft.text(index), index, resolver, paths)
        draft.write(index, text, incidental=True)


def relist(draft: Draft, departures: Mapping[Change, str]) -> None:
    """Put back the lines that entries had until they left, for each at its given new path."""
    by_cause: dict[int, dict[str, str]] = {}
    for change, path in departures.items():
        cause = change.operation if change.by_memtend else 0
        by_cause.setdefault(cause, {})[change.moved_from or change.path] = path
    # The last to leave returns first, which finds its neighbours as it left them.
    for cause, moves in sorted(by_cause.items(), reverse=True):
        waiting = dict(moves)
        for index, earlier in _earlier_indexes(draft, cause):
            for path in relist_from(draft, index, earlier, waiting):
                # One operation may have taken lines from several indexes. After another
                # program's deletion, only the latest line that the entry had comes back.
                if not cause:
                    del waiting[path]
            if not waiting:
                break


def relist_from(draft: Draft, index: str, earlier: str, moves: Mapping[str, str]) -> set[str]:
    """Copy the lines of `moves`' old paths from an earlier text. Returns those that it named."""
    resolver = draft.resolver([*moves, *moves.values()])
    named = {mention.path for mention in mentions(earlier, index, resolver)} & moves.keys()
    for old in named:
        if moves[old] != old:
            earlier = retarget(earlier, index, resolver, old, moves[old])
    if named and (text := draft.read(index)) is not None:
        paths = [moves[old] for old in named]
        text = index_edit.reinstate_all(text, earlier, index, resolver, paths)
        draft.write(index, text, incidental=True)
    return named


def _earlier_indexes(draft: Draft, operation: int) -> Iterator[tuple[str, str]]:
    """The indexes as they were before that operation or, for 0, their past versions."""
    history = draft.history
    indexes = draft.indexes()
    if operation:
        changes = [change for change in history.of_operation(operation) if change.path in indexes]
    else:
        yield from ((index, draft.text(index)) for index in indexes)
        versions = (history.of_entry(index, _VERSIONS_SEARCHED) for index in indexes)
        changes = sorted((change for found in versions for change in found), reverse=True)
    for change in changes:
        if kind_of(change.path) == "index":
            yield change.path, history.text(change.before)
