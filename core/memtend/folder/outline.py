"""An index taken apart into headings, bullets, table rows and prose, without changing a byte."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from memtend.base.errors import MemtendError
from memtend.base.text import BOM, is_cr_only, newline_of, with_line_feeds
from memtend.folder.link_syntax import Link
from memtend.folder.links import Resolver
from memtend.folder.markup import Edit, outside, regions, splice
from memtend.folder.pointers import Pointer, find_pointers

# The titles of the headings above a line, outermost first. The index's own title is not one.
Section = tuple[str, ...]
BlockKind = Literal["heading", "bullet", "row", "prose"]

_LINE = (
    r"(?m)^([ \t]*+)(?:(?P<heading>#{1,6}[ \t]++)"
    r"|(?P<bullet>(?:[-*+•]|\d{1,9}[.)])[ \t]++)|(?P<row>\|)|(?P<prose>(?=\S)))[^\n]*+\n"
)
_SHORTEST_WRAPPED_LINE = 60


class Block(NamedTuple):
    """A line with the lines it wraps onto. `content` is where it begins, after any marker."""

    kind: BlockKind
    start: int
    content: int
    end: int
    indent: int
    section: Section
    links: list[tuple[Link, str | None]]
    pointers: list[Pointer]

    @property
    def owners(self) -> list[str]:
        """The entries whose own line this is."""
        return [pointer.path for pointer in self.pointers if pointer.path]


class Outline:
    """The blocks of an index. Offsets are into `text`, which has no BOM and ends its last line."""

    def __init__(self, text: str, index_path: str, resolver: Resolver) -> None:
        self.path = index_path
        self._cr_only = is_cr_only(text)
        text = with_line_feeds(text)
        self.newline = newline_of(text)
        self.bom = BOM if text.startswith(BOM) else ""
        text = text.removeprefix(BOM)
        self._unterminated = bool(text) and not text.endswith("\n")
        self.text = text + self.newline * self._unterminated
        self.blocks = list(_blocks(self.text, resolver.resolve_all(self.text, index_path)))

    @cached_property
    def sections(self) -> list[Section]:
        return list(dict.fromkeys(block.section for block in self.blocks if block.section))

    def edited(self, edits: Iterable[Edit]) -> str:
        """The whole file after these edits."""
        text = splice(self.text, edits)
        # UTF-8 spliced into UTF-16 would leave a file that is neither.
        if "\0" in self.text and text != self.text:
            raise MemtendError(
                f"Cannot change {self.path}: it holds NUL bytes, as UTF-16 does. Save it as UTF-8."
            )
        if self._unterminated:
            text = text.removesuffix(self.newline if text.endswith(self.newline) else "\n")
        return self.bom + (text.replace("\n", "\r") if self._cr_only else text)

    def source(self, block: Block) -> str:
        return self.text[block.start : block.end]

    def end_with_details(self, number: int) -> int:
        """Where a block ends, counting the sub-bullets that follow it and name no file."""
        block = self.blocks[number]
        end = block.end
        for following in range(number + 1, len(self.blocks)):
            detail = self.blocks[following]
            names_a_file = detail.pointers or any(path for _, path in detail.links)
            if detail.start != end or detail.indent <= block.indent + 1 or names_a_file:
                break
            end = detail.end
        return end

    def blank_before(self, position: int) -> bool:
        start = self.text.rfind("\n", 0, max(position - 1, 0)) + 1
        return self.text[start:position].isspace()

    def before_blank_lines(self, position: int) -> int:
        while self.blank_before(position):
            position = self.text.rfind("\n", 0, position - 1) + 1
        return position

    def blank_after(self, position: int) -> str:
        """The line that starts here, if it is blank."""
        line = self.text[position : self.text.find("\n", position) + 1]
        return line if line.isspace() else ""


def _blocks(text: str, links: list[tuple[Link, str | None]]) -> Iterator[Block]:
    headings: list[tuple[int, str]] = []
    section: Section = ()
    waiting = links[::-1]
    for number, (kind, start, content, end, indent) in enumerate(_joined_lines(text)):
        inside = []
        while waiting and waiting[-1][0].start < end:
            if (link := waiting.pop())[0].start >= start:
                inside.append(link)
        if kind == "heading" and (level := text.count("#", start, content)) + number > 1:
            headings = [heading for heading in headings if heading[0] < level]
            headings.append((level, text[content:end].strip().removesuffix("#" * level).strip()))
            section = tuple(title for _, title in headings)
        may_point = inside and kind != "heading"
        pointers = find_pointers(text, kind, content, end, inside) if may_point else []
        yield Block(kind, start, content, end, indent, section, inside, pointers)


def _joined_lines(text: str) -> Iterator[tuple[BlockKind, int, int, int, int]]:
    pattern = re.compile(_LINE)
    first, end = None, 0
    for span in outside(text, regions(text)):
        for line in pattern.finditer(text, *span):
            if not (first and line.start() == end and _wraps(first, line)):
                if first:
                    yield _extent(first, end)
                first = line
            end = line.end()
    if first:
        yield _extent(first, end)


def _extent(first: re.Match[str], end: int) -> tuple[BlockKind, int, int, int, int]:
    kind: BlockKind = first.lastgroup  # type: ignore[assignment]
    return kind, first.start(), first.end(kind), end, len(first[1].expandtabs(4))


def _wraps(first: re.Match[str], line: re.Match[str]) -> bool:
    """Whether `line` carries on the block that `first` began."""
    if line.lastgroup != "prose" or first.lastgroup == "heading":
        return False
    text, start = line.string, line.start()
    previous = text[text.rfind("\n", 0, start - 1) + 1 : start].rstrip()
    if first.lastgroup == "row":
        return not previous.endswith("|")
    if re.match(r"[ \t*`]*+(?:\[[^\n]*?\]\(|\[\[|[^\s`]+\.md`?[ ]?[:—–-])", line[0]):
        # A line that starts with a link stands alone, unless it is plainly in mid-sentence.
        return previous[-1].isalpha() and _is_sentence(previous, first, line)
    if len(line[1]) > len(first[1]):
        return True
    unfinished = len(previous) >= _SHORTEST_WRAPPED_LINE and previous[-1] not in ".!?。"
    return unfinished and line[0].lstrip()[0].islower()


def _is_sentence(previous: str, first: re.Match[str], line: re.Match[str]) -> bool:
    if first.lastgroup == "bullet":
        return len(line[1]) > len(first[1])
    return len(previous) >= _SHORTEST_WRAPPED_LINE and not re.search(r"\.md|\[\[", previous)
