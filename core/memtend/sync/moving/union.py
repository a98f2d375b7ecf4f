"""Making one of two indexes, handoffs or journals that have no version in common."""

from memtend.base.characters import BOM, newline_of, split_lines
from memtend.folder.handoff_notes import holds_notes, merge_notes
from memtend.folder.index_outline import Outline
from memtend.folder.index_return import ReturnPlaces
from memtend.folder.layout import ARCHIVE_INDEX, INDEX
from memtend.folder.links import Resolver
from memtend.text.markdown import regions


def join(path: str, ours: str, theirs: str, resolver: Resolver) -> str:
    """`ours`, with what only `theirs` says. The resolver knows the entries of both."""
    if not ours.strip(f"{BOM} \t\r\n"):
        return theirs
    if _lines(theirs) <= _lines(ours):
        return ours
    if holds_notes(path):
        return merge_notes("", ours, theirs, _both)
    path = INDEX if path == ARCHIVE_INDEX else path
    other = Outline(theirs, path, resolver)
    return _with_remainder(_with_blocks(Outline(ours, path, resolver), other), other)


def _with_blocks(ours: Outline, theirs: Outline) -> str:
    """`ours`, with the blocks that only `theirs` has. An entry that is listed keeps its line."""
    listed = {path for block in ours.blocks for path in block.owners}
    known = _lines(ours.text)
    new = {
        number: theirs.source(block)
        for number, block in enumerate(theirs.blocks)
        if block.kind != "heading"
        and not _lines(theirs.source(block)) <= known
        and not (block.owners and listed.issuperset(block.owners))
    }
    return ours.edited(ReturnPlaces(ours, theirs).insertions(new))


def _with_remainder(text: str, theirs: Outline) -> str:
    """Code, comments and headings with nothing new below them go at the end."""
    spans = [(each.start, each.end) for each in regions(theirs.text) if each.kind != "frontmatter"]
    known = _lines(text)
    titles = {line.strip("# ") for line in known if line.startswith("#")}
    spans += [
        (block.start, block.end)
        for block in theirs.blocks
        if block.kind == "heading" and block.section and block.section[-1] not in titles
    ]
    parts = [theirs.text[start:end] for start, end in sorted(spans)]
    new = "".join(f"\n{part.rstrip()}\n" for part in parts if not _lines(part) <= known)
    if new and not text.endswith("\n"):
        new = "\n" + new
    return text + new.replace("\r\n", "\n").replace("\n", newline_of(text))


def _both(ours: list[str], theirs: list[str]) -> list[str]:
    known = set(ours)
    return ours + [line for line in theirs if line not in known or not line.strip()]


def _lines(text: str) -> set[str]:
    return {line.strip(f"{BOM} \t\r\n") for line in split_lines(text)} - {""}
