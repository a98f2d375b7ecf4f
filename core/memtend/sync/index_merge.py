"""Merging two machines' versions of an index, so that each entry keeps one line."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from memtend.folder import index_edit
from memtend.folder.header import read_header
from memtend.folder.index_outline import Block, Outline
from memtend.folder.layout import ARCHIVE_INDEX, INDEX, is_archived, stem_of
from memtend.folder.links import Resolver, retarget
from memtend.store.archive import listed_as
from memtend.text.markdown import Edit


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

    def undoubled(self, index: str, text: str, base: str, *sides: str) -> tuple[str, list[str]]:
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


def _as_listed(index: str, paths: Iterable[str]) -> list[str]:
    """What this index would call those of the files that belong in it."""
    if index == ARCHIVE_INDEX:
        return [listed_as(path) for path in paths if is_archived(path)]
    return [path for path in paths if not is_archived(path)]


def _hook(outline: Outline, block: Block) -> str:
    return outline.text[block.pointers[0].hook_start : block.pointers[0].hook_end]
