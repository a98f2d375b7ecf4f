"""What an item of the feed did to each file, in hunks, without the client's own header stamps.

On saving an entry, the client adds a few keys of its own, moves others under `metadata` and quotes
values anew. So where a header was stamped it is compared key by key, and not line by line.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtend.base.characters import BOM, newline_of, split_lines
from memtend.folder.header import METADATA, STAMPS, read_header
from memtend.history.feed import Item, combined, names_file
from memtend.history.history import History
from memtend.history.records import Change
from memtend.text.diff import hunks

# Anything else under such a key is text that the agent will read, and so is shown.
_STAMP_VALUE = re.compile(r"[\w:.+-]{0,64}")
_CONTEXT = 2


class Hunk(NamedTuple):
    """`added` stands at `line` of the new text, counting from 0, where `removed` stood.

    `above` and `below` are unchanged lines around it. All lines have their endings.
    """

    line: int
    removed: tuple[str, ...]
    added: tuple[str, ...]
    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()


class Patch(NamedTuple):
    """A file that came, went or only moved has one hunk. `stamped`: stamps were left out."""

    change: Change
    hunks: tuple[Hunk, ...]
    stamped: bool = False

    @property
    def is_whole(self) -> bool:
        change = self.change
        return None in (change.before, change.after) or change.before == change.after


class _Part(NamedTuple):
    """A field or a comment of a header, on the lines from `start` to `end`."""

    start: int
    end: int
    indent: str = ""
    value: object = None


class _Header(NamedTuple):
    """`closing` is the number of its last line."""

    parts: dict[str, _Part]
    stamps: dict[str, _Part]
    closing: int


def patches_of(history: History, item: Item) -> tuple[Patch, ...]:
    """The item's own files, then its lines in the index."""
    patches = [_patch(history, change) for change in combined(item.changes)]
    paths = [path for path in (item.changes[0].path, item.changes[0].moved_from) if path]
    for change, owners in item.index_edits:
        patch = _patch(history, change._replace(incidental=True))
        if len(owners) > 1:
            own = (part for hunk in patch.hunks for part in _lines_naming(paths, hunk))
            patch = patch._replace(hunks=tuple(own))
        patches.append(patch)
    return tuple(patches)


def only_stamps(history: History, before: int, after: int) -> bool:
    """Whether two versions differ in nothing but the client's stamps and line endings."""
    return not _patch(history, Change(0, 0, 0, "outside", "edit", "", before, after)).hunks


def numbered(patches: tuple[Patch, ...]) -> list[tuple[Patch, Hunk]]:
    """An item's hunks, each at the place that is its number."""
    return [(patch, hunk) for patch in patches for hunk in patch.hunks]


def without(text: str, undone: list[Hunk]) -> str:
    """The new text of a patch, as it would be without these of its hunks."""
    lines, newline = split_lines(text.removeprefix(BOM)), newline_of(text)
    for hunk in sorted(undone, key=lambda hunk: (hunk.line, len(hunk.added)))[::-1]:
        lines[hunk.line : hunk.line + len(hunk.added)] = [
            line.rstrip("\r\n") + newline * line.endswith("\n") for line in hunk.removed
        ]
    ended = (line if line.endswith("\n") else line + newline for line in lines[:-1])
    return BOM * text.startswith(BOM) + "".join([*ended, *lines[-1:]])


def line_now(history: History, patch: Patch, hunk: Hunk) -> int:
    """Where the hunk is in the file as it is now, counting from 0."""
    then = split_lines(history.text(patch.change.after))
    now = split_lines(history.current_text(patch.change.path) or "")
    earlier = (each for each in hunks(then, now) if each.start <= hunk.line)
    if not (last := max(earlier, default=None)):
        return hunk.line
    return last.new_start if hunk.line < last.end else hunk.line + last.new_end - last.end


def _patch(history: History, change: Change) -> Patch:
    if change.before == change.after:
        return Patch(change, (Hunk(0, (), ()),))
    texts = [history.text(blob).removeprefix(BOM) for blob in (change.before, change.after)]
    old, new = map(split_lines, texts)
    was, now = map(_header, texts)
    if None in (change.before, change.after):
        removed, added = _unstamped(old, was), _unstamped(new, now)
        stamped = len(removed) + len(added) < len(old) + len(new)
        return Patch(change, (Hunk(0, removed, added),), stamped)
    if was and now and _values(was.stamps) != _values(now.stamps):
        in_body = _line_hunks(old[was.closing + 1 :], new, now.closing + 1)
        return Patch(change, (*sorted(_key_hunks(old, was, new, now)), *in_body), stamped=True)
    return Patch(change, tuple(_line_hunks(old, new, 0)))


