"""Cutting a long index into pieces that can be read apart, so that an edit costs one piece.

A cut falls before a bullet chosen by its own text, so lines added elsewhere do not move it.
"""

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from memtend.base.characters import BOM
from memtend.folder.index import LONGEST_SECTION, Mention, measure, mentions
from memtend.folder.index_outline import Block, Outline
from memtend.folder.links import Resolver
from memtend.text.markdown import Edit, outside, regions

_BULLETS_PER_PIECE = 64
_LANDMARK = r"\n(?:(?P<heading>[ \t]*+#{1,6}[ \t][^\n]*+)|[-*+] [^\n]{0,40})"
_DEFINITION = r'\]:(?<!\]\]:)[ \t]*+(?:<|[^\s\[\]]++(?: ++"|[ \t\r]*+(?:\n|\Z)))'


class Piece(NamedTuple):
    """Part of an index. `context` holds the heading above `text`; the first piece has none."""

    context: str
    text: str
    lines_before: int


class Contents(NamedTuple):
    """What a piece holds. Lines count from its start, and `prose` points to no entry."""

    mentions: list[Mention]
    prose: str


def cut(text: str) -> Iterator[Piece]:
    """The pieces of an index, in order. The first holds all that the agent loads."""
    start, lines, context = 0, 0, ""
    for end, next_context in _cuts(text):
        yield Piece(context, text[start:end], lines)
        lines += text.count("\n", start, end)
        start, context = end, next_context
    yield Piece(context, text[start:], lines)


def read(piece: Piece, index_path: str, resolver: Resolver) -> Contents:
    skipped = piece.context.count("\n")
    found = [
        mention._replace(line=mention.line - skipped, loaded=mention.loaded and not skipped)
        for mention in mentions(piece.context + piece.text, index_path, resolver)
        if mention.line > skipped
    ]
    return Contents(found, _prose(Outline(piece.text, index_path, resolver)))


def _cuts(text: str) -> Iterator[tuple[int, str]]:
    # A reference link needs its definition, which may be anywhere.
    if re.search(_DEFINITION, text):
        return
    loaded_end = measure(text).loaded_end
    landmark = re.compile(_LANDMARK)
    padded = "\n" + text.replace(BOM, " ", text.startswith(BOM))
    context, blank_so_far = "\n", True
    checked, in_comment = 0, False
    for start, end in outside(text, regions(text)):
        # In the padded text, the line feed before a line is at that line's own offset.
        for line in landmark.finditer(padded, start, end):
            at = line.start()
            if line["heading"]:
                # A first heading may be the index's title, which is no section.
                is_first = blank_so_far and not padded[start : at + 1].strip()
                heading = line["heading"][: 2 * LONGEST_SECTION]
                context = ("" if is_first else "# Title\n") + heading + "\n"
            elif zlib.crc32(line[0].encode()) % _BULLETS_PER_PIECE == 0 and at > loaded_end + 1:
                opened, closed = text.rfind("<!--", checked, at), text.rfind("-->", checked, at)
                checked, in_comment = at, in_comment if opened == closed else opened > closed
                if not in_comment:
                    yield at, context
            blank_so_far = False
        blank_so_far = blank_so_far and not text[start:end].strip()


def _prose(outline: Outline) -> str:
    def is_prose(block: Block) -> bool:
        return block.kind != "heading" and not block.pointers

    blocks = outline.blocks
    dropped = [
        Edit(block.start, block.end)
        for block, following in zip(blocks, blocks[1:] + blocks[-1:], strict=True)
        if not is_prose(following if block.kind == "heading" else block)
    ]
    return outline.edited(dropped).removeprefix(BOM).strip()
