"""Reading the Markdown of a record, whether memtend or a person wrote it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from memtend.audit.record import EVERYONE, FORMAT, TRANSCRIPT, Decision, Note, Record
from memtend.base.characters import one_line, with_line_feeds
from memtend.base.errors import NewerFormatError
from memtend.folder.index_outline import cells
from memtend.folder.layout import stem_of
from memtend.text.markdown import line_kinds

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
_RULE = r"\s*\|[\s:|]*-[\s:|-]*"
_REASON = r"(?i)\W*(?:why|reason|rationale)"
_ROW_NUMBER = ("#", "no", "no.")
_BULLET = r"([ \t]*)(?:[-*+]|\d{1,3}[.)]|(#{1,6}))\s+(.*)"
_DETAIL = (
    r"(?i)\**(?:(why|reason|rationale)\w*|(?:other )?(?:option|alternative)[\w ]{0,14})\**:\**"
)
_CHOICE = r"(?i)\**(?:decision|decided|chosen?)(?: \d+)?\**:\**\s*"
_ADDRESS = (
    r"(?i)\**(?:(?:to|for) (?:the )?@?([^\s:*][^:*]{0,59})\**:|@([\w.-]{1,60})\**[:,]?)\**(?:\s+|$)"
)
_NOTHING = ("", "none", "n/a", "nothing", "-")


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


def parse_record(reference: str, day: datetime, outline: Outline) -> Record:
    """An agent, activity or time that the header lacks comes from the file's name and `day`."""
    header = outline.header
    _check_format(outline)
    parts: defaultdict[str, list[str]] = defaultdict(list)
    for section in outline.sections:
        lines = outline.lines_of(section)
        if section.part == "notes" and not re.search(r"(?i)\b(?:agents?|others?)\b", section.title):
            addressed = re.search(r"(?i)\b(?:to|for) (?:the )?@?([\w.-]+)\W*$", section.title[:80])
            if addressed:
                lines = [f"### To {addressed[1]}:", *lines]
        parts[section.part] += [*lines, ""]
    agent, _, activity = stem_of(reference).replace("_", "-").partition("-")
    if named := header.get("agent"):
        activity = stem_of(reference).lower().removeprefix(named.lower()).lstrip("-_")
    summary = _prose(parts["summary"]) or _prose(parts["transcript"]) or _prose(outline.opening)
    return Record(
        reference,
        read_time(header.get("time") or header.get("date", ""), day) or day.timestamp(),
        named or agent,
        header.get("activity") or activity,
        header.get("session", ""),
        summary or _prose(parts[""]),
        actions=_items(parts["actions"]),
        commands=tuple(map(_uncoded, _items(parts["commands"]))),
        errors=tuple(map(_uncoded, _items(parts["errors"]))),
        decisions=_decisions(parts["decisions"], _items(parts["options"])),
        data=_items(parts["data"]),
        files=tuple(dict.fromkeys(map(_uncoded, _items(parts["files"])))),
        notes=_notes(parts["notes"]),
        automatic=any(section.automatic for section in outline.sections),
        parent=header.get("parent", ""),
    )


def read_time(text: str, day: datetime) -> float | None:
    """The moment that `text` gives, in full or as a time on `day`. None if it gives none."""
    for candidate in (text, f"{day.date()} {text}"):
        try:
            return datetime.fromisoformat(candidate).timestamp()
        except (ValueError, OverflowError, OSError):
            continue
    return None


@lru_cache(maxsize=256)
def _part_named(title: str) -> str:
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
    automatic = False
    for number, kind in enumerate(line_kinds(lines[body:]), body):
        if kind != "prose" or not (match := heading(lines[number].rstrip())):
            continue
        level = len(match[1]) if match[1] else _LABEL_LEVEL
        title = one_line(match[2] or match[3] or match[4] or "")
        part = _part_named(title)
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


def _tables_as_bullets(lines: list[str]) -> Iterator[str]:
    """A row becomes a bullet. Its options and its reason become bullets below that one."""
    for has_bars, group in groupby(lines, lambda line: line.lstrip().startswith("|")):
        rows = list(group)
        if has_bars and len(rows) > 1 and re.fullmatch(_RULE, rows[1]):
            for row in rows[2:]:
                yield from _bullets(_cells(rows[0]), _cells(row))
        else:
            yield from rows


