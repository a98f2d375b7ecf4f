"""Keeping the indexes in step as entries come and go."""

import posixpath
from collections.abc import Collection, Iterable, Mapping

from memtend.base.clock import MINUTE
from memtend.base.errors import MemtendError
from memtend.folder import index_edit
from memtend.folder.entry import TYPES, Entry
from memtend.folder.index import mentions
from memtend.folder.layout import INDEX, is_archived, kind_of, logs_among, main_index
from memtend.folder.links import Resolver, retarget_all
from memtend.history.history import History
from memtend.history.records import Change
from memtend.search.catalog import Catalog
from memtend.store.draft import Draft

# How far back to look for the line of an entry that another program deleted.
_VERSIONS_SEARCHED = 200
_LONGEST_WIPE = 10 * MINUTE
_TAKING_BACK = ("undo", "revert", "rewind", "draft")


def index_for(draft: Draft, path: str) -> str | None:
    """The index of the nearest folder that has one, such as a role's."""
    return _nearest(draft.indexes(), path)


def lacking_a_line(catalog: Catalog, entries: Iterable[Entry]) -> list[Entry]:
    """Those that no index names, although one should. A type shows that one was meant to."""
    unlisted = [] if catalog.owner.is_other else [each for each in entries if not each.indexed]
    if unlisted and catalog.is_index_all_prose():
        return [each for each in unlisted if each.type in TYPES]
    logs = logs_among(each.path for each in unlisted if not each.type)
    return [each for each in unlisted if each.path not in logs]


def list_entries(draft: Draft, entries: Collection[Entry]) -> None:
    """Give each entry a line, starting an index if there is none. Not all tools keep one."""
    if not draft.owner.lists_entries:
        return
    resolver = draft.resolver(entry.path for entry in entries)
    indexes = draft.indexes()
    by_index: dict[str, list[Entry]] = {}
    for entry in entries:
        by_index.setdefault(_nearest(indexes, entry.path) or INDEX, []).append(entry)
    for index, unlisted in by_index.items():
        text = index_edit.add_lines(draft.read(index) or "", index, resolver, unlisted)
        draft.write(index, text, incidental=True)


def add_to_index(draft: Draft, references: Collection[str]) -> None:
    if not draft.owner.lists_entries:
        raise MemtendError(f"This folder is {draft.owner.name}'s, which keeps no index.")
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
    """Put back the lines that entries had until they left, for each at its given new path.

    An index that was deleted or emptied along with them comes back too, with its prose.
    """
    if not departures:
        return
    deletions = draft.history.deleted()
    entries = (gone for gone in deletions if kind_of(gone.path) == "entry")
    absent = [gone for gone in entries if not draft.is_taken(gone.path)]
    _bring_back_indexes(draft, departures, deletions, absent)
    if by_others := [gone for gone in departures if gone.actor != "you"]:
        for index in draft.indexes():
            _refill_index(draft, index, by_others, absent)
    still_out = [gone.path for gone in absent]
    by_cause: dict[int, dict[Change, str]] = {}
    for change, path in departures.items():
        by_cause.setdefault(change.operation if change.by_memtend else 0, {})[change] = path
    # The last to leave returns first, which finds its neighbours as it left them.
    for cause, group in sorted(by_cause.items(), reverse=True):
        if not cause:
            _relist_latest(draft, group, still_out)
            continue
        indexes = draft.indexes()
        moves = {change.moved_from or change.path: path for change, path in group.items()}
        for change in draft.history.of_operation(cause):
            if change.path in indexes:
                earlier = draft.history.text(change.before)
                relist_from(draft, change.path, earlier, moves, still_out)


def relist_from(
    draft: Draft, index: str, earlier: str, moves: Mapping[str, str], absent: Collection[str] = ()
) -> set[str]:
    """Copy the lines of `moves`' old paths from an earlier text. Returns those that had one."""
    resolver = draft.resolver([*moves, *moves.values(), *absent])
    found = [mention for mention in mentions(earlier, index, resolver) if mention.path in moves]
    named = {mention.path: moves[mention.path] for mention in found}
    if renamed := {old: (new, None) for old, new in named.items() if new != old}:
        earlier = retarget_all(earlier, index, resolver, renamed)
    if named and (text := draft.read(index)) is not None:
        text = index_edit.reinstate_all(text, earlier, index, resolver, named.values(), absent)
        draft.write(index, text, incidental=True)
    return {mention.path for mention in found if mention.own}


def _nearest(indexes: Collection[str], path: str) -> str | None:
    folder = posixpath.dirname(path)
    while folder and not main_index(indexes, folder):
        folder = posixpath.dirname(folder)
    return main_index(indexes, folder)


