"""The three-way merge of a whole store. It loses no text, and touches neither disk nor git."""

import posixpath
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property

from memtend.base.errors import MemtendError
from memtend.folder.handoff_notes import holds_notes, merge_notes
from memtend.folder.header import read_header
from memtend.folder.header_edit import set_field
from memtend.folder.layout import free_path, is_archived, kind_of, live_path
from memtend.history.syncs import Conflict, line_digest
from memtend.sync.index_merge import IndexLines
from memtend.sync.snapshots import File, Files, earliest, texts_of, with_earliest_ages
from memtend.text.diff import merge, merge_lists

# Surest first. Renaming an entry changes the name in its header, but not its body.
_LIKENESSES: tuple[Callable[[str, str], object], ...] = (
    lambda path, text: (live_path(path), text),
    lambda path, text: text.strip(),
    lambda path, text: live_path(path),
    lambda path, text: read_header(text).body.strip(),
)
_SUFFIX = "-conflict"
# The client sets this at every save, so two edits of one entry would always clash over it.
_STAMP = "modified"


def destinations(base: Files, ours: Files, theirs: Files) -> list[dict[str, str]]:
    """For base, ours and theirs, the renames after which each file has one path in all three.

    Where both sides moved a file, the remote's choice stands: other machines may have it already.
    """
    sides = (ours, theirs)
    moves = [find_moves(base, side) for side in sides]
    renames: list[dict[str, str]] = [{}, {}, {}]
    for old in sorted(moves[0].keys() | moves[1].keys()):
        places = [moved.get(old, old) for moved in moves]
        new = places[0] if places[1] == old else places[1]
        held = zip(places, sides, strict=True)
        if all(place in side and (place == new or new not in side) for place, side in held):
            for rename, place in zip(renames, (old, *places), strict=True):
                if place != new:
                    rename[place] = new
    return renames


def find_moves(base: Files, side: Files) -> dict[str, str]:
    """Old path to new, for each entry that is gone and is like exactly one that is new."""
    gone, new = _entries_only_in(base, side), _entries_only_in(side, base)
    moves: dict[str, str] = {}
    for likeness in _LIKENESSES:
        if not (gone and new):
            break
        left, came = (_grouped(texts, likeness) for texts in (gone, new))
        for key, (old, *rivals) in left.items():
            if key and not rivals and len(came.get(key, ())) == 1:
                moves[old] = came[key][0]
                del gone[old], new[moves[old]]
    return moves


def _entries_only_in(files: Files, other: Files) -> dict[str, str]:
    return {path: files[path].text for path in files.keys() - other if kind_of(path) == "entry"}


def _grouped(
    texts: dict[str, str], likeness: Callable[[str, str], object]
) -> dict[object, list[str]]:
    groups: dict[object, list[str]] = {}
    for path, text in texts.items():
        groups.setdefault(likeness(path, text), []).append(path)
    return groups


