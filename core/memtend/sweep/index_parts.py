"""An index as parts that can leave it one by one, and how much the agent would miss each."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from enum import IntEnum
from typing import NamedTuple

from memtend.base.characters import one_line, shortened
from memtend.folder.index_outline import Block, Outline, Section
from memtend.sweep import overflow
from memtend.text.markdown import Edit

# What makes a part the same one in a later version of the index.
Key = tuple[Section, str]


# A section of prose up to this long reads as a whole, so it moves as one.
_SHORT_SECTION = 40
_OVERLONG = 300

_RULES = re.compile(
    r"(?i)\b(?:rules?|conventions?|guidelines?|polic(?:y|ies)|principles?|standards?|style"
    r"|preferences?|constraints?|invariants?|gotchas?|pitfalls?|traps?|lessons?|learnings?"
    r"|decisions?|corrections?|warnings?|critical|important|regeln)\b|规则|规范|约定|ルール|規約|규칙"
)
# The last word says what a section is: "Work log" is a log, and "Log format" is not.
_LAST = r"\b(?=\s*+(?:\Z|[(:—–\d-]))"
_LOG = re.compile(
    rf"(?i)\b(?:logs?|changelog|history|status|progress|sessions|completed|done|shipped){_LAST}"
    r"|^\W*+(?:recent|completed|(?:session )?20\d\d-\d\d)|日志|进度|状态|履歴"
)
_IN_THE_CODE = re.compile(
    r"(?i)\b(?:releases|versions?|ports?|dependencies|stack|structure|layout|files|paths"
    rf"|locations|endpoints|routes){_LAST}"
)
_INSTRUCTION = re.compile(
    r"(?i)\b(?:never|always|must|do not|don't|instead|avoid|prefer|correction|important)\b"
)
# A date, a version, a port or a path.
_DATUM = re.compile(r"\d{4}-\d\d-\d\d|\d\.\d|(?:\w:|[Pp]ort )\d{2,5}\b|\w/[\w-]{1,60}+\.\w")


class Part(NamedTuple):
    """An entry's line with its details, or some prose. `above` holds its headings."""

    key: Key
    start: int
    end: int
    blocks: list[Block]
    above: tuple[Block, ...]
    table_head: str

    @property
    def owners(self) -> list[str]:
        return self.blocks[0].owners

    @property
    def paths(self) -> list[str]:
        """The files that it is about or, for prose, that it names."""
        return self.owners or [path for block in self.blocks for _, path in block.links if path]


