"""How much of an index the agent loads, and which entries the index names."""

import re
from typing import NamedTuple

from memtend.base.characters import BOM, one_line, shortened, utf16_length
from memtend.folder.index_outline import Outline
from memtend.folder.links import Resolver
from memtend.text.markdown import Region, outside, regions

MAX_LINES = 200
MAX_UNITS = 25_000
# A heading is repeated for each line below it.
LONGEST_SECTION = 300

# What JavaScript's trim() removes.
_BLANK = (
    " \t\n\v\f\r\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000" + BOM
)


class Extent(NamedTuple):
    """The size of an index as the client counts it. It loads `text[:loaded_end]`."""

    lines: int
    units: int
    loaded_end: int

    @property
    def fraction(self) -> float:
        """How much of the tighter limit is used; above 1, something is cut."""
        return max(self.lines / MAX_LINES, self.units / MAX_UNITS)


class Mention(NamedTuple):
    """An entry that an index names. Lines count from 1.

    `own` is false if the line names it only in passing. `hook` is what the line says about it,
    and `label` what its own line calls it.
    """

    path: str
    line: int
    loaded: bool
    section: str
    hook: str
    own: bool = True
    label: str = ""


def measure(text: str) -> Extent:
    """Count as the client does: without frontmatter, block comments or outer white space."""
    spans = loaded_spans(text)
    untrimmed = "".join(text[start:end] for start, end in spans)
    content = untrimmed.strip(_BLANK)
    lines = content.count("\n") + 1 if content else 0
    loaded = _loaded_length(content)
    loaded_end = len(text)
    if loaded < len(content):
        loaded += len(untrimmed) - len(untrimmed.lstrip(_BLANK))
        for start, end in spans:
            loaded_end = start + loaded
            if loaded_end <= end:
                break
            loaded -= end - start
    return Extent(lines, utf16_length(content), loaded_end)


def loaded_spans(text: str) -> list[tuple[int, int]]:
    """The stretches that Claude Code keeps, of an index or of an instruction file."""
    return list(outside(text, (region for region in regions(text) if _is_dropped(text, region))))


def mentions(text: str, index_path: str, resolver: Resolver) -> list[Mention]:
    """Each time the index names a file, in order."""
    outline = Outline(text, index_path, resolver)
    loaded_end = measure(text).loaded_end - len(outline.bom)
    text = outline.text
    found = []
    line, position = 1, 0
    for block in outline.blocks:
        section = shortened(block.section[-1], LONGEST_SECTION) if block.section else ""
        hooks = {own.link.start: text[own.hook_start : own.hook_end] for own in block.pointers}
        for link, path in block.links:
            if path and path != index_path:
                line += text.count("\n", position, link.start)
                position = link.start
                hook = one_line(hooks.get(position, ""))
                loaded = link.end <= loaded_end
                own = position in hooks
                label = shortened(one_line(link.label), LONGEST_SECTION) if own else ""
                found.append(Mention(path, line, loaded, section, hook, own, label))
    return found


def _is_dropped(text: str, region: Region) -> bool:
    """Whether the client strips the region before loading. A comment under a bullet stays."""
    if region.kind == "comment" and text.startswith("  ", region.start):
        above = text[max(0, region.start - MAX_UNITS) : region.start].rstrip().rpartition("\n")[2]
        return not re.match(r"  |[ ]?(?:[-*+]|\d+[.)]) ", above)
    return region.kind != "fence"


def _loaded_length(content: str) -> int:
    kept = "\n".join(content[: MAX_UNITS + 1].split("\n")[:MAX_LINES])
    if utf16_length(kept) <= MAX_UNITS:
        return len(kept)
    fitting = kept.encode("utf-16-le", "surrogatepass")[: 2 * MAX_UNITS]
    length = len(fitting.decode("utf-16-le", "surrogatepass"))
    if utf16_length(kept[:length]) > MAX_UNITS:  # the limit falls inside an emoji
        length -= 1
    last_line_end = kept.rfind("\n", 0, length + 1)
    return last_line_end if last_line_end > 0 else length