def _line_hunks(old: list[str], lines: list[str], start: int) -> Iterator[Hunk]:
    """The hunks between `old` and `lines[start:]`. No line is in the context of two."""
    new = lines[start:]
    found = hunks(*([line.rstrip("\r\n") for line in side] for side in (old, new)))
    shown = 0
    for place, hunk in enumerate(found, 1):
        above = new[max(shown, hunk.new_start - _CONTEXT) : hunk.new_start]
        following = found[place].new_start if place < len(found) else len(new)
        shown = min(hunk.new_end + _CONTEXT, following)
        sides = old[hunk.start : hunk.end], new[hunk.new_start : hunk.new_end]
        yield Hunk(start + hunk.new_start, *map(tuple, (*sides, above, new[hunk.new_end : shown])))


def _key_hunks(old: list[str], was: _Header, new: list[str], now: _Header) -> Iterator[Hunk]:
    """Old lines take the indent of their new place, so that reverting leaves a sound header."""
    last = max((*now.parts.values(), *now.stamps.values()), default=_Part(0, 0))
    for key in was.parts | now.parts:
        before, after = was.parts.get(key), now.parts.get(key)
        if before and after and _is_same(key, before, after, was):
            continue
        indent = last.indent if before and before.indent else ""
        after = after or _Part(now.closing, now.closing, indent)
        before = before or _Part(0, 0)
        lines = old[before.start : before.end]
        removed = tuple(after.indent + line.removeprefix(before.indent) for line in lines)
        yield Hunk(after.start, removed, tuple(new[after.start : after.end]))


def _is_same(key: str, before: _Part, after: _Part, was: _Header) -> bool:
    """With its first stamps, the client also puts the name in lower case with hyphens."""
    if key == "name" and "originSessionId" not in was.stamps:
        slug = re.sub(r"[\W_]+", "-", str(before.value).lower()).strip("-")
        return after.value in (before.value, slug)
    return before.value == after.value


def _header(text: str) -> _Header | None:
    """None unless it is plain enough for each key to have one place."""
    header = read_header(text)
    if header.problem or len(header.blocks) != 1 or not header.blocks[0]:
        return None
    lines = split_lines(text[: len(text) - len(header.body)])
    closing = len(lines) - 1
    others = set(range(next(n for n, line in enumerate(lines) if line.strip()) + 1, closing))
    found = _Header({}, {}, closing)
    for top in header.blocks[0]:
        nests = top.key == METADATA and bool(top.children)
        others.discard(text.count("\n", 0, top.start))
        for field in top.children if nests else (top,):
            if field.key in found.parts or field.key in found.stamps:
                return None
            start, end = (text.count("\n", 0, at) for at in (field.start, field.value_end))
            others -= set(range(start, end + 1))
            is_stamp = field.key in STAMPS and _STAMP_VALUE.fullmatch(str(field.value))
            part = _Part(start, end + 1, field.indent, field.value)
            (found.stamps if is_stamp else found.parts)[field.key] = part
    found.parts.update((lines[n].strip(), _Part(n, n + 1)) for n in others if lines[n].strip())
    return found


def _values(parts: dict[str, _Part]) -> dict[str, object]:
    return {key: part.value for key, part in parts.items()}


def _unstamped(lines: list[str], header: _Header | None) -> tuple[str, ...]:
    stamps = {part.start for part in header.stamps.values()} if header else set()
    return tuple(line for number, line in enumerate(lines) if number not in stamps)


def _lines_naming(paths: list[str], hunk: Hunk) -> Iterator[Hunk]:
    """One entry's share of a hunk of the index."""

    def is_own(line: str) -> bool:
        return any(names_file(line, path) for path in paths)

    removed = tuple(filter(is_own, hunk.removed))
    for number, line in enumerate(hunk.added, hunk.line):
        if is_own(line):
            yield Hunk(number, removed, (line,))
            removed = ()
    if removed:
        yield Hunk(hunk.line, removed, ())