def _cells(row: str) -> list[str]:
    spans = cells(row, row.index("|") + 1, len(row))
    return [row[start:end].replace("\\|", "|") for start, end in spans]


def _bullets(titles: list[str], row: list[str]) -> list[str]:
    main, details = [], []
    for title, cell in zip(titles, row, strict=False):
        if not cell or title.lower() in _ROW_NUMBER:
            continue
        if re.match(_REASON, title):
            details.append(f"  - Why: {cell}")
        elif _part_named(title) == "options" and "chosen" not in title.lower():
            details.append(f"  - Options: {cell}")
        else:
            main.append(cell)
    return [f"- {': '.join(main)}", *details] if main else details


def _check_format(outline: Outline) -> None:
    version = outline.header.get("format", "")
    if version.isdecimal() and (len(version) > 9 or int(version) > FORMAT):
        raise NewerFormatError("It was written by a later release. Upgrade memtend to read it.")


def _prose(lines: list[str]) -> str:
    return re.sub(r"(?m)^\\", "", "\n".join(lines).strip())


def _entries(lines: list[str]) -> list[tuple[int, str]]:
    """Bullets, paragraphs and lines of code, each with its indent. A heading's is -1."""
    entries: list[tuple[int, list[str]]] = []
    bullet = re.compile(_BULLET).match
    runs_on = False
    lines = list(_tables_as_bullets(lines))
    for line, kind in zip(lines, line_kinds(lines), strict=True):
        text = line.strip()
        if kind != "prose":
            entries += [(0, [text.removeprefix("$ ")])] if kind == "code" else []
        elif match := bullet(line):
            entries.append((-1 if match[2] else len(match[1]), [match[3]]))
        elif runs_on and entries[-1][0] >= 0 and not re.match(rf"{_DETAIL}|\*\*|@", text):
            entries[-1][1].append(text)
        elif text:
            entries.append((0, [text]))
        runs_on = bool(text and entries) and kind == "prose"
    joined = ((indent, one_line(" ".join(pieces))) for indent, pieces in entries)
    return [(indent, text) for indent, text in joined if text.lower().rstrip(".") not in _NOTHING]


def _items(lines: list[str]) -> tuple[str, ...]:
    return tuple(text for indent, text in _entries(lines) if indent >= 0)


def _uncoded(text: str) -> str:
    """The text without the backticks around it."""
    ticks = text[: len(text) - len(text.lstrip("`"))]
    inner = text[len(ticks) : -len(ticks)]
    return inner.strip() if ticks and text.endswith(ticks) and ticks not in inner else text


def _unbolded(text: str) -> str:
    return bold[1] if (bold := re.fullmatch(r"\*\*([^*]+)\*\*", text)) else text


def _decisions(lines: list[str], loose_options: tuple[str, ...]) -> tuple[Decision, ...]:
    found: list[tuple[str, list[str], list[str]]] = []
    depth, giving_reasons = 0, False
    for indent, text in _entries(lines):
        if found and (label := re.match(_DETAIL, text)):
            giving_reasons, text = bool(label[1]), text[label.end() :].strip()
        elif not found or indent <= depth:
            choice = re.match(_CHOICE, text)
            found.append((_unbolded(text[choice.end() :] if choice else text), [], []))
            depth, giving_reasons = indent, indent < 0
            continue
        _, options, reasons = found[-1]
        (reasons if giving_reasons else options).append(text)
    if found:
        found[-1][1].extend(loose_options)
    return tuple(
        Decision(text, tuple(filter(None, options)), one_line(" ".join(reasons)))
        for text, options, reasons in found
    )


def _notes(lines: list[str]) -> tuple[Note, ...]:
    notes, usual = [], EVERYONE
    for indent, text in _entries(lines):
        address = re.match(_ADDRESS, text)
        to = (address[1] or address[2]).strip() if address else ""
        text = text[address.end() :] if address else text
        if indent < 0 or not text:
            usual = to or text.split()[-1].strip("*:@")
        else:
            notes.append(Note(to or usual, text))
    return tuple(notes)