class Parts:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._blocks_under: Counter[int] = Counter()
        self._is_signposted = overflow.is_signposted(outline)
        self.all = [part for part in self._split() if not self._shares_a_definition(part)]

    def abridged(self, part: Part) -> str:
        """A short line to stand for an overlong one. Empty if there is none to be had."""
        block, text = part.blocks[0], self.outline.text
        if part.end - part.start < _OVERLONG or len(block.pointers) != 1 or block.kind == "row":
            return ""
        pointer = block.pointers[0]
        hook = one_line(text[pointer.hook_start : pointer.hook_end])
        if len(hook) > overflow.HOOK_LENGTH:
            # Half a link or half a code span would read as something else.
            hook = re.sub(
                r"\s*(?:\[[^)]*|\s\S{0,30})…$", "…", shortened(hook, overflow.HOOK_LENGTH)
            )
            hook += "`" * (hook.count("`") % 2)
        return text[block.start : pointer.hook_start] + hook + self.outline.newline

    def remainder(self, leaving: Mapping[Key, str]) -> str:
        """The index once each leaving part has given way to its text, which may be empty."""
        parts = [part for part in self.all if part.key in leaving]
        edits = [Edit(part.start, part.end, leaving[part.key]) for part in parts]
        gone = [part for part in parts if not leaving[part.key]]
        edits += self._emptied_headings(gone)
        edits = [*(e for e in edits if e.text), *self._joined(e for e in edits if not e.text)]
        if parts and not self._is_signposted:
            topics = (part.key[0][-1] for part in gone if part.key[0])
            edits.append(overflow.signpost(self.outline, topics))
        return self.outline.edited(edits)

    def extract(self, leaving: Collection[Key]) -> str:
        """The leaving parts, word for word, under their headings."""
        outline, pieces = self.outline, []
        previous: Part | None = None
        for part in (part for part in self.all if part.key in leaving):
            shown = previous.above if previous else ()
            headings = [heading for heading in part.above if heading not in shown]
            pieces += [outline.newline + outline.source(heading) for heading in headings]
            if headings or not previous or part.table_head != previous.table_head:
                pieces.append(outline.newline + part.table_head)
            elif outline.blank_before(part.start) or part.blocks[0].kind != previous.blocks[0].kind:
                pieces.append(outline.newline)
            pieces.append(outline.text[part.start : part.end])
            previous = part
        return "".join(pieces).lstrip("\r\n")

    def _split(self) -> Iterator[Part]:
        blocks = self.outline.blocks
        above: tuple[Block, ...] = ()
        first = 0
        for number, block in enumerate([*blocks, None]):
            if block is None or block.kind == "heading":
                for heading in above:
                    self._blocks_under[heading.start] += number - first
                yield from self._split_section(first, number, above)
                first = number + 1
                if block and block.section:
                    above = (*above[: len(block.section) - 1], block)
                    self._blocks_under[block.start] = 0

    def _split_section(self, first: int, stop: int, above: tuple[Block, ...]) -> Iterator[Part]:
        outline, blocks = self.outline, self.outline.blocks
        is_prose = not any(block.pointers for block in blocks[first:stop])
        if above and is_prose and 0 < stop - first <= _SHORT_SECTION:
            start = above[-1].end + len(outline.blank_after(above[-1].end))
            yield self._part(first, stop, above, "", start)
            return
        head = ""
        while first < stop:
            block, following = blocks[first], first + 1
            head = head if block.kind == "row" else ""
            if following < stop and re.fullmatch(r"\|[-:|\s]+", outline.source(blocks[following])):
                head = outline.text[block.start : blocks[following].end]
                following += 1
            else:
                end = outline.end_with_details(first)
                while following < stop and blocks[following].start < end:
                    following += 1
                yield self._part(first, following, above, head, block.start)
            first = following

    def _part(self, first: int, stop: int, above: tuple[Block, ...], head: str, start: int) -> Part:
        """It runs up to the next block, so that fenced code stays with what introduces it."""
        outline, blocks = self.outline, self.outline.blocks
        limit = blocks[stop].start if stop < len(blocks) else len(outline.text)
        end = outline.before_blank_lines(limit)
        key = (blocks[first].section, outline.text[start:end])
        return Part(key, start, end, blocks[first:stop], above, head)

    def _shares_a_definition(self, part: Part) -> bool:
        """A reference link and its definition work only in one file."""
        links = (link for block in part.blocks for link, _ in block.links)
        defines = "]:" in part.key[1] and re.search(r"(?m)^ *\[[^\]\n]+\]: *\S+\s*$", part.key[1])
        return bool(defines) or any(not part.start <= x.target_start < part.end for x in links)

    def _emptied_headings(self, gone: list[Part]) -> list[Edit]:
        left = self._blocks_under.copy()
        emptied = []
        for part in gone:
            for heading in part.above:
                left[heading.start] -= len(part.blocks)
                if not left[heading.start]:
                    emptied.append(Edit(heading.start, heading.end))
        return emptied

    def _joined(self, removals: Iterator[Edit]) -> list[Edit]:
        """Neighbouring removals as one, which leaves one blank line where there would be two."""
        outline = self.outline
        joined: list[Edit] = []
        for start, end, _ in sorted(removals):
            if joined and not outline.text[joined[-1].end : start].strip():
                start = joined.pop().start
            joined.append(Edit(start, end))
        return [
            Edit(start, end + len(outline.blank_after(end)) * outline.blank_before(start))
            for start, end, _ in joined
        ]


class Worth(IntEnum):
    PASSING = 0  # logs, status and what the code shows
    FACT = 1
    INSTRUCTION = 2
    RULE = 3


def worth_of(part: Part) -> Worth:
    return worth_of_text(*part.key, is_listing=bool(part.blocks[0].pointers))


def worth_of_text(section: Section, text: str, *, is_listing: bool = False) -> Worth:
    """Its headings decide where they tell, and else its words do."""
    if any(map(_RULES.search, section)):
        return Worth.RULE
    if is_listing:  # Entries are ranked by their use.
        return Worth.FACT
    is_log = any(map(_LOG.search, section))
    if _INSTRUCTION.search(text):
        return Worth.FACT if is_log else Worth.INSTRUCTION
    lines = [line for line in text.splitlines() if line.strip()]
    is_data = 2 * sum(bool(_DATUM.search(line)) for line in lines) > len(lines)
    is_in_the_code = is_data or any(map(_IN_THE_CODE.search, section))
    return Worth.PASSING if is_log or is_in_the_code else Worth.FACT