class StoreMerge:
    """`files` is what the folder should hold, and `moves` says which of ours get a new path."""

    def __init__(self, base: Files, ours: Files, theirs: Files, taken: Collection[str]) -> None:
        self._originals = (base, ours, theirs)
        self._renames = destinations(base, ours, theirs)
        self._base, self._ours, self._theirs = (
            {renamed.get(path, path): file for path, file in side.items()}
            for side, renamed in zip(self._originals, self._renames, strict=True)
        )
        self._taken = {*taken, *base, *ours, *theirs}
        self.moves = self._renames[1]
        self.files: Files = {}
        self.conflicts: list[Conflict] = []
        paths = sorted(self._ours.keys() | self._theirs.keys())
        for path in paths:
            if kind_of(path) != "index":
                self._settle(path)
        for path in paths:
            if kind_of(path) == "index":
                self._settle(path)
                self._mend_index(path)

    def _settle(self, path: str) -> None:
        base, ours, theirs = (side.get(path) for side in (self._base, self._ours, self._theirs))
        if ours and theirs:
            created = earliest(ours.created, theirs.created)
            self.files[path] = self._combined(path, base, ours, theirs)._replace(created=created)
        elif (only := ours or theirs) and not (base and base.text == only.text):
            self.files[path] = only

    def _combined(self, path: str, base: File | None, ours: File, theirs: File) -> File:
        if base and (base.text, base.modified_ns) == (ours.text, ours.modified_ns):
            return theirs
        if ours.text == theirs.text:
            return with_earliest_ages(ours, theirs)
        if base and base.text in (ours.text, theirs.text):
            return theirs if base.text == ours.text else ours
        text = self._merged(path, base.text if base else "", ours.text, theirs.text)
        if text is None:
            self._keep_copy(path, ours)
            return theirs
        return File(text, max(ours.modified_ns, theirs.modified_ns))

    def _merged(self, path: str, base: str, ours: str, theirs: str) -> str | None:
        """The merged text, or None if the two cannot be one file."""

        def keep_both(mine: list[str], other: list[str]) -> list[str]:
            extra = [line for line in mine if line not in other]
            if other:
                self._note_lines(path, extra[:1])
            return other + extra

        if kind_of(path) == "index":
            base, ours, theirs = (
                self._lines.following(path, text, renamed)
                for text, renamed in zip((base, ours, theirs), self._renames, strict=True)
            )
            text = merge_lists(base, ours, theirs, keep_both).text
            text, joined = self._lines.undoubled(path, text, base, ours, theirs)
            self._note_lines(path, joined)
            return text
        if kind_of(path) == "journal":
            return merge_lists(base, ours, theirs, keep_both).text
        if holds_notes(path):
            return merge_notes(base, ours, theirs, keep_both)
        return _merged_entry(base, ours, theirs)

    def _keep_copy(self, path: str, ours: File) -> None:
        stem, extension = posixpath.splitext(path)
        copy = free_path(stem + _SUFFIX + extension, self._taken.__contains__)
        self._taken.add(copy)
        text = ours.text
        if name := read_header(text).get("name"):
            suffix = posixpath.splitext(copy)[0].removeprefix(stem)
            # A header that cannot be edited stays as it is.
            with suppress(MemtendError):
                text = set_field(text, "name", name + suffix)
        self.files[copy] = ours._replace(text=text)
        self.conflicts.append(Conflict(path, copy))

    def _note_lines(self, path: str, lines: list[str]) -> None:
        firsts = (line.partition("\n")[0] for line in lines if line.strip())
        self.conflicts += [Conflict(path, line=line_digest(line)) for line in firsts]

    def _mend_index(self, index: str) -> None:
        """Where one side's change to an entry was overruled, so is its change to the line."""
        if (file := self.files.get(index)) is None:
            return
        # Archived on one side and not in the end, or the reverse: the line changes its index.
        switched = {
            old: new
            for renamed in self._renames[1:]
            for old, new in renamed.items()
            if is_archived(old) != is_archived(new)
        }
        text = self._lines.without(index, file.text, switched.keys() - self.files.keys())
        sides = (self._ours, self._theirs)
        if all(side.get(index) != self._base.get(index) for side in sides):
            gone = {*self._originals[1], *self._originals[2]} - self.files.keys()
            text = self._lines.without(index, text, gone)
        for side, other in (sides, sides[::-1]):
            if index in side:
                revived = (self.files.keys() & self._base.keys()) - other.keys()
                revived |= self.files.keys() & switched.values()
                text = self._lines.reinstated(index, text, side[index].text, revived)
        for path, copy, _ in self.conflicts:
            if copy:
                text = self._lines.with_line_beside(index, text, path, copy)
        self.files[index] = file._replace(text=text)

    @cached_property
    def _lines(self) -> IndexLines:
        """Built on first use, which must be after the entries are settled."""
        base, ours, theirs = self._originals
        return IndexLines(texts_of(base | ours | theirs | self.files))


def _merged_entry(*texts: str) -> str | None:
    stamps = [read_header(text).get(_STAMP) for text in texts]
    base, ours, theirs = texts
    if all(stamps[1:]):
        with suppress(MemtendError):
            base, ours, theirs = (text and set_field(text, _STAMP, max(stamps)) for text in texts)
    text, conflicted = merge(base, ours, theirs)
    # Such as one key that each side added in a different place.
    flaws = [len(read_header(each).flaws) for each in (text, ours, theirs)]
    return None if conflicted or flaws[0] > max(flaws[1:]) else text