def _relist_latest(draft: Draft, departures: Mapping[Change, str], absent: Collection[str]) -> None:
    """After another program's deletion, only the latest line that each entry had comes back.

    An index that was wiped with the entry gets just what it had then: a line, or none.
    """
    history, indexes = draft.history, draft.indexes()
    waiting = {change.moved_from or change.path: path for change, path in departures.items()}
    logs = (history.of_entry(index, _VERSIONS_SEARCHED) for index in indexes)
    versions = sorted((each for log in logs for each in log if each.path in indexes), reverse=True)
    settled: dict[str, set[str]] = {index: set() for index in indexes}
    listed: set[str] = set()

    def copy(index: str, earlier: str, paths: Iterable[str]) -> None:
        if moves := {old: waiting[old] for old in paths if old not in settled[index]}:
            listed.update(relist_from(draft, index, earlier, moves, absent))

    for wipe in (change for change in versions if change.after is None):
        wiped = waiting.keys() & _wiped_with(draft, wipe, departures)
        copy(wipe.path, history.text(wipe.before), wiped)
        settled[wipe.path] |= wiped
    for index in indexes:
        copy(index, draft.text(index), waiting.keys() - listed)
    for change in versions:
        if not (unlisted := waiting.keys() - listed):
            break
        copy(change.path, history.text(change.before), unlisted)


def _bring_back_indexes(
    draft: Draft, returning: Mapping[Change, str], deletions: list[Change], absent: list[Change]
) -> None:
    """Each comes back as it last was, less the lines of the entries that are still gone."""
    lost = {
        gone.path: gone
        for gone in deletions
        if kind_of(gone.path) == "index" and gone.actor != "you" and not is_archived(gone.path)
        if not draft.is_taken(gone.path)
    }
    if not lost:
        return
    live = draft.indexes()
    needed = {_nearest(lost, path) for path in returning.values() if not _nearest(live, path)}
    for index, deletion in lost.items():
        if index in needed or _wiped_with(draft, deletion, returning):
            still_out = _wiped_with(draft, deletion, absent)
            resolver = draft.resolver([*returning.values(), *(gone.path for gone in absent)])
            text = draft.history.text(deletion.before)
            text = index_edit.remove_entries(text, index, resolver, still_out)
            draft.write(index, text, incidental=True)


def _refill_index(draft: Draft, index: str, returning: list[Change], absent: list[Change]) -> None:
    """Give an index that was emptied, or started anew, what it had besides these entries' lines.

    What has been written in it since stays.
    """
    history, gone = draft.history, [*returning, *absent]
    versions = [each for each in history.of_entry(index, _VERSIONS_SEARCHED) if each.path == index]
    resolver = draft.resolver(each.path for each in gone)
    near = (each for each in versions if each.actor != "you" and _is_near(each, returning))
    wipes = (each for each in near if _is_wipe(history, each, resolver, returning))
    if not (wipe := next((each for each in wipes if _wiped_with(draft, each, returning)), None)):
        return
    now, old = draft.text(index), history.text(wipe.before)
    old = index_edit.remove_entries(old, index, resolver, [each.path for each in gone])
    # What came back with an earlier entry may have been taken out on purpose since.
    later = (each for each in versions if each.id > wipe.id and each.action not in _TAKING_BACK)
    seen = _content(now).union(*(_content(history.text(each.before)) for each in later))
    if now.strip() and 2 * len(_content(old) - seen) <= len(_content(old)):
        return
    newer = {path: line.text for path, line in index_edit.own_lines(now, index, resolver).items()}
    old = index_edit.replace_lines(old, index, resolver, newer)
    draft.write(index, index_edit.join(old, now, index, resolver), incidental=True)


def _is_near(change: Change, departures: Iterable[Change]) -> bool:
    return any(abs(gone.time - change.time) < _LONGEST_WIPE for gone in departures)


def _is_wipe(history: History, change: Change, resolver: Resolver, returning: list[Change]) -> bool:
    """Whether the index kept under a quarter of its lines and of its entries, so was not tidied.

    A version that brought in a returning entry is the one to go back to, whatever it replaced.
    """
    before, after = history.text(change.before), history.text(change.after)
    if change.action == "draft" or not _is_mostly_lost(_content(before), _content(after)):
        return False
    earlier, later = (
        {each.path for each in mentions(text, change.path, resolver)} for text in (before, after)
    )
    brought_in = later - earlier
    return _is_mostly_lost(earlier, later) and brought_in.isdisjoint(it.path for it in returning)


def _is_mostly_lost(before: set[str], after: set[str]) -> bool:
    return 4 * len(before & after) < len(before)


def _content(text: str) -> set[str]:
    return {line for line in index_edit.line_set(text) if not line.startswith("#")}


def _wiped_with(draft: Draft, index: Change, departures: Iterable[Change]) -> list[str]:
    """Those that left at about the time that the index was wiped, and after its last edit."""
    versions = draft.history.of_entry(index.path)
    last_edit = next((change.id for change in versions if change.id < index.id), 0)
    return [gone.path for gone in departures if gone.id > last_edit and _is_near(index, [gone])]
