"""Changes to entries' lines in an index. Each function takes and returns the whole text.

The resolver must know the entries concerned, even those that are new or already gone.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from memtend.base.characters import BOM, newline_of, split_lines
from memtend.folder import index_style
from memtend.folder.entry import Entry
from memtend.folder.index_outline import Block, Outline, Section, without
from memtend.folder.index_return import ReturnPlaces
from memtend.folder.index_style import type_of_section
from memtend.folder.links import Resolver
from memtend.text.markdown import Edit, regions, splice


class OwnLine(NamedTuple):
    """An entry's line and its details, with line feeds, as if it shared it with no other."""

    section: Section
    text: str


def add_line(
    text: str,
    index_path: str,
    resolver: Resolver,
    *,
    path: str,
    title: str,
    hook: str,
    type: str,
    section: str = "",
) -> str:
    """Adds a line in the index's own style, unless the entry has one."""
    return add_lines(text, index_path, resolver, [Entry(path, title, hook, type)], section)


def add_lines(
    text: str, index_path: str, resolver: Resolver, entries: Iterable[Entry], section: str = ""
) -> str:
    """As `add_line` for each entry's name and description, with one reading of the index."""
    outline = Outline(text, index_path, resolver)
    listed = {path for block in outline.blocks for path in block.owners}
    entries = list({entry.path: entry for entry in entries if entry.path not in listed}.values())
    if section.strip():
        homes = [index_style.titled_section(outline, section)] * len(entries)
    else:
        homes = index_style.fitting_sections(outline, [(each.path, each.type) for each in entries])
    by_home: dict[Section, list[tuple[str, str, str]]] = {}
    for entry, home in zip(entries, homes, strict=True):
        by_home.setdefault(home, []).append((entry.path, entry.name, entry.description))
    # Lines for a section that exists go before any new heading at the same place.
    new = by_home.keys() - {(), *outline.sections}
    return outline.edited(
        index_style.insertion(outline, home, *index_style.new_lines(outline, home, by_home[home]))
        for home in sorted(by_home, key=lambda home: (home in new, -len(home)))
    )


def remove_entries(text: str, index_path: str, resolver: Resolver, paths: Iterable[str]) -> str:
    """Takes out the entries' own lines. Prose keeps its words, and other entries' lines stay."""
    return _removed(Outline(text, index_path, resolver), set(paths))


def reinstate_all(
    text: str,
    earlier_text: str,
    index_path: str,
    resolver: Resolver,
    paths: Iterable[str],
    absent: Iterable[str] = (),
) -> str:
    """Puts the entries' parts of `earlier_text` back, except for those that have a line.

    If the two texts differ only by these entries and `absent` ones, every byte is as it was.
    """
    now = Outline(text, index_path, resolver)
    wanted = set(paths) - {path for block in now.blocks for path in block.owners}
    if not wanted:
        return text
    earlier = Outline(earlier_text, index_path, resolver)
    linked = {path for block in now.blocks for path in block.owners or _linked_in_prose(block)}
    still_out = set(absent) - linked - wanted
    if _removed(earlier, wanted | still_out) == text:
        return _removed(earlier, still_out)
    relinked = dict(_relinked_prose(now, earlier, wanted))
    rejoined = dict(_rejoined_lines(now, earlier, wanted))
    edits = [*relinked.values(), *rejoined.values()]
    named = {path for block in now.blocks for _, path in block.links}
    named.update(path for block in earlier.blocks for path in block.owners)
    named.update(path for number in relinked for _, path in earlier.blocks[number].links)
    returning = {}
    for number, block in enumerate(earlier.blocks):
        if wanted.intersection(block.owners) and number not in rejoined:
            returning[number] = _lines_of(earlier, number, wanted)
        elif lost := wanted.intersection(_linked_in_prose(block)) - named:
            returning[number] = earlier.source(block)
            named |= lost
    return now.edited(edits + ReturnPlaces(now, earlier).insertions(returning))


def join(ours: str, theirs: str, index_path: str, resolver: Resolver) -> str:
    """`ours`, with what only `theirs` says. The resolver knows the entries of both."""
    if not line_set(ours):
        return theirs
    if line_set(theirs) <= line_set(ours):
        return ours
    other = Outline(theirs, index_path, resolver)
    return _with_remainder(_with_blocks(Outline(ours, index_path, resolver), other), other)


