"""What one Markdown text says twice, and the text with each thing said once."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtend.base.characters import newline_of, one_line, split_lines
from memtend.text.markdown import headings, line_kinds

# Shorter items, such as "Status: done", may well recur.
SHORTEST_STATEMENT = 40
_SHORTEST_PARAGRAPH = 80
# How many earlier sections of one title a section is compared with.
_NAMESAKES = 5
_BULLET = r"(?:[-*+]|\d{1,9}[.)])[ \t]"
_LABEL = r"\W*+[\w ]{1,20}+\**[:：]"


class Deduplicated(NamedTuple):
    """`repeated` has the headings and items that came again, and is empty if none did."""

    text: str
    repeated: list[str]


class _Section(NamedTuple):
    """An item is a paragraph, bullet, table or block of code, with the empty lines below it."""

    level: int
    heading: str
    items: list[str]
    children: list["_Section"]

    def pieces(self) -> Iterator[str]:
        yield self.heading
        yield from self.items
        for child in self.children:
            yield from child.pieces()

    def content(self) -> set[str]:
        lines = (line.strip() for piece in self.pieces() for line in piece.split("\n"))
        return {line for line in lines if re.search(r"\w", line) and line[0] != "#"}


def said_once(text: str, *, sections_only: bool = False) -> Deduplicated:
    """Every distinct line stays. The same words under another heading are about something else."""
    lines = [line.strip() for line in text.split("\n")]
    telling = [line for line in lines if line[:1] == "#" or len(line) >= SHORTEST_STATEMENT]
    if len(set(telling)) == len(telling):
        return Deduplicated(text, [])
    newline, words = newline_of(text), text.rstrip("\r\n")
    top, repeated = _parse(words + newline * 2), list[str]()
    _tidy(top, newline, repeated, sections_only)
    tidied = "".join(top.pieces()).rstrip("\r\n") + text[len(words) :]
    return Deduplicated(tidied if repeated else text, list(dict.fromkeys(repeated)))


def _parse(text: str) -> _Section:
    lines = split_lines(text)
    levels = {heading.line: heading.level for heading in headings(lines)}
    path = [_Section(0, "", [], [])]
    items: list[list[str]] = []
    in_code = after_gap = False
    for number, (line, kind) in enumerate(zip(lines, line_kinds(lines), strict=True)):
        if level := levels.get(number):
            path[-1].items.extend(map("".join, items))
            items = []
            while path[-1].level >= level:
                path.pop()
            path[-1].children.append(_Section(level, line, [], []))
            path.append(path[-1].children[-1])
        elif items and (in_code or line[0].isspace() or not (after_gap or re.match(_BULLET, line))):
            items[-1].append(line)
        else:
            items.append([line])
        in_code, after_gap = in_code != (kind == "fence"), line.isspace()
    path[-1].items.extend(map("".join, items))
    return path[0]


def _tidy(section: _Section, newline: str, repeated: list[str], sections_only: bool) -> None:
    if not sections_only:
        section.items[:] = _distinct(section.items, repeated)
    kept: list[_Section] = []
    by_title: dict[str, list[tuple[_Section, set[str]]]] = {}
    for child in section.children:
        namesakes, theirs = by_title.setdefault(one_line(child.heading), []), child.content()
        for earlier, ours in namesakes[-_NAMESAKES:]:
            if 2 * len(ours & theirs) > min(len(ours), len(theirs)):
                _absorb(earlier, child, newline)
                repeated.append(child.heading.strip())
                break
        else:
            kept.append(child)
            namesakes.append((child, theirs))
    section.children[:] = kept
    for child in kept:
        _tidy(child, newline, repeated, sections_only)


def _absorb(section: _Section, copy: _Section, newline: str) -> None:
    items, known = section.items, set(map(one_line, section.items))
    for item in copy.items:
        if item.strip() and one_line(item) not in known:
            if items and items[-1].strip():
                is_list = re.match(_BULLET, items[-1]) and re.match(_BULLET, item)
                items[-1] = items[-1].rstrip("\r\n") + newline * (1 if is_list else 2)
            items.append(item.rstrip("\r\n") + newline * 2)
    section.children.extend(copy.children)


def _distinct(items: list[str], repeated: list[str]) -> list[str]:
    """A short or labelled item belongs to the paragraph above, and may recur under another."""
    kept: list[str] = []
    anywhere: set[str] = set()
    nearby: set[str] = set()
    for item in items:
        words, is_bullet = one_line(item), re.match(_BULLET, item)
        is_paragraph = len(words) >= _SHORTEST_PARAGRAPH and not (
            is_bullet or re.match(_LABEL, item)
        )
        is_prose = len(words) >= SHORTEST_STATEMENT and "```" not in item and "~~~" not in item
        if is_prose and words in (anywhere if is_paragraph else nearby):
            repeated.append(words)
            kept[-1] = kept[-1].rstrip("\r\n") + item[len(item.rstrip("\r\n")) :]
            continue
        if not is_bullet:
            nearby.clear()
        kept.append(item)
        anywhere.add(words)
        nearby.add(words)
    return kept
