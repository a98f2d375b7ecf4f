"""The Markdown form of a handoff note, and finding notes among other text.

A note is a dated heading and a list of fields. Every further line of a field is indented, so
nothing said in a note can pass for another one.
"""

import re
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from memtend.base.characters import BOM, is_cr_only, newline_of, with_line_feeds
from memtend.folder.layout import ARCHIVE, kind_of
from memtend.text.markdown import Edit, regions, splice

if TYPE_CHECKING:
    from memtend.text.diff import Resolve

# How the archive's files of earlier notes begin.
ROLLED_NOTES = f"{ARCHIVE}handoffs-"
STAMP = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(?:Z|[+-]\d\d:\d\d)?)?"

_LABEL = r"- \*\*([A-Z][a-z ]+):\*\*"
_NOTE = (
    rf"(?m)(?:^|(?<=\ufeff))## ({STAMP}) · (\w+)(?: · (\S+))?[ \r]*+\n"
    rf"((?>(?:{_LABEL}.*+\n?(?>(?:  .*+\n?)*))+))(?:\r?\n)?"
)


class Note(NamedTuple):
    """A handoff note at `text[start:end]`, which includes the empty line below it."""

    time: float
    author: str
    session: str
    fields: dict[str, str]
    start: int
    end: int


def find_notes(text: str) -> list[Note]:
    return [
        Note(moment, match[2], match[3] or "", _read_fields(match[4]), *match.span())
        for match in re.finditer(_NOTE, with_line_feeds(text))
        if (moment := read_stamp(match[1])) is not None
    ]


def source_of(text: str, note: Note) -> str:
    """The note as it is written, with line feeds."""
    return with_line_feeds(text[note.start : note.end]).replace("\r\n", "\n").rstrip()


def holds_notes(path: str) -> bool:
    return kind_of(path) == "handoff" or path.startswith(ROLLED_NOTES)


def read_stamp(text: str) -> float | None:
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def without_notes(text: str, notes: list[Note]) -> str:
    return splice(text, (Edit(note.start, note.end) for note in notes))


def on_top(text: str, notes: str) -> str:
    """`text` with `notes` at its start, but below any header."""
    if is_cr_only(text):
        return on_top(with_line_feeds(text), notes).replace("\n", "\r")
    first = next(regions(text), None)
    start = first.end if first and first.kind == "frontmatter" else int(text.startswith(BOM))
    above, below = text[:start], text[start:]
    gap = "\n" if above.endswith("---") else ""
    return above + (gap + notes).replace("\n", newline_of(text)) + below


def merge_notes(base: str, ours: str, theirs: str, resolve: "Resolve") -> str:
    """Merge two handoffs: the notes that neither side removed, latest first, then the rest."""
    import heapq

    from memtend.text.diff import merge

    times, rests = [], []
    for text in (base, ours, theirs):
        notes = find_notes(text)
        written = (source_of(text, note) for note in notes)
        times.append(dict(zip(written, (note.time for note in notes), strict=True)))
        rests.append(without_notes(text, notes))
    old, mine, other = times
    removed = old.keys() - (mine.keys() & other.keys())
    # Each side's own order holds, and what it added is later than all it had, whatever its clock.
    added = (
        [(-time, note) for note, time in side.items() if note not in old] for side in (mine, other)
    )
    kept = dict.fromkeys([*(note for _, note in heapq.merge(*added)), *old])
    rest = merge(rests[0], rests[1], rests[2], resolve).text
    return on_top(rest, "".join(f"{note}\n\n" for note in kept if note not in removed))


def _read_fields(text: str) -> dict[str, str]:
    _, *pieces = re.split(rf"(?m)^{_LABEL}", text.replace("\r\n", "\n"))
    fields: dict[str, list[str]] = {}
    for label, value in zip(pieces[::2], pieces[1::2], strict=True):
        fields.setdefault(label, []).append(value.replace("\n  ", "\n").strip())
    return {label: "\n".join(values) for label, values in fields.items()}
