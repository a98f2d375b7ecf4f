"""The second-level index, which takes the lines that the loaded one has no room for."""

import posixpath
from collections.abc import Iterable

from memtend.base.characters import newline_of, shortened
from memtend.folder.index import MAX_LINES, MAX_UNITS, Extent, measure
from memtend.folder.index_outline import Outline
from memtend.folder.links import Resolver
from memtend.store.draft import Draft
from memtend.text.markdown import Edit

OVERFLOW = "MEMORY-more.md"
# From this share of a limit on, the client tells the agent to rewrite the index.
TARGET = 0.8
# About the length that the client suggests for a line.
HOOK_LENGTH = 120

_TOPICS_LENGTH = 300


def has_room(extent: Extent) -> bool:
    """Whether an index of this size is under `TARGET` of both limits."""
    return extent.lines < TARGET * MAX_LINES and has_room_for_text(extent)


def has_room_for_text(extent: Extent) -> bool:
    return extent.units < TARGET * MAX_UNITS


def overflow_of(index: str) -> str:
    return posixpath.join(posixpath.dirname(index), OVERFLOW)


def signpost(outline: Outline, topics: Iterable[str] = ()) -> Edit:
    """A sentence for the top of the index that tells the agent where the rest is."""
    blocks = outline.blocks
    has_title = bool(blocks) and blocks[0].kind == "heading" and not blocks[0].section
    position = blocks[0].end if has_title else blocks[0].start if blocks else len(outline.text)
    listed = shortened("; ".join(dict.fromkeys(topics)), _TOPICS_LENGTH)
    sentence = f"When nothing here covers the task, read the rest in [{OVERFLOW}]({OVERFLOW})"
    sentence += f" ({listed})." if listed else "."
    below = outline.newline * (1 if outline.blank_after(position) else 2)
    return Edit(position, position, outline.newline * has_title + sentence + below)


def is_signposted(outline: Outline) -> bool:
    loaded = outline.text[: measure(outline.text).loaded_end]
    return f"]({OVERFLOW})" in loaded


def append(draft: Draft, index: str, lines: str) -> None:
    """Add lines to the overflow of `index`, and see that `index` leads there."""
    path = overflow_of(index)
    newline = newline_of(lines)
    earlier = draft.read(path) or f"# More memories{newline}"
    gap = newline * (1 if earlier.endswith("\n") else 2)
    draft.write(path, earlier + gap + lines, incidental=True)
    outline = Outline(draft.text(index), index, Resolver(()))
    if not is_signposted(outline):
        draft.write(index, outline.edited([signpost(outline)]), incidental=True)