def line_set(text: str) -> set[str]:
    """The lines that are not blank, without the white space around them."""
    return {line.strip(f"{BOM} \t\r\n") for line in split_lines(text)} - {""}


def own_lines(text: str, index_path: str, resolver: Resolver) -> dict[str, OwnLine]:
    """The first line of its own that each entry has."""
    outline = Outline(text, index_path, resolver)
    return {
        path: OwnLine(block.section, _lines_of(outline, number, {path}).replace("\r\n", "\n"))
        for number, block in reversed(list(enumerate(outline.blocks)))
        for path in block.owners
    }


def replace_lines(text: str, index_path: str, resolver: Resolver, lines: dict[str, str]) -> str:
    """Gives entries these texts of an `OwnLine`, each in the place of the line that it has."""
    outline = Outline(text, index_path, resolver)
    waiting, edits = dict(lines), []
    for number, block in enumerate(outline.blocks):
        for pointer in block.pointers:
            if pointer.path is None or pointer.path not in waiting:
                continue
            line = re.sub(r"\r?\n", outline.newline, waiting.pop(pointer.path))
            if len(block.pointers) == 1:
                edits.append(Edit(block.start, outline.end_with_details(number), line))
                continue
            for old in Outline(line, index_path, resolver).blocks[0].pointers[:1]:
                part = line[old.start : max(old.link_end, old.hook_end)]
                edits.append(Edit(pointer.start, max(pointer.link_end, pointer.hook_end), part))
    return outline.edited(edits)


def set_hook(text: str, index_path: str, resolver: Resolver, path: str, hook: str) -> str:
    """Replaces the words after the entry's link. An entry with no line of its own gets none."""
    outline = Outline(text, index_path, resolver)
    number = _own_block(outline, path)
    if number is None:
        return text
    block = outline.blocks[number]
    pointer = next(pointer for pointer in block.pointers if pointer.path == path)
    if len(block.pointers) > 1:
        # The hook may speak for the other links too, so this entry moves to a line below.
        title = pointer.link.label.replace("\\", "") or resolver.name_of(path)
        line = index_style.new_line(outline, block.section, path, title, hook)
        end = outline.end_with_details(number)
        return outline.edited([*_own_removals(outline, number, {path}), Edit(end, end, line)])
    hook = index_style.hook_text(hook, in_table=block.kind == "row")
    start = pointer.hook_start
    if block.kind != "row" and not hook:
        start = pointer.link_end
    elif start == pointer.link_end:
        hook = index_style.separator_of(outline) + hook
    return outline.edited([Edit(start, pointer.hook_end, hook)])


def move_to_type_section(
    text: str, index_path: str, resolver: Resolver, path: str, type: str
) -> str:
    """Moves the entry's line to the type's section, if it is under the heading of another type."""
    outline = Outline(text, index_path, resolver)
    for number, block in enumerate(outline.blocks):
        if path in block.owners and _type_above(block) not in ("", type):
            lines = _lines_of(outline, number, {path})
            text = outline.edited(_own_removals(outline, number, {path}))
            rest = Outline(text, index_path, resolver)
            home = index_style.typed_section(rest, type)
            return rest.edited([index_style.insertion(rest, home, lines[block.indent :])])
    return text


def _type_above(block: Block) -> str:
    return next(filter(None, map(type_of_section, reversed(block.section))), "")


def _own_block(outline: Outline, path: str) -> int | None:
    return next((n for n, block in enumerate(outline.blocks) if path in block.owners), None)


def _removed(outline: Outline, paths: Collection[str]) -> str:
    edits: list[Edit] = []
    for number, block in enumerate(outline.blocks):
        if not block.owners:
            edits += _unlinks(block, paths)
        elif any(path in paths for path in block.owners):
            edits += _own_removals(outline, number, paths)
    return outline.edited(edits)


def _own_removals(outline: Outline, number: int, paths: Collection[str]) -> Iterator[Edit]:
    block = outline.blocks[number]
    gone = [pointer for pointer in block.pointers if pointer.path in paths]
    if len(gone) < len(block.pointers):
        yield Edit(*without(outline.text, block.pointers, gone))
        return
    end = outline.end_with_details(number)
    if outline.blank_before(block.start):  # leave one blank line, not two
        end += len(outline.blank_after(end))
    yield Edit(block.start, end)


