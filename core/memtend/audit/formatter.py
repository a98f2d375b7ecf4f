"""Writing the Markdown of a record.

Each item is put on one line, so that it cannot pass for a heading or a field of the header.
"""

import re
from datetime import datetime

from memtend.audit.parser import outline_of
from memtend.audit.record import FORMAT, TITLES, TRANSCRIPT, Record
from memtend.base.characters import one_line, printable
from memtend.text.secrets import mask, masked_line


def header_of(record: Record) -> str:
    fields = {
        "format": str(FORMAT),
        "agent": record.agent,
        "activity": record.activity,
        "time": datetime.fromtimestamp(record.time).astimezone().isoformat(timespec="seconds"),
        "session": record.session,
        "parent": record.parent,
    }
    listed = "".join(f"{key}: {_scalar(text)}\n" for key, text in fields.items() if text)
    return f"---\n{listed}---\n"


def blank(record: Record) -> str:
    """The text of a new record: its header and title."""
    return f"{header_of(record)}# {masked_line(record.agent)}: {masked_line(record.activity)}\n"


def with_additions(text: str, record: Record) -> str:
    """`text` with the parts of `record` at the end of their sections."""
    for part, added in _lines_by_part(record).items():
        lines, _, _, _, sections = outline_of(text)
        own = next((each for each in sections if each.part == part and not each.automatic), None)
        if own:
            at = own.end
            added = ["", *added] if part == "summary" else added
        else:
            later = [*list(TITLES)[list(TITLES).index(part) :], "transcript"]
            at = next((each.start for each in sections if each.part in later), len(lines))
            added = ["", f"## {TITLES[part]}", *added]
        if not own or "\n".join(["", *added, ""]) not in "\n".join([*lines[own.start : at], ""]):
            text = _spliced(lines[:at], added, lines[at:])
    return text


def with_facts(text: str, record: Record) -> str:
    """`text` with the parts of `record` in place of what the transcript gave before."""
    lines, _, _, _, sections = outline_of(text)
    parts = _lines_by_part(record)
    block = ["", f"## {TRANSCRIPT}", *parts.pop("summary", [])]
    for part, listed in parts.items():
        block += ["", f"### {TITLES[part]}", *listed]
    old = [section for section in sections if section.automatic]
    start = old[0].start if old else len(lines)
    others = (each for each in sections if each.start > start and not each.automatic)
    below = [line for each in others for line in lines[each.start : each.end]]
    return _spliced(lines[:start], block, below)


def _spliced(above: list[str], added: list[str], below: list[str]) -> str:
    top = "\n".join(["\n".join(above).rstrip(), *added])
    return "\n\n".join(filter(None, (top, "\n".join(below).strip()))) + "\n"


def _lines_by_part(record: Record) -> dict[str, list[str]]:
    decisions = []
    for text, options, why in record.decisions:
        decisions.append(f"- {masked_line(text)}")
        decisions += [f"  - Option: {masked_line(option)}" for option in options]
        decisions += [f"  - Why: {masked_line(why)}"] if why else []
    summary = printable(mask(record.summary)).strip().splitlines()
    parts = {
        "summary": [_as_prose(one_line(line)) for line in summary],
        "actions": [f"- {masked_line(text)}" for text in record.actions],
        "decisions": decisions,
        "data": [f"- {masked_line(text)}" for text in record.data],
        "files": [f"- {_code(text)}" for text in record.files],
        "notes": [f"- To {_addressee(to)}: {masked_line(text)}" for to, text in record.notes],
        "commands": [f"- {_code(text)}" for text in record.commands],
        "errors": [f"- {_code(text)}" for text in record.errors],
    }
    return {part: lines for part, lines in parts.items() if lines}


def _as_prose(line: str) -> str:
    could_be_structure = re.match(r"[#\\<]|```|~~~|\*\*|[-=]+$|[A-Za-z /]{3,31}:$", line)
    return f"\\{line}" if could_be_structure else line


def _addressee(name: str) -> str:
    return one_line(re.sub("[:*@]", " ", masked_line(name)))[:60]


def _code(text: str) -> str:
    text = masked_line(text)
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"`{text}`" if ticks == "`" else f"{ticks} {text} {ticks}"


def _scalar(text: str) -> str:
    """A value for the header, quoted where a YAML reader would stumble."""
    text = masked_line(text)
    is_plain = re.fullmatch(r"\w(?:[\w ./+~,()-]|:(?=\S))*", text)
    return text if is_plain else "'" + text.replace("'", "''") + "'"
