"""Which lines differ between two texts."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from memtend.base.text import BOM, split_lines

# An exact comparison takes one bit for each pair of lines.
_MAX_PAIRS = 100_000_000

Sign = Literal["+", "-", " ", "…"]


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
