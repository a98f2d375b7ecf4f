"""From the text of a record, memtend's own or hand-written, to a `Record`."""

import re
from collections import defaultdict
from datetime import datetime

from memtend.base.characters import one_line
from memtend.base.errors import NewerFormatError
from memtend.folder.layout import stem_of
from memtend.learning.audit.outline import Outline
from memtend.learning.audit.record import EVERYONE, FORMAT, Decision, Note, Record
from memtend.learning.audit.tables import tables_as_bullets

_BULLET = r"([ \t]*)(?:[-*+]|\d{1,3}[.)]|(#{1,6}))\s+(.*)"
_DETAIL = (
    r"(?i)\**(?:(why|reason|rationale)\w*|(?:other )?(?:option|alternative)[\w ]{0,14})\**:\**"
)
_CHOICE = r"(?i)\**(?:decision|decided|chosen?)(?: \d+)?\**:\**\s*"
_ADDRESS = (
    r"(?i)\**(?:(?:to|for) (?:the )?@?([^\s:*][^:*]{0,59})\**:|@([\w.-]{1,60})\**[:,]?)\**(?:\s+|$)"
)
_NOTHING = ("", "none", "n/a", "nothing", "-")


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


def _check_format(outline: Outline) -> None:
    version = outline.header.get("format", "")
    if version.isdecimal() and (len(version) > 9 or int(version) > FORMAT):
        raise NewerFormatError("It was written by a later release. Upgrade memtend to read it.")


def read_time(text: str, day: datetime) -> float | None:
    """The moment that `text` gives, in full or as a time on `day`. None if it gives none."""
    for candidate in (text, f"{day.date()} {text}"):
        try:
            return datetime.fromisoformat(candidate).timestamp()
        except (ValueError, OverflowError, OSError):
            continue
    return None


def _prose(lines: list[str]) -> str:
    return re.sub(r"(?m)^\\", "", "\n".join(lines).strip())


def _entries(lines: list[str]) -> list[tuple[int, str]]:
    """Bullets, paragraphs and lines of code, each with its indent. A heading's is -1."""
    entries: list[tuple[int, list[str]]] = []
    bullet = re.compile(_BULLET).match
    fenced = runs_on = False
    for line in tables_as_bullets(lines):
        text = line.strip()
        if text.startswith(("```", "~~~")):
            fenced = not fenced
        elif fenced:
            entries.append((0, [text.removeprefix("$ ")]))
        elif match := bullet(line):
            entries.append((-1 if match[2] else len(match[1]), [match[3]]))
        elif runs_on and entries[-1][0] >= 0 and not re.match(rf"{_DETAIL}|\*\*|@", text):
            entries[-1][1].append(text)
        elif text:
            entries.append((0, [text]))
        runs_on = bool(text and entries) and not fenced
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
