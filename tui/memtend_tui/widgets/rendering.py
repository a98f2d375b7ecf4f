"""Markdown as lines to read, each of which knows where in its file it comes from.

The agent reads the file, not this, so only punctuation may go missing here: HTML, comments and
link targets stay, and a block that would lose a letter is shown as it was written.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len

from memtend.base.characters import spelt_out
from memtend.folder.link_syntax import Link, find_links
from memtend_tui.widgets.highlighting import Span

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Longer ones are shown as written: in characters, and in tokens, three to a table's cell.
_LONGEST_PARAGRAPH = 8_000
_LONGEST_BLOCK = 12_000
ANY_WIDTH = range(1_000_000)
# A line of such a length was probably ended by its author's margin, unless a label follows.
_WRAPPED_LENGTHS = range(60, 121)
_LABEL = re.compile(r"[\s>]*(?:\*\*[^*]+(?::\*\*|\*\*:)|[A-Z][\w ]{0,20}: |\[[^\]]+\]: |<)")
_REASON = re.compile(r"(?i)(?:why|how to apply):")
_ROLES = {"strong": "bold", "em": "italic", "s": "struck"}
_COLUMN_GAP = "  "


class Line(NamedTuple):
    """`sources` pairs each column at which a line of the file begins with that line, from 0.

    `links` have their places in `text`. The line is shown only at these `widths`, and its
    further rows begin with `hanging`, if that is given.
    """

    text: str = ""
    spans: tuple[Span, ...] = ()
    links: tuple[Link, ...] = ()
    sources: tuple[tuple[int, int], ...] = ()
    hanging: str | None = None
    widths: range = ANY_WIDTH

    def then(self, other: "Line") -> "Line":
        """This line, continued by the other."""
        by = len(self.text)
        links = (link._replace(start=link.start + by, end=link.end + by) for link in other.links)
        return self._replace(
            text=self.text + other.text,
            spans=(*self.spans, *(Span(a + by, b + by, role) for a, b, role in other.spans)),
            links=(*self.links, *links),
            sources=(*self.sources, *((column + by, line) for column, line in other.sources)),
        )


def styled(text: str, *roles: str, source: int | None = None) -> Line:
    spans = tuple(Span(0, len(text), role) for role in roles)
    return Line(text, spans, sources=() if source is None else ((0, source),))


def as_written(lines: Iterable[str], first: int) -> list[Line]:
    return [styled(text, source=number) for number, text in enumerate(lines, first)]


def loses_text(written: str, shown: str) -> bool:
    return any(each.isalnum() for each in Counter(written) - Counter(shown))


@lru_cache(maxsize=8)
def render(text: str, first: int = 0) -> tuple[Line, ...]:
    """`text` begins at line `first` of its file. Give this to `run`."""
    return tuple(_Renderer(spelt_out(text).expandtabs(4).rstrip("\n"), first).lines())


def render_phrase(text: str) -> Line:
    """One line that stands outside any block, such as what an index says of an entry."""
    line = _Renderer(text, 0).inline(text, 0)[0]
    return Line(text) if loses_text(text, line.text) else line._replace(sources=())


@cache
def _parser() -> "MarkdownIt":
    """Imported on use, as the first frame can do without it."""
    from markdown_it import MarkdownIt

    class Parser(MarkdownIt):
        def normalizeLink(self, url: str) -> str:  # noqa: N802
            return url

    parser = Parser("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.disable(["entity", "reference", "autolink", "image", "inline"])
    # It lists its rules on first use, which two threads must not do at once.
    parser.parse("text")
    parser.inline.parse("text", parser, {}, [])
    return parser


class _Renderer:
    def __init__(self, text: str, first: int) -> None:
        self._text, self._first = text, first
        self._written = text.split("\n")
        # For each list item or quotation that is open: what begins its next line, and later ones.
        self._margins: list[tuple[str, str]] = []

    def lines(self) -> Iterator[Line]:
        block: list[Token] = []
        done = 0
        for token in _parser().parse(self._text):
            block.append(token)
            if token.level or token.nesting > 0:
                continue
            start, end = block[0].map or (done, done)
            while end > start and not self._written[end - 1].strip():
                end -= 1
            yield from self._as_written(done, start)
            lines = list(self._block(block)) if len(block) <= _LONGEST_BLOCK else []
            written = "".join(self._written[start:end])
            is_whole = lines and not loses_text(written, "".join(line.text for line in lines))
            yield from lines if is_whole else self._as_written(start, end)
            block, done = [], end
        yield from self._as_written(done, len(self._written) if self._text else 0)

    def _as_written(self, start: int, end: int) -> list[Line]:
        return as_written(self._written[start:end], self._first + start)

    def _block(self, tokens: Sequence["Token"]) -> Iterator[Line]:
        rows: list[list[Line]] = []
        done = (tokens[0].map or [0])[0]
        for above, token in zip([tokens[0], *tokens], tokens, strict=False):
            start, end = token.map or (done, done)
            if start > done and not self._written[start - 1].strip(" >"):
                yield styled("".join(later for _, later in self._margins).rstrip(), "mark")
            done = max(done, end if token.nesting == 0 else start)
            yield from map(self._in_margin, self._lines_of(token, above, rows))
            self._move_margin(token)

    def _lines_of(self, token: "Token", above: "Token", rows: list[list[Line]]) -> Iterator[Line]:
        """`rows` gathers the cells of a table until it ends."""
        start = token.map[0] if token.map else 0
        match token.type:
            case "list_item_close" | "blockquote_close" if above.nesting > 0:
                yield Line()
            case "hr":
                yield styled("─" * 12, "mark", source=self._first + start)
            case "fence" | "code_block":
                yield from _code(token, self._first + start)
            case "tr_open":
                rows.append([])
            case "inline" if above.tag in ("th", "td"):
                rows[-1] += self.inline(token.content, start)[:1]
            case "table_close":
                yield from _table(rows, sum(len(later) for _, later in self._margins))
                rows.clear()
            case "inline":
                roles = ("heading",) if above.type == "heading_open" else ()
                yield from self.inline(token.content, start, *roles)

    def _move_margin(self, token: "Token") -> None:
        if token.type == "list_item_open":
            bullet = f"{token.info}{token.markup} " if token.info else "• "
            self._margins.append((bullet, " " * len(bullet)))
        elif token.type == "blockquote_open":
            self._margins.append(("│ ", "│ "))
        elif token.type in ("list_item_close", "blockquote_close"):
            self._margins.pop()

    def _in_margin(self, line: Line) -> Line:
        margin = "".join(first for first, _ in self._margins)
        self._margins = [(later, later) for _, later in self._margins]
        hanging = "".join(later for _, later in self._margins) + (line.hanging or "")
        return styled(margin, "mark").then(line)._replace(hanging=hanging, widths=line.widths)

    def inline(self, text: str, row: int, *outer: str) -> list[Line]:
        if len(text) > _LONGEST_PARAGRAPH:
            return as_written(text.split("\n"), self._first + row)
        lines = [styled("", source=self._first + row)]
        roles = list(outer)
        label_start, opened = 0, None
        for token in _parser().inline.parse(text, _parser(), {}, []):
            piece = Line()
            if token.type in ("softbreak", "hardbreak"):
                row += 1
                start = styled("", source=self._first + row)
                if token.type == "softbreak" and (opened or self._runs_on(row)):
                    piece = Line(" ").then(start)
                else:
                    lines.append(start)
                    label_start = 0
            elif token.type == "link_open":
                label_start, opened = len(lines[-1].text), token
            elif token.type == "link_close" and opened:
                lines[-1], opened = _with_target(lines[-1], label_start, opened), None
            else:
                piece = _words(token, roles)
                piece = piece._replace(links=()) if opened else piece
            lines[-1] = lines[-1].then(piece)
        return [_with_reason(line) for line in lines]

    def _runs_on(self, row: int) -> bool:
        above, line = self._written[row - 1 : row + 1]
        return len(above) in _WRAPPED_LENGTHS and not _LABEL.match(line)


def _words(token: "Token", roles: list[str]) -> Line:
    """With the links that Markdown does not know. Emphasis changes `roles` instead."""
    text = token.content
    if token.type == "code_inline":
        names = (link for link in find_links(f"`{text}`") if link.quoted)
        links = tuple(link._replace(start=0, end=len(text)) for link in names)
        return styled(text, *roles, "code")._replace(links=links)
    if not token.nesting:
        return styled(text, *roles)._replace(links=tuple(find_links(text)))
    if token.markup == "__":  # Far more often Python's than emphasis.
        return styled(token.markup, *roles)
    if token.nesting > 0:
        roles.append(_ROLES[token.tag])
    else:
        roles.pop()
    return Line()


def _with_target(line: Line, label_start: int, opening: "Token") -> Line:
    links = find_links(f"[](<{opening.attrs['href']}>)")
    placed = (each._replace(start=label_start, end=len(line.text)) for each in links[:1])
    target = " ".join(map(str, opening.attrs.values()))
    return line._replace(links=(*line.links, *placed)).then(styled(f" ({target})", "mark"))


def _with_reason(line: Line) -> Line:
    found = _REASON.match(line.text)
    return line._replace(spans=(*line.spans, Span(*found.span(), "reason"))) if found else line


def _code(token: "Token", source: int) -> Iterator[Line]:
    if language := token.info.strip():
        yield styled(f"  {language}", "mark", source=source)
    for number, text in enumerate(token.content.removesuffix("\n").split("\n")):
        line = styled(f"  {text}", "code", source=source + number + (token.type == "fence"))
        yield line._replace(hanging=" " * min(len(text) - len(text.lstrip()) + 4, 12))


def _table(rows: Sequence[Sequence[Line]], margin: int) -> Iterator[Line]:
    """In columns where they fit, and else a cell to a line, after its heading."""
    widths = [max(cell_len(cell.text) for cell in column) for column in zip(*rows, strict=True)]
    needed = margin + sum(widths) + len(_COLUMN_GAP) * (len(widths) - 1)
    if len(rows) == 1:
        needed = 0
    for row in rows:
        line = Line(widths=ANY_WIDTH[needed:])
        for cell, width in zip(row[:-1], widths, strict=False):
            line = line.then(cell).then(Line(" " * (width - cell_len(cell.text)) + _COLUMN_GAP))
        line = line.then(row[-1])
        heading = (Span(0, len(line.text), "column"),) if row is rows[0] else ()
        yield line._replace(spans=(*heading, *line.spans))
    for number, row in enumerate(rows[1:]):
        if number:
            yield Line(widths=range(needed))
        for title, cell in zip(rows[0], row, strict=True):
            line = styled(title.text and title.text + _COLUMN_GAP, "mark").then(cell)
            yield line._replace(hanging="  ", widths=range(needed))
