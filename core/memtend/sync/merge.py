"""The three-way merge of a whole store. It loses no text, and touches neither disk nor git."""

import posixpath
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from memtend.base.errors import MemtendError
from memtend.folder import index_edit
from memtend.folder.handoff_notes import holds_notes, merge_notes
from memtend.folder.header import read_header
from memtend.folder.header_edit import set_field
from memtend.folder.index_outline import Block, Outline
from memtend.folder.layout import (
    ARCHIVE_INDEX,
    INDEX,
    free_path,
    is_archived,
    kind_of,
    live_path,
    stem_of,
)
from memtend.folder.links import Resolver, retarget
from memtend.history.syncs import Conflict, line_digest
from memtend.store.archive import listed_as
from memtend.sync.snapshots import File, Files, earliest, texts_of, with_earliest_ages
from memtend.text.diff import merge, merge_lists
from memtend.text.markdown import Edit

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


class IndexLines:
    """Edits of any index, the archive's too, whose lines are about the files in `texts`."""

    def __init__(self, texts: Mapping[str, str], unread: Iterable[str] = ()) -> None:
        self._texts = {**dict.fromkeys(unread, ""), **texts}

    def without(self, index: str, text: str, paths: Collection[str]) -> str:
        """`text`, less the lines of these files."""
        if not (listed := _as_listed(index, paths)):
            return text
        return index_edit.remove_entries(text, *self._link_context(index), listed)

    def reinstated(self, index: str, text: str, earlier: str, paths: Collection[str]) -> str:
        """`text`, with the lines that `earlier` had for these files."""
        if not (listed := _as_listed(index, paths)):
            return text
        return index_edit.reinstate_all(text, earlier, *self._link_context(index), listed)

    def as_before(self, index: str, text: str, earlier: str, paths: Collection[str]) -> str:
        """`text`, saying about these files only what `earlier` did."""
        if not paths:
            return text
        now, before = (self._own_lines(index, each) for each in (text, earlier))
        differing = [
            path
            for path in paths
            if any(now.get(name) != before.get(name) for name in _as_listed(index, [path]))
        ]
        return self.reinstated(index, self.without(index, text, differing), earlier, differing)

    def following(self, index: str, text: str, moves: Mapping[str, str]) -> str:
        """`text`, with its links following the `moves` that stay within this index."""
        for old, new in moves.items():
            if len(listed := _as_listed(index, (old, new))) > 1:
                text = retarget(text, *self._link_context(index), *listed)
        return text

    def with_line_beside(self, index: str, text: str, path: str, copy: str) -> str:
        """Lists `copy` if the entry that it is a copy of is listed."""
        listed = _as_listed(index, (path, copy))
        if not listed or listed[0] not in self._own_lines(index, text):
            return text
        header = read_header(self._texts[copy])
        return index_edit.add_line(
            text,
            *self._link_context(index),
            path=listed[1],
            title=header.get("name") or stem_of(copy),
            hook=header.get("description"),
            type=header.get("type"),
        )

    def deduplicated(self, index: str, text: str, base: str, *sides: str) -> tuple[str, list[str]]:
        """Fold the lines that only the merge doubled.

        Returns the text, and the lines that now carry the wording of both sides.
        """
        allowed: Counter[str] = Counter()
        for side in sides:
            allowed |= Counter({k: len(v) for k, v in self._own_lines(index, side).items()})
        outline = Outline(text, *self._link_context(index))
        by_entry: dict[str, list[Block]] = {}
        for block in outline.blocks:
            if len(block.pointers) == len(block.owners) == 1:
                by_entry.setdefault(block.owners[0], []).append(block)
        old_lines = {line.strip() for line in base.split("\n")}
        edits, joined = [], []
        for path, blocks in by_entry.items():
            if len(blocks) <= (most := max(allowed[path], 1)):
                continue
            fresh = [block for block in blocks if outline.source(block).strip() not in old_lines]
            kept, *others = fresh + [block for block in blocks if block not in fresh]
            surplus = others[most - 1 :]
            edits += [Edit(block.start, block.end) for block in surplus]
            hooks = (_hook(outline, block) for block in (kept, *surplus) if block in fresh)
            if len(distinct := dict.fromkeys(filter(None, hooks))) > 1:
                pointer = kept.pointers[0]
                start, end = pointer.hook_start, pointer.hook_end
                both = " " * (start == end) + " / ".join(distinct)
                edits.append(Edit(start, end, both))
                joined.append(
                    outline.text[kept.start : start] + both + outline.text[end : kept.end]
                )
        return outline.edited(edits), joined

    def _own_lines(self, index: str, text: str) -> dict[str, list[str]]:
        outline = Outline(text, *self._link_context(index))
        lines: dict[str, list[str]] = {}
        for number, block in enumerate(outline.blocks):
            for path in block.owners:
                end = outline.end_with_details(number)
                lines.setdefault(path, []).append(outline.text[block.start : end])
        return lines

    def _link_context(self, index: str) -> tuple[str, Resolver]:
        """The path that this index's links start from, and the resolver for them."""
        return (INDEX, self._archive) if index == ARCHIVE_INDEX else (index, self._live)

    @cached_property
    def _live(self) -> Resolver:
        return Resolver((path, self._name(path)) for path in self._texts if not is_archived(path))

    @cached_property
    def _archive(self) -> Resolver:
        archived = filter(is_archived, self._texts)
        return Resolver((listed_as(path), self._name(path)) for path in archived)

    def _name(self, path: str) -> str:
        return read_header(self._texts[path]).get("name") or stem_of(path)


class StoreMerge:
    """`files` is what the folder should hold, and `moves` says which of ours get a new path."""

    def __init__(self, base: Files, ours: Files, theirs: Files, taken: Collection[str]) -> None:
        self._originals = (base, ours, theirs)
        self._renames = _destinations(base, ours, theirs)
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
            text, joined = self._lines.deduplicated(path, text, base, ours, theirs)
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


def _destinations(base: Files, ours: Files, theirs: Files) -> list[dict[str, str]]:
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


def _entries_only_in(files: Files, other: Files) -> dict[str, str]:
    return {path: files[path].text for path in files.keys() - other if kind_of(path) == "entry"}


def _grouped(
    texts: dict[str, str], likeness: Callable[[str, str], object]
) -> dict[object, list[str]]:
    groups: dict[object, list[str]] = {}
    for path, text in texts.items():
        groups.setdefault(likeness(path, text), []).append(path)
    return groups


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


def _as_listed(index: str, paths: Iterable[str]) -> list[str]:
    """What this index would call those of the files that belong in it."""
    if index == ARCHIVE_INDEX:
        return [listed_as(path) for path in paths if is_archived(path)]
    return [path for path in paths if not is_archived(path)]


def _hook(outline: Outline, block: Block) -> str:
    return outline.text[block.pointers[0].hook_start : block.pointers[0].hook_end]
