"""The header and the sections of a record, however its writer named and ordered them."""

import re
from functools import lru_cache
from typing import NamedTuple

from memtend.base.characters import one_line, with_line_feeds
from memtend.learning.audit.record import TRANSCRIPT

TITLES = {
    "summary": "What happened",
    "actions": "Actions",
    "decisions": "Decisions",
    "data": "Data",
    "files": "Files created or changed",
    "notes": "Notes for other agents",
    "commands": "Commands",
    "errors": "Errors",
}

# The first that fits wins, so "Data files" are files and "Notes on decisions" are decisions.
_MEANINGS = (
    ("transcript", TRANSCRIPT.lower() + "$"),
    ("decisions", "decision|decided|choice"),
    ("options", "option|alternative"),
    ("notes", r"notes? (?:for|to)\b|for (?:the )?(?:other|next)|cross.agent|hand.?o|messages?$"),
    ("files", r"files?\b|artifact|artefact|changes$"),
    ("commands", "command"),
    ("errors", "error|problem|failure"),
    ("actions", "action|step|work done|what (?:i|we) did"),
    ("data", r"data\b|finding|metric|result|measure"),
    ("summary", "summary|what happened|overview|context|outcome"),
    ("notes", r"notes?\b"),
)
_KEYS = ("format", "agent", "activity", "time", "date", "session", "parent")
_HEADING = r"(#{1,6})\s+(.*)|\*\*([^*]{1,40})\*\*:?$|([A-Za-z][A-Za-z /]{2,30}):$"
_FIELD = r"(?:[-*]\s)?\**(\w+)\**:\**\s*(.+)"
_LABEL_LEVEL = 7


class Section(NamedTuple):
    """Its heading is line `start`, and `end` is the line after its last.

    `part` is a field of `Record`, `options`, `transcript`, or nothing if the title is unknown.
    `automatic` ones are rewritten from the transcript.
    """

    part: str
    title: str
    level: int
    start: int
    end: int
    automatic: bool = False


class Outline(NamedTuple):
    """A record's `lines`, taken apart.

    `body` is the number of the first line after the header. `opening` is the prose above all
    sections.
    """

    lines: list[str]
    header: dict[str, str]
    body: int
    opening: list[str]
    sections: list[Section]

    def lines_of(self, section: Section) -> list[str]:
        return self.lines[section.start + 1 : section.end]


def outline_of(text: str) -> Outline:
    lines = with_line_feeds(text).removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    body = _header_end(lines)
    sections = _sections(lines, body)
    header, opening = dict[str, str](), []
    for number, line in enumerate(lines[: sections[0].start if sections else len(lines)]):
        field = re.match(_FIELD, line)
        if field and field[1].lower() in _KEYS:
            header.setdefault(field[1].lower(), _unquoted(field[2].strip()))
        elif number >= body and not line.startswith("#"):
            opening.append(line)
    return Outline(lines, header, body, opening, sections)


@lru_cache(maxsize=256)
def part_named(title: str) -> str:
    """The `Section.part` that a heading stands for, or ""."""
    words = title[:80].lower().strip("*:# ")
    return next((part for part, cue in _MEANINGS if re.search(rf"\b(?:{cue})", words)), "")


def _unquoted(text: str) -> str:
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`"
    return text[1:-1].replace("''", "'") if is_quoted else text


def _header_end(lines: list[str]) -> int:
    rules = (number for number, line in enumerate(lines) if number and line.rstrip() == "---")
    return next(rules, -1) + 1 if lines[0].rstrip() == "---" else 0


def _sections(lines: list[str], body: int) -> list[Section]:
    found: list[Section] = []
    heading = re.compile(_HEADING).match
    fenced = automatic = False
    for number, line in enumerate(lines[body:], body):
        if line.startswith(("```", "~~~")):
            fenced = not fenced
        if fenced or not (match := heading(line.rstrip())):
            continue
        level = len(match[1]) if match[1] else _LABEL_LEVEL
        title = one_line(match[2] or match[3] or match[4] or "")
        part = part_named(title)
        is_long = len(title.split()) > 2 or ":" in title
        if not found and (not part or (level == 1 and is_long)):
            continue  # The record's own title.
        if found and found[-1].part != "transcript" and _belongs(found[-1], level, part):
            continue
        if part or level < _LABEL_LEVEL:
            automatic = part == "transcript" or (automatic and level > 2)
            if found:
                found[-1] = found[-1]._replace(end=number)
            found.append(Section(part, title, level, number, len(lines), automatic))
    return found


def _belongs(section: Section, level: int, part: str) -> bool:
    """Whether a heading only divides the section that it stands in."""
    has_own_headings = section.part in ("decisions", "notes")
    return bool(section.part) and level > section.level and (has_own_headings or not part)
