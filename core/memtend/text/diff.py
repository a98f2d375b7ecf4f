"""Which lines differ between two texts, and three-way merges that lose no text."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeVar

from memtend.base.characters import BOM, newline_of, split_lines
from memtend.text.markdown import Edit, regions, splice

Sign = Literal["+", "-", " ", "…"]

T = TypeVar("T")

MARKERS = ("<<<<<<< yours", "=======", ">>>>>>> theirs")
# Given our lines and theirs of a conflict, returns the lines to write instead of conflict markers.
Resolve = Callable[[list[str], list[str]], list[str]]


# An exact comparison takes one bit for each pair of lines.
_MAX_PAIRS = 100_000_000

_MARKER = r"(?m)(?:^|(?<=\A\ufeff))(?:([<|>])\1{6}(?: [^\r\n]*)?|={7}[ \t]*)(?=\r?$)"
_IN_WORDS = {
    "<": "[Unsettled sync conflict. One side says:]",
    "|": "[Before either change, it said:]",
    "=": "[The other side says:]",
    ">": "[End of the conflict.]",
}


class DiffLine(NamedTuple):
    """A line without its ending. The sign "…" stands for unchanged lines between two changes."""

    sign: Sign
    text: str


class Hunk(NamedTuple):
    """`before[start:end]` became `after[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


class Merged(NamedTuple):
    text: str
    conflicted: bool


class _Edit(NamedTuple):
    """`lines` take the place of `base[start:end]`."""

    start: int
    end: int
    lines: list[str]


class _Conflict(NamedTuple):
    ours: list[str]
    theirs: list[str]


_Pieces = Iterator[list[str] | _Conflict]


def diff_lines(before: str, after: str, context: int = 0) -> list[DiffLine]:
    """The changed lines, with `context` unchanged ones around each. Line endings do not count."""
    old, new = _bare_lines(before), _bare_lines(after)
    lines: list[DiffLine] = []
    position = 0
    for hunk in hunks(old, new):
        same = old[position : hunk.start]
        if not lines:
            lines += _signed(" ", same[max(0, len(same) - context) :])
        elif len(same) > 2 * context:
            lines += [*_signed(" ", same[:context]), DiffLine("…", "")]
            lines += _signed(" ", same[len(same) - context :])
        else:
            lines += _signed(" ", same)
        lines += _signed("-", old[hunk.start : hunk.end])
        lines += _signed("+", new[hunk.new_start : hunk.new_end])
        position = hunk.end
    return lines + _signed(" ", old[position : position + context]) if lines else []


def hunks(before: Sequence[str], after: Sequence[str]) -> list[Hunk]:
    """The stretches that differ, in order, with at least one common line between two of them."""
    numbers: dict[str, int] = {}
    old, new = ([numbers.setdefault(x, len(numbers)) for x in lines] for lines in (before, after))
    found = []
    start = new_start = 0
    for end, new_end in [*_common(old, new), (len(old), len(new))]:
        if (start, new_start) != (end, new_end):
            found.append(Hunk(start, end, new_start, new_end))
        start, new_start = end + 1, new_end + 1
    return found


def marked_conflicts(text: str) -> list[tuple[str, str]]:
    """The two sides of each conflict that git, or a tool like it, has left in the text."""
    return [
        (text[marks[0].end() : marks[1].start()], text[marks[-2].end() : marks[-1].start()])
        for marks in _marked(text)
    ]


def with_sides_named(text: str) -> str:
    """The text with words in place of conflict markers, line for line."""
    marks = (mark for conflict in _marked(text) for mark in conflict)
    return splice(text, (Edit(*mark.span(), _IN_WORDS[mark[0][0]]) for mark in marks))


def union(ours: str, theirs: str, *, once: bool = False) -> str:
    """Every line of two texts with no known base. With `once`, none that we have is added again."""
    mine, other = _bare_lines(ours), _bare_lines(theirs)
    known = set(filter(str.strip, mine)) if once else set()
    newline = newline_of(ours if "\n" in ours else theirs)
    lines = split_lines(ours.removeprefix(BOM))
    if lines and not lines[-1].endswith("\n"):
        lines[-1] += newline
    merged, position = [BOM * ours.startswith(BOM)], 0
    for hunk in hunks(mine, other):
        added = [line for line in other[hunk.new_start : hunk.new_end] if line not in known]
        if any(map(str.strip, added)):
            merged += [*lines[position : hunk.end], *(line + newline for line in added)]
            position = hunk.end
    return "".join(merged + lines[position:])


def merge(base: str, ours: str, theirs: str, resolve: Resolve | None = None) -> Merged:
    """Changes to different lines are combined. Two different insertions at one place conflict."""
    return _merge_texts(base, ours, theirs, _merge_prose, resolve)


def merge_lists(base: str, ours: str, theirs: str, resolve: Resolve | None = None) -> Merged:
    """Merge an index. Its lines are independent, so only a line changed both ways conflicts."""
    return _merge_texts(base, ours, theirs, _merge_items, resolve)


def _common(old: list[int], new: list[int]) -> Iterator[tuple[int, int]]:
    """The positions of the lines in common. Long texts are first cut at lines that occur once."""
    anchors = _anchors(old, new) if len(old) * len(new) > _MAX_PAIRS else []
    start = new_start = 0
    for end, new_end in [*anchors, (len(old), len(new))]:
        if start < end and new_start < new_end:
            for i, j in _align(old[start:end], new[new_start:new_end]):
                yield start + i, new_start + j
        if end < len(old):
            yield end, new_end
        start, new_start = end + 1, new_end + 1


def _align(old: list[int], new: list[int]) -> Iterator[tuple[int, int]]:
    from rapidfuzz.distance import Indel, Postfix, Prefix

    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    middle, new_middle = old[head : len(old) - tail], new[head : len(new) - tail]
    yield from ((i, i) for i in range(head))
    if len(middle) * len(new_middle) <= _MAX_PAIRS:
        for block in Indel.editops(middle, new_middle).as_matching_blocks():
            yield from ((head + block.a + i, head + block.b + i) for i in range(block.size))
    yield from ((len(old) - i, len(new) - i) for i in range(tail, 0, -1))


def _anchors(old: list[int], new: list[int]) -> list[tuple[int, int]]:
    """The longest run, in the same order in both texts, of lines that occur once in each."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: j for j, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    pairs = [(i, places[line]) for i, line in enumerate(old) if line in places]
    ends: list[int] = []
    lengths = []
    for _, j in pairs:
        length = bisect_left(ends, j)
        ends[length : length + 1] = [j]
        lengths.append(length)
    run: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(run) - 1:
            run.append(pair)
    return run[::-1]


def _bare_lines(text: str) -> list[str]:
    return [line.rstrip("\r\n") for line in split_lines(text.removeprefix(BOM))]


def _signed(sign: Sign, lines: list[str]) -> list[DiffLine]:
    return [DiffLine(sign, line) for line in lines]


def _marked(text: str) -> Iterator[list[re.Match[str]]]:
    """The markers of each whole conflict that does not start in a code fence."""
    if "<<<<<<<" not in text:
        return
    fences = [edge for kind, *edges in regions(text) if kind == "fence" for edge in edges]
    marks: list[re.Match[str]] = []
    for mark in re.finditer(_MARKER, text):
        sign, last = mark[0][0], marks[-1][0][0] if marks else ""
        if sign == "<":
            marks = [] if bisect_right(fences, mark.start()) % 2 else [mark]
        elif last + sign in ("<|", "<=", "|="):
            marks.append(mark)
        elif last + sign == "=>":
            yield [*marks, mark]
            marks = []


def _merge_texts(
    base: str,
    ours: str,
    theirs: str,
    combine: Callable[[list[str], list[str], list[str]], _Pieces],
    resolve: Resolve | None,
) -> Merged:
    if base in (ours, theirs) or ours == theirs:
        return Merged(_changed(base, ours, theirs), False)
    # The byte order mark and the line endings are merged apart from the lines that carry them.
    texts = [text.removeprefix(BOM) for text in (base, ours, theirs)]
    mark = _changed(*(BOM * text.startswith(BOM) for text in (base, ours, theirs)))
    newlines = [newline_of(text) for text in texts]
    newline = _changed(*newlines)
    if len(set(newlines)) > 1:
        texts = [re.sub(r"\r?\n", newline, text) for text in texts]
    unended = [bool(text) and not text.endswith("\n") for text in texts]
    sides = [split_lines(text + newline * cut) for text, cut in zip(texts, unended, strict=True)]

    lines: list[str] = []
    conflicted = False
    for piece in combine(*sides):
        if isinstance(piece, _Conflict):
            conflicted = True
            opening, middle, closing = (marker + newline for marker in MARKERS)
            marked = [opening, *piece.ours, middle, *piece.theirs, closing]
            lines += resolve(*piece) if resolve else marked
        else:
            lines += piece
    text = mark + "".join(lines)
    return Merged(text.removesuffix(newline) if _changed(*unended) else text, conflicted)


def _changed(base: T, ours: T, theirs: T) -> T:
    """The side that differs from `base`; ours if both do."""
    return theirs if ours == base else ours


def _settle(base: list[str], ours: list[str], theirs: list[str]) -> list[str] | _Conflict:
    agreed = base in (ours, theirs) or ours == theirs
    return _changed(base, ours, theirs) if agreed else _Conflict(ours, theirs)


def _merge_prose(base: list[str], ours: list[str], theirs: list[str]) -> _Pieces:
    edits = sorted(
        (_Edit(hunk.start, hunk.end, lines[hunk.new_start : hunk.new_end]), side)
        for side, lines in enumerate((ours, theirs))
        for hunk in hunks(base, lines)
    )
    position = 0
    for start, end, (our_edits, their_edits) in _overlapping(edits):
        yield base[position:start]
        mine, other = (_apply(base, start, end, side) for side in (our_edits, their_edits))
        yield _settle(base[start:end], mine, other)
        position = end
    yield base[position:]


def _overlapping(edits: list[tuple[_Edit, int]]) -> list[tuple[int, int, list[list[_Edit]]]]:
    """Stretches of the base, each with the edits that either side made to it.

    An insertion joins an edit that it touches: both sides may have added the same lines there.
    """
    groups: list[tuple[int, int, list[list[_Edit]]]] = []
    for edit, side in edits:
        start, end, sides = groups[-1] if groups else (-1, -1, [])
        joins = edit.start < end
        if edit.start == end and (others := sides[1 - side]):
            same_place = start == end == edit.end
            shared = {line for line in edit.lines if line.strip()}.intersection(others[-1].lines)
            joins = same_place or bool(shared)
        if joins:
            groups[-1] = (start, max(end, edit.end), sides)
        else:
            groups.append((edit.start, edit.end, [[], []]))
        groups[-1][2][side].append(edit)
    return groups


def _apply(base: list[str], start: int, end: int, edits: list[_Edit]) -> list[str]:
    lines = []
    for edit in edits:
        lines += base[start : edit.start] + edit.lines
        start = edit.end
    return lines + base[start:end]


def _merge_items(base: list[str], ours: list[str], theirs: list[str]) -> _Pieces:
    our_additions, our_fates = _follow_items(base, ours)
    their_additions, their_fates = _follow_items(base, theirs)
    their_links = {line for lines in their_additions for line in lines if _identity(line) != line}
    for place, (mine, other) in enumerate(zip(our_additions, their_additions, strict=True)):
        mine = [line for line in mine if line not in their_links]
        position = 0
        for hunk in hunks(other, mine) if mine else ():
            yield other[position : hunk.end] + mine[hunk.new_start : hunk.new_end]
            position = hunk.end
        yield other[position:]
        if place < len(base):
            yield _settle([base[place]], our_fates[place], their_fates[place])


def _follow_items(base: list[str], side: list[str]) -> tuple[list[list[str]], list[list[str]]]:
    """What `side` added before each line of `base` and at its end, and what each line became."""
    additions: list[list[str]] = [[] for _ in range(len(base) + 1)]
    fates: list[list[str]] = []
    position = 0
    for hunk in hunks([_identity(line) for line in base], [_identity(line) for line in side]):
        fates += ([line] for line in side[position : hunk.new_start])
        position = hunk.new_start
        for line in base[hunk.start : hunk.end]:
            is_rewritten = position < hunk.new_end and _is_rewrite(line, side[position])
            fates.append([side[position]] if is_rewritten else [])
            position += is_rewritten
        additions[hunk.end] = side[position : hunk.new_end]
        position = hunk.new_end
    return additions, fates + [[line] for line in side[position:]]


def _identity(line: str) -> str:
    """The line's link if it has one, so that it is recognised after being reworded."""
    link = re.search(r"\]\([^()]+\)", line)
    return link[0] if link else line


def _is_rewrite(old: str, new: str) -> bool:
    if _identity(old) == old and _identity(new) == new:
        return bool(old.strip() and new.strip())
    # With another link, it is the same item only if the file was renamed.
    return (
        old.partition(_identity(old))[2].strip() == new.partition(_identity(new))[2].strip() != ""
    )
