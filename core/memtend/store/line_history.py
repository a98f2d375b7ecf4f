"""Which rewriting of an entry's index line went with which edit of the entry.

An agent makes them as two writes, in either order, and history has nothing that ties them. So
the two are paired by their order, their writer, their times and the new words that they share.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import groupby, pairwise, product
from typing import NamedTuple

from memtend.base.characters import split_lines
from memtend.base.clock import MINUTE
from memtend.folder import index_edit
from memtend.folder.index_edit import OwnLine
from memtend.folder.index_outline import Outline
from memtend.folder.layout import is_archived, kind_of
from memtend.folder.links import retarget_all
from memtend.history.records import Change
from memtend.store import index_lines
from memtend.store.draft import Draft

_LONGEST_PAUSE = 10 * MINUTE
# On either side of the edits: how many versions of the index, and of the entry, are looked at.
_INDEX_VERSIONS = 100
_ENTRY_VERSIONS = 8


class _Rewrite(NamedTuple):
    """What a change of the index did to one entry's line. None is no line."""

    change: Change
    before: OwnLine | None
    after: OwnLine | None


def take_back_lines(draft: Draft, edits: Mapping[str, Collection[Change]]) -> None:
    """Give each entry the line that it had before these edits, unless that has changed since."""
    logs = {
        path: sorted(filter(_was_written_here, draft.history.of_entry(path)))
        for path, changes in edits.items()
        if kind_of(path) == "entry" and not is_archived(path) and draft.is_taken(path)
        if any(map(_is_edit, changes))
    }
    for index in draft.indexes() if logs else ():
        past = _IndexPast(draft, index, logs)
        now = index_edit.own_lines(draft.text(index), index, past.resolver)
        in_place = {}
        undone: dict[Change, set[str]] = {}
        for path in logs:
            rewrites = past.made_with(path, edits[path])
            line = now.get(path)
            if not any(_text(line) == _text(rewrite.after) for rewrite in rewrites):
                continue
            for rewrite in rewrites:
                undone.setdefault(rewrite.change, set()).add(path)
            first = rewrites[0]
            was_moved = line == rewrites[-1].after and _section(line) != _section(first.before)
            if line and first.before and not was_moved:
                in_place[path] = first.before.text
            else:
                past.put_back(path, first)
        text = index_edit.replace_lines(draft.text(index), index, past.resolver, in_place)
        draft.write(index, text, incidental=True)
        # A write that is wholly taken back has nothing left to review.
        _mark_seen(draft, [each.id for each in undone if past.touched(each) <= undone[each]])


def _mark_seen(draft: Draft, ids: list[int]) -> None:
    draft.when_logged.append(lambda _: draft.history.mark_seen(ids))


