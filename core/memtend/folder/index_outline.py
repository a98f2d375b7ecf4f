"""An index taken apart into headings, bullets, table rows and prose, without changing a byte."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from memtend.base.characters import BOM, is_cr_only, newline_of, with_line_feeds
from memtend.base.errors import MemtendError
from memtend.folder.link_syntax import Link
from memtend.folder.links import Resolver
from memtend.text.markdown import Edit, outside, regions, splice

_SEPARATOR = r"[ \t\xa0\u202f]*+(?:[—–→:：]++|[-=]++>?(?=\s))\s*+"
# Between links in a list of links, and between links that each have a hook.
_LIST_GAP = r"(?>(?:[ ]*+\([^()\n]*+\))?)(\s*+(?:[,;/·•|+&、，；]\s*+)?(?:and\s++)?)"
_HOOK_GAP = r"(?:[ ][·•|/]|[;；,])\s++\Z"
_MOST_LABEL_WORDS = 4
_LONGEST_LABEL = 40


# The titles of the headings above a line, outermost first. The index's own title is not one.
Section = tuple[str, ...]
BlockKind = Literal["heading", "bullet", "row", "prose"]

_LINE = (
    r"(?m)^([ \t]*+)(?:(?P<heading>#{1,6}[ \t]++)"
    r"|(?P<bullet>(?:[-*+•]|\d{1,9}[.)])[ \t]++)|(?P<row>\|)|(?P<prose>(?=\S)))[^\n]*+\n"
)
_SHORTEST_WRAPPED_LINE = 60


class Pointer(NamedTuple):
    """A link that its line is about.

    From `start`: the link with its emphasis, a separator from `link_end`, the hook from
    `hook_start` to `hook_end`. In a table the hook is a cell, and may come first.
    """

    link: Link
    path: str | None
    start: int
    link_end: int
    hook_start: int
    hook_end: int


def find_pointers(
    text: str, kind: str, content: int, end: int, links: list[tuple[Link, str | None]]
) -> list[Pointer]:
    """The pointers of the block whose text runs from `content` to `end`; none if it is prose."""
    end = content + len(text[content:end].rstrip())
    if kind == "row":
        return _row_pointers(text, content, end, links)
    link, path = links[0]
    start, link_end = _with_emphasis(text, link)
    separator = _separator(text, link_end, end)
    # "a.md must never be edited" is a sentence, although it begins with a file name.
    is_title = kind == "bullet" and link.kind != "mention"
    lead = text[content:start] if start > content else ""
    if len(links) == 1 and not lead and (is_title or separator):
        return [Pointer(link, path, start, link_end, link_end + len(separator), end)]
    pointers = _peers(text, end, links)
    set_off = bool(separator) or link_end == end or len(pointers) > 1
    set_off = set_off or text.startswith(" (", link_end)
    return pointers if _introduces(lead, is_title, set_off, bool(separator)) else []


def without(text: str, pointers: list[Pointer], gone: list[Pointer]) -> tuple[int, int, str]:
    """The span of a line's pointers, and its text with some of them taken out."""
    last = pointers[-1]
    # When only the last link has a hook, the hook is about them all.
    shared_hook = all(pointer.hook_start == pointer.hook_end for pointer in pointers[:-1])
    in_a_cell = last.hook_end < last.start or "|" in text[last.link_end : last.hook_start]
    end = last.link_end if shared_hook or in_a_cell else last.hook_end
    ends = [pointer.link_end if in_a_cell else pointer.hook_end for pointer in pointers[:-1]]
    ends.append(end)
    dropped = set(gone)
    pieces: list[str] = []
    for number, pointer in enumerate(pointers):
        if pointer not in dropped:
            gap = text[ends[number - 1] : pointer.start] if pieces else ""
            pieces.append(gap + text[pointer.start : ends[number]])
    return pointers[0].start, end, "".join(pieces)


def cells(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The span of each table cell's text, from just after a row's first bar."""
    spans = []
    for cell in re.compile(r"\s*+((?>(?:\\.|[^|])*))\|?").finditer(text, start, end):
        if cell[0].strip():
            spans.append((cell.start(1), cell.start(1) + len(cell[1].rstrip())))
    return spans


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


def _introduces(lead: str, is_title: bool, set_off: bool, has_hook: bool) -> bool:
    """Whether the text before the first link is decoration or a label, not a statement."""
    plain = re.sub(r"\*\*[^*]*+\*\*|\[[ xX]\]", "", lead)
    words = re.findall(r"\w+", plain)
    if "(" in plain and ")" not in plain:
        return False
    if not words:
        return is_title or set_off
    is_short = len(words) <= _MOST_LABEL_WORDS and len(plain) <= _LONGEST_LABEL
    is_label = plain.rstrip()[-1] in "—–→:：->"
    return is_short and ((is_label and set_off) or (is_title and has_hook))


def _peers(text: str, end: int, links: list[tuple[Link, str | None]]) -> list[Pointer]:
    """The first link, and those listed beside it rather than mentioned in its hook."""
    pointers = []
    link, path = links[0]
    start, link_end = _with_emphasis(text, link)
    for next_link, next_path in links[1:]:
        next_start, next_end = _with_emphasis(text, next_link)
        hook_start = link_end + len(_separator(text, link_end, next_start))
        if listed := re.compile(_LIST_GAP).fullmatch(text, link_end, next_start):
            hook_end = listed.start(1)
        else:
            gap = re.compile(_HOOK_GAP).search(text, max(hook_start, next_start - 8), next_start)
            if not gap or not (gap[0][0] == " " or _separator(text, next_end, end)):
                continue
            hook_end = gap.start()
        pointers.append(Pointer(link, path, start, link_end, min(hook_start, hook_end), hook_end))
        link, path, start, link_end = next_link, next_path, next_start, next_end
    hook_start = link_end + len(_separator(text, link_end, end))
    return [*pointers, Pointer(link, path, start, link_end, hook_start, max(hook_start, end))]


def _row_pointers(
    text: str, content: int, end: int, links: list[tuple[Link, str | None]]
) -> list[Pointer]:
    first = links[0][0]
    spans = cells(text, content, end)
    own = next(span for span in spans if first.start < span[1])
    if re.search(r"\w", text[own[0] : first.start]):
        return []
    in_cell = [(link, path) for link, path in links if link.start < own[1]]
    pointers = _peers(text, max(own[1], in_cell[-1][0].end), in_cell)
    later = [span for span in spans if span[0] >= pointers[-1].link_end]
    others = later or [span for span in spans if span[1] <= own[0]]
    if not others:
        return pointers
    start, end = max(others, key=lambda span: span[1] - span[0])
    return [pointer._replace(hook_start=start, hook_end=end) for pointer in pointers]


def _separator(text: str, start: int, end: int) -> str:
    if text.startswith(" — ", start, end):  # by far the commonest, and quicker than a pattern
        return " — "
    match = re.compile(_SEPARATOR).match(text, start, end)
    return match[0] if match else ""


def _with_emphasis(text: str, link: Link) -> tuple[int, int]:
    start, end = link.start, link.end
    while start and text[start - 1] in "*_~" and text[start - 1] == text[end]:
        start, end = start - 1, end + 1
    return start, end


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
