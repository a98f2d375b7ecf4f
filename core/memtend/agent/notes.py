"""The Markdown form of a handoff note, and finding notes among other text.

A note is a dated heading and a list of fields. Every further line of a field is indented, so
nothing said in a note can pass for another one.
"""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from memtend.base.errors import MemtendError
from memtend.base.text import printable
from memtend.folder.entry import Entry
from memtend.folder.layout import Kind
from memtend.history.visits import session_label
from memtend.search.catalog import Catalog

MAX_LENGTH = 20_000
STAMP = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(?:Z|[+-]\d\d:\d\d)?)?"

_LABEL = r"- \*\*([A-Z][a-z ]+):\*\*"
_NOTE = (
    rf"(?m)(?:^|(?<=\ufeff))## ({STAMP}) · (\w+)(?: · (\S+))?[ \r]*+\n"
    rf"((?:{_LABEL}.*+\n?(?:  .*+\n?)*+)++)(?:\r?\n)?"
)


class Note(NamedTuple):
    """It stands at `text[start:end]`, counting the empty line below it."""

    time: float
    author: str
    session: str
    fields: dict[str, str]
    start: int
    end: int


def find_notes(text: str) -> list[Note]:
    return [
        Note(moment, match[2], match[3] or "", _read_fields(match[4]), *match.span())
        for match in re.finditer(_NOTE, text)
        if (moment := read_stamp(match[1])) is not None
    ]


def write_note(stamped: str, author: str, session: str, fields: Mapping[str, str]) -> str:
    heading = " · ".join(filter(None, (stamped, author, session_label(session))))
    return f"## {heading}\n{write_fields(fields)}\n\n"


def write_fields(fields: Mapping[str, str]) -> str:
    """Empty ones are left out."""
    listed = []
    for label, text in fields.items():
        lines = [line.rstrip() for line in printable(text).strip().splitlines() if line.strip()]
        if lines:
            # Indented, a heading would still look like one to a person or a model.
            value = "\n  ".join(re.sub(r"^(\s*)#(?=#* )", r"\1\\#", line) for line in lines)
            listed.append(f"- **{label}:** {value}")
    return "\n".join(listed)


def stamp(moment: float, precision: str = "seconds") -> str:
    return datetime.fromtimestamp(moment).astimezone().isoformat(" ", precision)


def read_stamp(text: str) -> float | None:
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise MemtendError(
            f"A note can be at most {MAX_LENGTH:,} characters long. Put the detail in an entry."
        )


def document(catalog: Catalog, kind: Kind) -> Entry | None:
    """The handoff or the journal, in whichever letter case it is named."""
    return next((each for each in catalog.documents() if each.kind == kind), None)


def _read_fields(text: str) -> dict[str, str]:
    _, *pieces = re.split(rf"(?m)^{_LABEL}", text.replace("\r\n", "\n"))
    fields: dict[str, list[str]] = {}
    for label, value in zip(pieces[::2], pieces[1::2], strict=True):
        fields.setdefault(label, []).append(value.replace("\n  ", "\n").strip())
    return {label: "\n".join(values) for label, values in fields.items()}