def _lines_of(outline: Outline, number: int, paths: Collection[str]) -> str:
    """A block as it would be if it listed these entries alone."""
    block = outline.blocks[number]
    others = [pointer for pointer in block.pointers if pointer.path not in paths]
    if not others:
        return outline.text[block.start : outline.end_with_details(number)]
    return _edited(outline, block, [Edit(*without(outline.text, block.pointers, others))])


def _linked_in_prose(block: Block) -> list[str]:
    if block.owners:
        return []
    return [path for link, path in block.links if path and link.kind == "markdown"]


def _unlinks(block: Block, paths: Collection[str]) -> list[Edit]:
    return [
        Edit(link.start, link.end, link.label)
        for link, path in block.links
        if path in paths and link.kind == "markdown"
    ]


def _edited(outline: Outline, block: Block, edits: Iterable[Edit]) -> str:
    moved = (Edit(start - block.start, end - block.start, text) for start, end, text in edits)
    return splice(outline.source(block), moved)


def _relinked_prose(now: Outline, earlier: Outline, paths: set[str]) -> Iterator[tuple[int, Edit]]:
    """Links again the sentences that still read as they did, by their earlier number."""
    sentences: dict[str, list[Block]] = {}
    for block in reversed(now.blocks):
        if not block.owners:
            words = _edited(now, block, _unlinks(block, set(_linked_in_prose(block))))
            sentences.setdefault(words, []).append(block)
    for number, block in enumerate(earlier.blocks):
        linked = set(_linked_in_prose(block))
        if linked & paths and (
            same := sentences.get(_edited(earlier, block, _unlinks(block, linked)))
        ):
            current = same.pop()
            still_gone = linked - paths - set(_linked_in_prose(current))
            text = _edited(earlier, block, _unlinks(block, still_gone))
            yield number, Edit(current.start, current.end, text)


def _rejoined_lines(now: Outline, earlier: Outline, paths: set[str]) -> Iterator[tuple[int, Edit]]:
    """Puts links back beside the others of their line, if what was left of it is unchanged."""
    lines = {path: block for block in now.blocks for path in block.owners}
    for number, block in enumerate(earlier.blocks):
        current = next((lines[path] for path in block.owners if path in lines), None)
        if current and paths.intersection(block.owners):
            targets = {pointer.link.target for pointer in current.pointers}
            gone = [pointer for pointer in block.pointers if pointer.link.target not in targets]
            left = _edited(earlier, block, [Edit(*without(earlier.text, block.pointers, gone))])
            if left == now.source(current):
                gone = [pointer for pointer in gone if pointer.path not in paths]
                text = _edited(earlier, block, [Edit(*without(earlier.text, block.pointers, gone))])
                yield number, Edit(current.start, current.end, text)
                for path in current.owners:
                    lines.pop(path, None)


def _with_blocks(ours: Outline, theirs: Outline) -> str:
    """`ours`, with the blocks that only `theirs` has. An entry that is listed keeps its line."""
    listed = {path for block in ours.blocks for path in block.owners}
    known = line_set(ours.text)
    new = {
        number: theirs.source(block)
        for number, block in enumerate(theirs.blocks)
        if block.kind != "heading"
        and not line_set(theirs.source(block)) <= known
        and not (block.owners and listed.issuperset(block.owners))
    }
    return ours.edited(ReturnPlaces(ours, theirs).insertions(new))


def _with_remainder(text: str, theirs: Outline) -> str:
    """Code, comments and headings with nothing new below them go at the end."""
    spans = [(each.start, each.end) for each in regions(theirs.text) if each.kind != "frontmatter"]
    known = line_set(text)
    titles = {line.strip("# ") for line in known if line.startswith("#")}
    spans += [
        (block.start, block.end)
        for block in theirs.blocks
        if block.kind == "heading" and block.section and block.section[-1] not in titles
    ]
    parts = [theirs.text[start:end] for start, end in sorted(spans)]
    new = "".join(f"\n{part.rstrip()}\n" for part in parts if not line_set(part) <= known)
    if new and not text.endswith("\n"):
        new = "\n" + new
    return text + new.replace("\r\n", "\n").replace("\n", newline_of(text))