class _IndexPast:
    """The versions of one index, each read at most once."""

    def __init__(self, draft: Draft, index: str, logs: Mapping[str, list[Change]]) -> None:
        self._draft, self._index, self._logs = draft, index, logs
        self._versions = sorted(filter(_was_written_here, draft.history.of_entry(index)))
        self._old_paths = {
            path: {each.moved_from for each in log if _is_vacant(draft, each.moved_from)}
            for path, log in logs.items()
        }
        self.resolver = draft.resolver(set(logs).union(*self._old_paths.values()))
        self._lines = cache(self._read_lines)
        self.touched = cache(self._read_touched)

    def made_with(self, path: str, edits: Collection[Change]) -> list[_Rewrite]:
        """The rewrites of the entry's line that went with these edits, oldest first."""
        first, last = min(edits).id, max(edits).id
        log = _around(self._logs[path], first, last, _ENTRY_VERSIONS)
        versions = _around(self._versions, first, last, _INDEX_VERSIONS)
        pairs = self._pairs(log, list(self._rewrites(path, versions)))
        return [pairs[edit] for edit in log if edit in edits and edit in pairs and _is_edit(edit)]

    def put_back(self, path: str, rewrite: _Rewrite) -> None:
        """For a rewrite that added the line, took it out, or moved it to another section."""
        draft, index = self._draft, self._index
        text = index_edit.remove_entries(draft.text(index), index, self.resolver, [path])
        draft.write(index, text, incidental=True)
        moves = dict.fromkeys([path, *self._old_paths[path]], path)
        index_lines.relist_from(draft, index, draft.history.text(rewrite.change.before), moves)

    def _rewrites(self, path: str, versions: list[Change]) -> Iterator[_Rewrite]:
        names = {path, None, *self._old_paths[path]}
        for change in versions:
            if not names.isdisjoint(self.touched(change)):
                before, after = self._line(change.before, path), self._line(change.after, path)
                if _text(before) != _text(after):
                    yield _Rewrite(change, before, after)

    def _pairs(self, log: list[Change], rewrites: list[_Rewrite]) -> dict[Change, _Rewrite]:
        """One rewrite at most for each change. Two never reach past another rewrite to pair."""
        by_change = {rewrite.change: rewrite for rewrite in rewrites}
        runs = [list(run) for _, run in groupby(sorted([*log, *by_change]), by_change.__contains__)]
        candidates = []
        for earlier, later in pairwise(runs):
            entry_first = later[0] in by_change
            changes, lines = (earlier[::-1], later[:1]) if entry_first else (later, earlier[-1:])
            for (distance, change), line in product(enumerate(changes), lines):
                if fit := self._fit(change, by_change[line]):
                    candidates.append((fit, -distance, -line.id, entry_first, change, line))
        pairs: dict[Change, _Rewrite] = {}
        for *_, change, line in sorted(candidates, reverse=True):
            if change not in pairs and line in by_change:
                pairs[change] = by_change.pop(line)
        return pairs

    def _fit(self, change: Change, rewrite: _Rewrite) -> tuple[bool, bool, int] | None:
        """How well the two go together: more is better, and None is not at all."""
        line, text = rewrite.change, self._draft.history.text
        if line.operation == change.operation:
            return True, True, 0
        sessions = {line.session, change.session} - {""}
        if line.incidental and line.action != "index":
            return None  # It followed from an operation of its own.
        if len(sessions) > 1 or (line.actor == "you") != (change.actor == "you"):
            return None
        new_in_line = _words(_text(rewrite.after)) - _words(_text(rewrite.before))
        shared = new_in_line & (_words(text(change.after)) - _words(text(change.before)))
        if not shared and abs(line.time - change.time) > _LONGEST_PAUSE:
            return None
        shape = (change.before is None, change.after is None)
        return False, shape == (rewrite.before is None, rewrite.after is None), len(shared)

    def _line(self, blob: int | None, path: str) -> OwnLine | None:
        """With its link as it would be today, so that a rename is no rewrite."""
        lines = self._lines(blob)
        for old in () if path in lines else self._old_paths[path] & lines.keys():
            text = retarget_all(lines[old].text, self._index, self.resolver, {old: (path, None)})
            return lines[old]._replace(text=text)
        return lines.get(path)

    def _read_lines(self, blob: int | None) -> dict[str, OwnLine]:
        return index_edit.own_lines(self._draft.history.text(blob), self._index, self.resolver)

    def _read_touched(self, change: Change) -> set[str | None]:
        """Whose lines it changed, told without reading the rest. None stands for anyone's."""
        before, after = (
            {line.rstrip() for line in split_lines(self._draft.history.text(blob))}
            for blob in (change.before, change.after)
        )
        outlines = (Outline(line, self._index, self.resolver) for line in before ^ after)
        blocks = (block for outline in outlines for block in outline.blocks)
        return {path for block in blocks for path in (*block.owners,) or (None,)}


def _around(changes: list[Change], first: int, last: int, count: int) -> list[Change]:
    start = sum(change.id < first for change in changes)
    end = sum(change.id <= last for change in changes)
    return changes[max(0, start - count) : end + count]


def _was_written_here(change: Change) -> bool:
    return change.action not in ("found", "draft") and not change.inherited


def _is_edit(change: Change) -> bool:
    return None not in (change.before, change.after) and change.before != change.after


def _is_vacant(draft: Draft, path: str) -> bool:
    return bool(path) and not is_archived(path) and not draft.is_taken(path)


def _text(line: OwnLine | None) -> str:
    return line.text if line else ""


def _section(line: OwnLine | None) -> tuple[str, ...] | None:
    return line.section if line else None


def _words(text: str) -> set[str]:
    """Short words are too common to tell anything, unless they are numbers."""
    return set(re.findall(r"\w{4,}|\d+", text.casefold()))
