"""Finds the place in today's index for lines taken from an earlier one."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from memtend.folder.index_outline import Block, Outline, Section
from memtend.text.markdown import Edit

_MOST_HEADING_LEVELS = 6


class ReturnPlaces:
    """Matches the sections and blocks of `earlier` with those that are still in `now`."""

    def __init__(self, now: Outline, earlier: Outline) -> None:
        self._now, self._earlier = now, earlier
        self._starts = {block.section: block.start for block in reversed(now.blocks)}
        self._ends = _section_ends(now)
        self._last_listed = {
            block.section: now.end_with_details(number)
            for number, block in enumerate(now.blocks)
            if block.pointers
        }
        self._headings = {
            block.section: block for block in reversed(earlier.blocks) if block.kind == "heading"
        }
        self._renamed = self._renamed_sections()
        self._next_sibling = self._surviving_siblings()
        self._made: set[Section] = set()
        numbers = {key: number for number, key in enumerate(_identities(now, {}))}
        self._survivors = [numbers.get(key) for key in _identities(earlier, self._renamed)]

    def insertions(self, returning: dict[int, str]) -> list[Edit]:
        """Edits that put back each earlier block, given by its number, as the text given."""
        returning = self._table_heads(returning) | returning
        blocks = self._earlier.blocks
        edits = []
        for section, numbers in groupby(range(len(blocks)), lambda n: blocks[n].section):
            previous, run = None, []
            for number in [*numbers, None]:
                if number in returning:
                    run.append((number, returning[number]))
                elif number is None or self._is_neighbour(number):
                    following = None if number is None else self._survivors[number]
                    if run:
                        edits.append(self._insertion(section, run, previous, following))
                    previous, run = following, []
        # Lines for a section that exists go before any new heading at the same place.
        edits.sort(key=lambda ranked: ranked[0])
        return self._in_todays_form([edit for _, edit in edits])

    def _is_neighbour(self, number: int) -> bool:
        kind = self._earlier.blocks[number].kind
        return self._survivors[number] is not None and kind != "heading"

    def _insertion(
        self,
        section: Section,
        run: list[tuple[int, str]],
        previous: int | None,
        following: int | None,
    ) -> tuple[int, Edit]:
        now, earlier = self._now, self._earlier
        gaps = ["\n" * earlier.blank_before(earlier.blocks[number].start) for number, _ in run]
        lines = "".join(gap + text for gap, (_, text) in zip(gaps, run, strict=True))
        gap_after = "\n" * bool(earlier.blank_after(earlier.end_with_details(run[-1][0])))
        home = self._renamed.get(section, section)
        rank = 0
        if following is not None and (previous is None or (gaps[0] and not gap_after)):
            position, lines = now.blocks[following].start, lines.removeprefix("\n") + gap_after
        elif previous is not None:
            position = now.end_with_details(previous)
        elif home in self._last_listed:
            position = self._last_listed[home]
            if earlier.blocks[run[0][0]].kind == "bullet":
                lines = lines.removeprefix("\n")
        elif home in self._starts or not home:
            position = self._ends[home, False]
        else:
            rank, position, headings = self._new_section(section)
            lines = headings + lines
        return rank, Edit(position, position, lines)

    def _in_todays_form(self, edits: list[Edit]) -> list[Edit]:
        """With today's line endings, and no blank line at the very top."""
        now = self._now
        if top := "".join(edit.text for edit in edits if not edit.start):
            top = top.removeprefix("\n") + "\n" * (now.text.startswith("#") and top[0] == "\n")
            edits = [Edit(0, 0, top), *(edit for edit in edits if edit.start)]
        newline = (now if now.text else self._earlier).newline
        return [edit._replace(text=re.sub(r"\r?\n", newline, edit.text)) for edit in edits]

    def _new_section(self, section: Section) -> tuple[int, int, str]:
        """A rank that puts deeper sections first, the place, and the headings that are missing."""
        parent = section
        while parent and self._renamed.get(parent, parent) not in self._starts:
            parent = parent[:-1]
        missing = [section[:depth] for depth in range(len(parent) + 1, len(section) + 1)]
        if sibling := self._next_sibling[missing[0]]:
            position = self._now.before_blank_lines(self._starts[sibling])
        else:
            position = self._ends[self._renamed.get(parent, parent), True]
        headings = [self._headings[each] for each in missing if each not in self._made]
        self._made.update(missing)
        text = "".join("\n" + self._earlier.source(heading) for heading in headings)
        return 1 + _MOST_HEADING_LEVELS - len(parent), position, text

    def _table_heads(self, returning: dict[int, str]) -> dict[int, str]:
        """The first two rows of each table that a row returns to, if they are gone."""
        heads: dict[int, str] = {}
        blocks = self._earlier.blocks
        for kind, group in groupby(range(len(blocks)), lambda number: blocks[number].kind):
            rows = list(group)
            gone = all(self._survivors[number] is None for number in rows)
            if kind == "row" and gone and any(number in returning for number in rows):
                head = [number for number in rows[:2] if not blocks[number].pointers]
                heads.update({number: self._earlier.source(blocks[number]) for number in head})
        return heads

    def _renamed_sections(self) -> dict[Section, Section]:
        """A section that is gone, while its lines are under a new heading, was renamed."""
        homes = {path: block.section for block in self._now.blocks for path in block.owners}
        renamed: dict[Section, Section] = {}
        for block in self._earlier.blocks:
            if block.owners and block.section and block.section not in self._starts:
                home = homes.get(block.owners[0])
                if home and home not in self._headings:
                    renamed.setdefault(block.section, home)
        return renamed

    def _surviving_siblings(self) -> dict[Section, Section | None]:
        """For each earlier section, the next one under the same heading that still exists."""
        latest: dict[Section, Section] = {}
        siblings = {}
        for block in reversed(self._earlier.blocks):
            if block.kind == "heading" and block.section:
                siblings[block.section] = latest.get(block.section[:-1])
                if block.section in self._starts:
                    latest[block.section[:-1]] = block.section
        return siblings


def _identities(outline: Outline, renamed: dict[Section, Section]) -> Iterator[object]:
    """What makes each block the same one later: its entry, or else its words."""
    seen: Counter[object] = Counter()
    for block in outline.blocks:
        key = (renamed.get(block.section, block.section), _subject(outline, block))
        seen[key] += 1
        yield key, seen[key]


def _subject(outline: Outline, block: Block) -> str:
    return block.pointers[0].link.target if block.pointers else outline.source(block).strip()


def _section_ends(outline: Outline) -> dict[tuple[Section, bool], int]:
    """Where each section's text ends, without and with the sections inside it."""
    ends: dict[tuple[Section, bool], int] = {}
    starts = [block for block in outline.blocks if block.kind == "heading" and block.section]
    limits = [block.start for block in starts] + [len(outline.text)]
    for section, limit in zip([(), *(block.section for block in starts)], limits, strict=True):
        end = ends[section, False] = outline.before_blank_lines(limit)
        ends.update({(section[:depth], True): end for depth in range(len(section) + 1)})
    return ends
