"""The records of the trail: read with secrets masked, checked, and mended where that is safe."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memtend.audit.parser import outline_of, parse_record, read_time
from memtend.audit.record import TITLES, Record, RecordFile, record_files
from memtend.base.characters import (
    BOM,
    decode,
    encode,
    is_cr_only,
    newline_of,
    printable,
    shortened,
    with_line_feeds,
)
from memtend.base.errors import MemtendError
from memtend.base.files import replace_file
from memtend.store.store import Store
from memtend.text.secrets import find_secrets, mask

_CANDIDATES_NAMED = 5


class Trail(NamedTuple):
    """`records` are oldest first. `problems` names each file that was skipped, and says why."""

    records: list[Record]
    problems: list[tuple[str, str]]


class Flaw(NamedTuple):
    """An `error` keeps a record from being read, or leaks a secret. A `hint` does no harm."""

    rule: str
    severity: str
    reference: str
    message: str
    fixable: bool = False


def read_trail(store: "Store", since: float | None = None, until: float | None = None) -> Trail:
    """The records from `since` to just before `until`. Only those days' files are opened."""
    first, last = -math.inf if since is None else since, math.inf if until is None else until
    trail = Trail([], [])
    for file in record_files(store, since, until):
        try:
            if first <= (record := load(file)).time < last:
                trail.records.append(record)
        except MemtendError as error:
            trail.problems.append((file.reference, str(error)))
    trail.records.sort(key=lambda record: (record.time, record.reference))
    return trail


def read_record(store: "Store", reference: str) -> str:
    return text_of(find_file(store, reference))


def find_file(store: "Store", reference: str) -> RecordFile:
    """`reference` may leave out the extension and, if that leaves no doubt, the day."""
    wanted = re.sub(r"(?:\.md)?(?:#[0-9a-f]{8})?$", "", reference, count=1)
    files = [
        file
        for file in record_files(store)
        if f"/{file.reference.removesuffix('.md')}".endswith(f"/{wanted}")
    ]
    files = [file for file in files if file.reference.removesuffix(".md") == wanted] or files
    if not files:
        raise MemtendError(f"No audit record is called '{reference}'. See `memtend audit list`.")
    if len(files) > 1:
        listed = "".join(f"\n  {file.reference}" for file in files[-_CANDIDATES_NAMED:])
        raise MemtendError(f"'{reference}' fits {len(files)} records. Give its day too:{listed}")
    return files[0]


def text_of(file: RecordFile) -> str:
    return _shown(file.read())


def load(file: RecordFile) -> Record:
    data = file.read()
    if file.day is None:
        raise MemtendError("Its folder is named for a day that does not exist. Rename it.")
    if b"\0" in data:
        raise MemtendError("It is not UTF-8 text. Save it as UTF-8.")
    record = parse_record(file.reference, file.day, outline_of(_shown(data)))
    if not record.has_content:
        raise MemtendError("It records nothing. Say what happened, or delete it.")
    return record


def validate(store: Store, since: float | None = None) -> list[Flaw]:
    flaws = [flaw for file in record_files(store, since) for flaw in _flaws_of(file)]
    return sorted(flaws, key=lambda flaw: flaw.severity != "error")


def fix(store: Store, since: float | None = None) -> list[str]:
    """Give a header to the records that have none, and return them. No other byte changes."""
    fixed = []
    for file in record_files(store, since):
        with store.lock.transaction():
            if any(flaw.fixable for flaw in _flaws_of(file)):
                text = decode(file.read())
                body = text.removeprefix(BOM)
                newline = "\r" if is_cr_only(text) else newline_of(text)
                from memtend.audit.formatter import header_of

                header = header_of(load(file)).replace("\n", newline)
                replace_file(Path(file.path), encode(text.removesuffix(body) + header + body))
                fixed.append(file.reference)
    return fixed


def _shown(data: bytes) -> str:
    return printable(mask(with_line_feeds(decode(data))))


def _flaws_of(file: RecordFile) -> Iterator[Flaw]:
    try:
        record, text = load(file), decode(file.read())
    except MemtendError as error:
        yield Flaw("unreadable", "error", file.reference, str(error))
        return
    if secret := next(iter(find_secrets(text)), None):
        line = text.count("\n", 0, secret.start) + 1
        message = f"Line {line} holds a secret ({secret.kind}). Remove it, and replace the secret."
        yield Flaw("secret", "error", file.reference, message)
    outline = outline_of(text)
    stated = outline.header.get("time") or outline.header.get("date")
    if stated and file.day and read_time(stated, file.day) is None:
        message = "Its time cannot be read, so its folder's day is used. Write 2026-01-31T14:00."
        yield Flaw("time", "hint", file.reference, message)
    elif not outline.body and outline.lines[0].rstrip() != "---":
        yield Flaw("header", "hint", file.reference, "It has no header.", fixable=True)
    for message in _gaps(record):
        yield Flaw("incomplete", "hint", file.reference, message)


def _gaps(record: Record) -> Iterator[str]:
    if not (record.summary or record.actions or record.decisions or record.notes):
        yield f"It has nothing under '{TITLES['summary']}'."
    for decision in record.decisions:
        if not (decision.options or decision.why):
            yield f"A decision gives neither options nor a reason: {shortened(decision.text, 60)}"
