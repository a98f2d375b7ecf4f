"""Diffs as styled rows in which the changed words stand out, and a scrolling view of them."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby, islice, zip_longest

from rich.cells import cell_len
from textual.content import Content, Span
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from memtend.base.characters import spelt_out, split_lines
from memtend.base.errors import MemtendError
from memtend.text.diff import diff_lines
from memtend_tui.jobs import job, run
from memtend_tui.widgets.wrapping import Row, wrap

SIGN_WIDTH = 2

_COLORS = {"+": "$success", "-": "$error"}
# Runs of Latin, Greek and Cyrillic letters; scripts without spaces change letter by letter.
_TOKEN = re.compile(r"[0-9A-Za-z_\u00c0-\u052f]+|.", re.DOTALL)
# Comparing is quadratic, so long lines are marked coarsely and long hunks are paired in order.
_MAX_COMPARED_LENGTH = 5_000
_MAX_CANDIDATES = 8
_MIN_SIMILARITY = 0.55


@dataclass
class Line:
    """A printable line. `counterpart` is what it was before, or became after, a small edit."""

    sign: str
    text: str
    counterpart: str | None = None
    style: str = ""
    hunk: int = 0

    @cached_property
    def changed(self) -> list[tuple[int, int]]:
        """The stretches of `text` that its counterpart lacks; empty where that has more."""
        from rapidfuzz.distance import Indel, Postfix, Prefix

        if self.counterpart is None:
            return [(0, len(self.text))]
        if max(len(self.text), len(self.counterpart)) > _MAX_COMPARED_LENGTH:
            start = Prefix.similarity(self.text, self.counterpart)
            kept = Postfix.similarity(self.text[start:], self.counterpart[start:])
            return [(start, len(self.text) - kept)]
        words = _TOKEN.findall(self.text)
        offsets = [0, *accumulate(map(len, words))]
        stretches: list[tuple[int, int]] = []
        for step in Indel.opcodes(words, _TOKEN.findall(self.counterpart)):
            if step.tag != "equal":
                start, end = offsets[step.src_start], offsets[step.src_end]
                if stretches and not self.text[stretches[-1][1] : start].strip():
                    start = stretches.pop()[0]
                stretches.append((start, end))
        return [self._trimmed(*stretch) for stretch in stretches]

    def row(self, part: Row) -> Content:
        """A part of the line, behind its sign."""
        return self._signed(part, self._styled(part.start, part.end))

    def glimpse(self, width: int, height: int) -> list[Content]:
        """At most `height` rows, which begin near the first word that changed."""
        width = max(width - SIGN_WIDTH, 2)
        start = self._glimpse_start(width, height)
        text = Content.styled("…" * bool(start), "$text-muted") + self._styled(
            start, start + (width + 2) * height
        )
        *parts, last = islice(wrap(0, text.plain, width), height)
        rest = text[last.start :].truncate(width - last.indent, ellipsis=True)
        rows = [self._signed(part, text[part.start : part.end]) for part in parts]
        return [*rows, self._signed(last, rest)]

    def _trimmed(self, start: int, end: int) -> tuple[int, int]:
        """Without the spaces around it, unless it has nothing else."""
        stretch = self.text[start:end]
        if not stretch.strip():
            return start, end
        return end - len(stretch.lstrip()), start + len(stretch.rstrip())

    def _signed(self, part: Row, text: Content) -> Content:
        sign = (self.sign if part.start == 0 else "").ljust(SIGN_WIDTH) if self.sign else ""
        return (
            Content.styled(sign + " " * part.indent, _COLORS.get(self.sign, "$text-muted")) + text
        )

    def _glimpse_start(self, width: int, height: int) -> int:
        first, last = self.changed[0] if self.changed else (0, 0)
        # Wrapping may leave up to half of each row but the last empty.
        room = width * (height + 1) // 2
        if first < room and cell_len(self.text[: min(last, first + width // 2)]) < room - 1:
            return 0
        lead = max(first - width // 4, 0)
        return self.text.find(" ", lead, first) + 1 or lead

    def _styled(self, start: int, end: int) -> Content:
        text, color = (
            self.text[start:end],
            self.style or _COLORS.get(self.sign, "$text-muted" if self.sign else ""),
        )
        if self.counterpart is None:
            return Content.styled(text, color)
        spans, position = [], 0
        for low, high in self.changed:
            low, high = max(low - start, 0), min(high - start, len(text))
            if low < high:
                spans += [
                    Span(position, low, "$text-muted"),
                    Span(low, high, f"bold {color} on {color}-muted"),
                ]
                position = high
        spans.append(Span(position, len(text), "$text-muted"))
        return Content(text, [span for span in spans if span.start < span.end])


def compare(before: str, after: str, context: int = 0) -> list[Line]:
    """The diff, with each edited line right below its earlier self."""
    lines: list[Line] = []
    found = (Line(sign, _shown(text)) for sign, text in diff_lines(before, after, context))
    for changed, alike in groupby(found, lambda line: line.sign in _COLORS):
        hunk = list(alike)
        lines += _paired(hunk) if changed else hunk
    return lines


def whole_text(text: str) -> list[Line]:
    return [Line("", _shown(line)) for line in split_lines(text)]


def excerpt(lines: Iterable[Line], width: int, height: int) -> list[Content]:
    """The gist of a diff in at most `height` rows, with a tally if lines are left out."""
    changed = [line for line in lines if line.sign in _COLORS and line.text.strip()]
    if len(changed) > height:
        shown = [row for line in changed[: height - 1] for row in line.glimpse(width, 1)]
        return [*shown, tally(changed)]
    return [row for line in changed for row in line.glimpse(width, height // len(changed))]


def tally(lines: list[Line]) -> Content:
    """Such as `… +2 -75 lines`."""
    counts = {sign: sum(line.sign == sign for line in lines) for sign in _COLORS}
    figures = [(f"{sign}{count:,} ", _COLORS[sign]) for sign, count in counts.items() if count]
    return Content.assemble(("… ", "$text-muted"), *figures, ("lines", "$text-muted"))


def _shown(line: str) -> str:
    return spelt_out(line).removesuffix("\n").expandtabs(4)


def _paired(hunk: list[Line]) -> Iterator[Line]:
    removed = [line for line in hunk if line.sign == "-"]
    added = [line for line in hunk if line.sign == "+"]
    if min(len(removed), len(added)) > _MAX_CANDIDATES**2:
        for old, new in zip_longest(removed, added):
            if old and new and _similarity(old, new):
                old.counterpart, new.counterpart = new.text, old.text
            yield from filter(None, (old, new))
        return
    taken = 0
    for old in removed:
        candidates = added[taken : taken + _MAX_CANDIDATES]
        scores = [_similarity(old, new) for new in candidates]
        if not any(scores):
            yield old
            continue
        best = taken + scores.index(max(scores))
        old.counterpart, added[best].counterpart = added[best].text, old.text
        yield from (*added[taken:best], old, added[best])
        taken = best + 1
    yield from added[taken:]


def _similarity(old: Line, new: Line) -> float:
    """Zero for lines too unlike to be one line, edited."""
    from rapidfuzz.distance import Indel

    shorter, longer = sorted((old.text[:400], new.text[:400]), key=len)
    if not shorter.strip():
        return 0
    if longer.startswith(shorter.rstrip(".")) and len(shorter) > 10:
        return 1
    return Indel.normalized_similarity(shorter, longer, score_cutoff=_MIN_SIMILARITY)


class DiffView(ScrollView, can_focus=False):
    """Compares and wraps in a thread, and styles only the rows in sight."""

    ALLOW_SELECT = False
    # Cells that `draw` puts before each row.
    MARGIN = 0
    DEFAULT_CSS = """
    DiffView {
        overflow-x: hidden;
        scrollbar-size-vertical: 1;
        scrollbar-gutter: stable;
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self._source: Callable[[], list[Line]] = list
        self._lines: list[Line] = []
        self._rows: list[Row] = []
        self._request = 0

    def show(self, source: Callable[[], list[Line]], *, rewind: bool = True) -> None:
        self._source = source
        if rewind:
            self.scroll_to(y=0, animate=False)
        self._start()

    def clear(self) -> None:
        """For when the old diff would mislead while the next is worked out."""
        self._rows = []
        self.refresh()

    def draw(self, row: Row) -> Content:
        return self._lines[row.line].row(row)

    def laid_out(self) -> None:
        self.refresh()

    def on_resize(self) -> None:
        self._start()

    def render_line(self, y: int) -> Strip:
        number, width = self.scroll_offset.y + y, self.size.width
        if number >= len(self._rows):
            return Strip.blank(width, self.visual_style.rich_style)
        content = self.draw(self._rows[number])
        return Visual.to_strips(self, content, width, 1, self.visual_style, pad=True)[0]

    def _start(self) -> None:
        self._request += 1
        if width := self.scrollable_content_region.width:
            self._present(self._request, self._source, width)

    @job("Comparing", replaces=True)
    async def _present(self, request: int, source: Callable[[], list[Line]], width: int) -> None:
        self._lines, self._rows = await run(self._lay_out, request, source, width)
        self.virtual_size = Size(width, len(self._rows))
        self.refresh(layout=self.styles.is_auto_height)
        self.laid_out()

    def _lay_out(
        self, request: int, source: Callable[[], list[Line]], width: int
    ) -> tuple[list[Line], list[Row]]:
        try:
            lines = source()
        except MemtendError as error:
            lines = [Line("", str(error))]
        rows: list[Row] = []
        for number, line in enumerate(lines):
            if request != self._request:  # Its job was replaced, and nobody waits for the rest.
                break
            rows += wrap(number, line.text, max(width - SIGN_WIDTH - self.MARGIN, 2))
        return lines, rows
