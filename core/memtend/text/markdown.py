"""The blocks of a Markdown text that are not prose, and changing a text in place.

markdown-it-py takes longer to import than a hook may run, and gives no offsets to edit by.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

_FRONTMATTER = r"\ufeff?---[ \t]*\r?\n(?:[^\n]*+\n)*?---[ \t]*\r?(?:\n|\Z)"
_OPENS = r"[ \t]*+(`{3,}+(?![^\n`]*+`)|~{3,}+)"
_CLOSES = r"[ \t]*+(`{3,}+|~{3,}+)[ \t\r]*+(?=\n|\Z)"
# This starts with the line feed, not ^, because a search for a literal is many times quicker.
_OPENING = rf"\n\ufeff?(?: {{0,3}}(<!--)|{_OPENS})"


class Region(NamedTuple):
    kind: Literal["frontmatter", "comment", "fence"]
    start: int
    end: int


class Heading(NamedTuple):
    """`line` counts from 0."""

    line: int
    level: int
    title: str


class Edit(NamedTuple):
    start: int
    end: int
    text: str = ""


def regions(text: str) -> Iterator[Region]:
    """Frontmatter, fenced code, and comments that start a line, in order."""
    position = 0
    if frontmatter := re.match(_FRONTMATTER, text):
        position = frontmatter.end()
        yield Region("frontmatter", 0, position)
    # In the padded text, the line feed before a line is at that line's own offset.
    padded = "\n" + text
    last_close = text.rfind("-->")
    opening = re.compile(_OPENING)
    while match := opening.search(padded, position):
        start, position = match.start(), match.end() - 1
        if match[2]:
            position = _fence_end(text, position, match[2])
            yield Region("fence", start, position)
        elif last_close >= position:
            position = _comment_end(text, position)
            yield Region("comment", start, position)


def outside(text: str, skipped: Iterable[Region]) -> Iterator[tuple[int, int]]:
    """Start and end of each stretch of the text between the skipped regions."""
    position = 0
    for region in skipped:
        if position < region.start:
            yield position, region.start
        position = region.end
    yield position, len(text)


def prose_of(text: str) -> str:
    """The text without its regions."""
    return "".join(text[start:end] for start, end in outside(text, regions(text)))


def bare_prose(text: str) -> str:
    """The prose without its code spans, indented code and comments within a line."""
    lines, in_list, may_be_code = [], False, True
    for line in prose_of(text).split("\n"):
        is_indented = line.startswith(("    ", "\t"))
        if line.strip() and not (is_indented and may_be_code and not in_list):
            is_item = bool(re.match(r"\s*(?:[-*+]|\d+[.)])\s", line))
            in_list = is_item or (in_list and (line[0].isspace() or not may_be_code))
            may_be_code = line.startswith("#")
            lines.append(re.sub(r"``[^`]+(?:`[^`]+)*``|`[^`]*`|<!--[^<>]*-->", " ", line))
        else:
            may_be_code = True
    return "\n".join(lines)


def line_kinds(lines: Iterable[str]) -> Iterator[Literal["prose", "fence", "code"]]:
    """What each line is, reading no further than asked. A `fence` opens or closes code."""
    opening = ""
    for line in lines:
        has_marks = "```" in line or "~~~" in line
        fence = has_marks and re.match(_CLOSES if opening else _OPENS, line.removeprefix("\ufeff"))
        if fence and fence[1].startswith(opening):
            opening = "" if opening else fence[1]
            yield "fence"
        else:
            yield "code" if opening else "prose"


def headings(lines: Sequence[str]) -> Iterator[Heading]:
    for number, (line, kind) in enumerate(zip(lines, line_kinds(lines), strict=True)):
        if kind == "prose" and (found := re.match(r"\ufeff?(#{1,6})[ \t]++(?=\S)", line)):
            yield Heading(number, len(found[1]), line[found.end() :].strip())


def contained(text: str) -> str:
    """The text, unable to open a section of the page that quotes it, or to swallow the next."""
    if not any(mark in text for mark in ("#", "\n=", "\n-", "\n ", "```", "~~~")):
        return text
    written = text.splitlines()
    lines: list[str] = []
    opening = ""
    for line, kind in zip(written, line_kinds(written), strict=True):
        if kind == "fence":
            opening = "" if opening else re.findall("`+|~+", line)[0]
        elif found := re.match(r" {0,3}#{1,6}\s+(?=\S)", line):
            title = line[found.end() :].rstrip("# ").strip("*")
            line = f" {line}" if kind == "code" else f"**{title}**"
        elif kind == "prose" and lines and lines[-1] and re.fullmatch(r" {0,3}(=+|-+)\s*", line):
            line = ""
        lines.append(line)
    return "\n".join([*lines, opening] if opening else lines)


def without_pasted_code(prompt: str) -> str:
    """In a prompt, unlike a file, people open and close a fence anywhere in a line."""
    return re.sub(r"(?s)(```|~~~).*?(?:\1[`~]*+|\Z)", "", prompt)


def splice(text: str, edits: Iterable[Edit]) -> str:
    """The text with the edits made. Insertions at one place keep their order."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [text[position : edit.start], edit.text]
        position = max(position, edit.end)
    return "".join(pieces) + text[position:]


def _fence_end(text: str, position: int, opening: str) -> int:
    for fence in re.compile(rf"\n{_CLOSES}").finditer(text, position):
        if fence[1].startswith(opening):
            return min(fence.end() + 1, len(text))
    return len(text)


def _comment_end(text: str, position: int) -> int:
    """Past the comment and, if no text follows on its line, the empty lines below it."""
    end = text.index("-->", position) + len("-->")
    rest = re.compile(r"(?>(?:[ \t]*+<!--(?>(?:(?!-->).)*)-->)*)[ \t]*+(?:(?:\r?\n)+|\Z)").match(
        text, end
    )
    return rest.end() if rest else end
