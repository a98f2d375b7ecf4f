"""The sections of a hand-written Markdown file: adding lines to one, and taking lines out.

Lines count from 0, and a range of them leaves out its end.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from memtend.base.characters import BOM, newline_of, split_lines, with_line_feeds
from memtend.base.errors import MemtendError
from memtend.text.markdown import line_kinds, regions

GENERATED = "block that another tool generates"

_KINDS = {"fence": "code block", "comment": "comment", "frontmatter": "frontmatter"}
_ITEM = r"\s*(?:[-*+]|\d+[.)])\s"
_BREAK = r"\s*(?:(?:[-*_] *){3,})?\s*"
_OPENERS, _CLOSERS = {"start", "begin"}, {"end", "/"}
_MOST_OPEN = 50


class Block(NamedTuple):
    """Lines that go together or not at all."""

    kind: str
    start: int
    end: int


class Section(NamedTuple):
    """Its own text is from `body` to `own_end`, and those below it follow until `end`."""

    title: str
    level: int
    start: int
    body: int
    own_end: int
    end: int
    parent: str = ""


class Page:
    def __init__(self, text: str) -> None:
        self._bom = BOM * text.startswith(BOM)
        text = text.removeprefix(BOM)
        self._text = with_line_feeds(text)
        self._is_cr = self._text != text
        self._newline = newline_of(self._text)
        self.lines = split_lines(self._text)

    @cached_property
    def blocks(self) -> list[Block]:
        found, line, position = [], 0, 0
        for kind, start, end in regions(self._text):
            line += self._text.count("\n", position, start)
            position = start
            length = self._text[start:end].rstrip().count("\n") + 1
            found.append(Block(_KINDS[kind], line, line + length))
        return [*found, *self._generated(found)]

    @cached_property
    def sections(self) -> list[Section]:
        heads, total = list(self._headings()), len(self.lines)
        found: list[Section] = []
        above: list[int] = []
        for number, (title, level, start, body) in enumerate(heads):
            while above and found[above[-1]].level >= level:
                closed = above.pop()
                found[closed] = found[closed]._replace(end=start)
            own_end = heads[number + 1][2] if number + 1 < len(heads) else total
            parent = found[above[-1]].title if above else ""
            found.append(Section(title, level, start, body, own_end, total, parent))
            above.append(number)
        return list(map(self._short_of_generated, found))

    @cached_property
    def headings(self) -> dict[str, Section]:
        """Those that lines may be added under. A repeated title has its parent's before it."""
        found: dict[str, Section] = {}
        for section in self.sections:
            if not self.block_at(section.start, GENERATED):
                is_taken = section.title in found and section.parent
                label = f"{section.parent} > {section.title}" if is_taken else section.title
                found.setdefault(label, section)
        return found

    @property
    def generated_text(self) -> list[str]:
        blocks = (each for each in self.blocks if each.kind == GENERATED)
        return ["".join(self.lines[each.start : each.end]) for each in blocks]

    def block_at(self, line: int, kind: str) -> Block | None:
        blocks = (each for each in self.blocks if each.kind == kind)
        return next((each for each in blocks if each.start <= line < each.end), None)

    def section_at(self, line: int) -> Section | None:
        return next((each for each in reversed(self.sections) if each.start <= line), None)

    def section_named(self, heading: str) -> Section | None:
        labelled = [*self.headings.items(), *((each.title, each) for each in self.sections)]
        return next((each for label, each in labelled if _plain(label) == _plain(heading)), None)

    def with_lines(self, text: str, heading: str = "") -> str:
        """With `text` last under the heading, which is added at the end if there is none such."""
        new = text.split("\n")
        if section := self.section_named(heading) if heading else None:
            if self.block_at(section.start, GENERATED):
                raise MemtendError(f'"{section.title}" is in a {GENERATED}. Pick another heading.')
            at = self._end_of(section)
        else:
            at = len(self.lines)
            level = min((each.level for each in self.sections if each.level > 1), default=2)
            new = [f"{'#' * level} {heading.lstrip('# ')}", "", *new] if heading else new
        before, after = self.lines[:at], self.lines[at:]
        if ends_in_code("".join(before)):
            raise MemtendError("The file has a code block that is never closed. Mend that first.")
        if before and not before[-1].endswith("\n"):
            before[-1] += self._newline
        joins = before and re.match(r"[-*+] ", new[0]) and re.match(r"[-*+] ", before[-1])
        if joins:
            new[0] = before[-1][0] + new[0][1:]
        elif before and before[-1].strip():
            new.insert(0, "")
        new += [""] * bool(after and after[0].strip())
        return self._joined([*before, *(line + self._newline for line in new), *after])

    def require_movable(self, start: int, end: int) -> None:
        for kind, first, last in self.blocks:
            is_fixed = kind in (GENERATED, "frontmatter")
            if first < end and start < last and (is_fixed or first < start or end < last):
                where = f"lines {first + 1}-{last}"
                raise MemtendError(
                    f"The {kind}, in {where}, has to stay where it is."
                    if is_fixed
                    else f"That would cut the {kind} in {where}. Take all of it, or none."
                )

    def without(self, start: int, end: int) -> str:
        """A heading stays if text of its section does, which would else fall under another."""
        self.require_movable(start, end)
        kept = [
            line
            for each in self.sections
            if start <= each.start < end and self._has_text(end, each.end)
            for line in (*self.lines[each.start : min(each.body, end)], self._newline)
        ]
        before, after = [*self.lines[:start], *kept], self.lines[end:]
        if not "".join(after).strip():
            after = []
            while before and not before[-1].strip():
                before.pop()
        elif not after[0].strip() and not (before and before[-1].strip()):
            after = after[1:]
        return self._joined([*before, *after])

    def _short_of_generated(self, section: Section) -> Section:
        """A block that holds the next heading begins before it."""
        block = self.block_at(section.end, GENERATED)
        end = block.start if block and block.start > section.start else section.end
        return section._replace(own_end=min(section.own_end, end), end=end)

    def _joined(self, lines: list[str]) -> str:
        text = "".join(lines)
        return self._bom + (text.replace("\n", "\r") if self._is_cr else text)

    def _has_text(self, start: int, end: int) -> bool:
        return not all(re.fullmatch(_BREAK, line) for line in self.lines[start:end])

    def _end_of(self, section: Section) -> int:
        """Before the blank lines and the rule that close it, and before a generated block."""
        generated = (each.start for each in self.blocks if each.kind == GENERATED)
        at = min([section.own_end, *(start for start in generated if start >= section.body)])
        while at > section.body and not self._has_text(at - 1, at):
            at -= 1
        return at

    def _headings(self) -> Iterator[tuple[str, int, int, int]]:
        blocks = (each for each in self.blocks if each.kind != GENERATED)
        skipped = {line for each in blocks for line in range(each.start, each.end)}
        lines = ["" if number in skipped else it.rstrip() for number, it in enumerate(self.lines)]
        for number, line in enumerate(lines):
            if marks := re.match(r" {0,3}(#{1,6})[ \t]+(?=\S)", line):
                title = line[marks.end() :]
                bare = title.rstrip("#")
                yield (
                    (bare if bare.endswith(" ") else title).strip(),
                    len(marks[1]),
                    number,
                    number + 1,
                )
            elif number and re.fullmatch(r"={3,}|-{3,}", line):
                title, is_alone = lines[number - 1], number < 2 or not lines[number - 2]
                if is_alone and title[:1].isalnum() and not re.match(_ITEM, title):
                    yield title, 1 if line[0] == "=" else 2, number - 1, number + 1

    def _generated(self, blocks: list[Block]) -> Iterator[Block]:
        """Between comments: `x:start` and `x:end`, `BEGIN X` and `END X`, or `x` and `/x`."""
        opened: list[tuple[set[str], int]] = []
        for _, start, end in (each for each in blocks if each.kind == "comment"):
            said = self.lines[start].partition("<!--")[2].strip().lower()
            words = {*re.findall(r"^/|[^\W_]+", said)}
            names = words - _CLOSERS
            fitting = [
                place
                for place, (theirs, _) in enumerate(opened)
                if words & _CLOSERS
                and (theirs & _OPENERS or "/" in words)
                and (names <= theirs or theirs - _OPENERS <= names)
            ]
            if fitting:
                yield Block(GENERATED, opened.pop(fitting[-1])[1], end)
            else:
                opened = [*opened[-_MOST_OPEN:], (words, start)]


def ends_in_code(text: str) -> bool:
    """Whether a fence is left open, so that what follows would be code too."""
    return [*line_kinds([*text.split("\n"), ""])][-1] == "code"


def _plain(title: str) -> str:
    return " ".join(re.sub(r"[*`]", "", title).lstrip("# ").casefold().split())
