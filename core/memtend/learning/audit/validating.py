"""Checking the structure and completeness of records, and mending what is safe to mend."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memtend.base.characters import BOM, decode, encode, is_cr_only, newline_of, shortened
from memtend.base.errors import MemtendError
from memtend.base.files import replace_file
from memtend.learning.audit.files import RecordFile, record_files
from memtend.learning.audit.outline import TITLES, outline_of
from memtend.learning.audit.parsing import read_time
from memtend.learning.audit.reading import load
from memtend.learning.audit.record import Record
from memtend.learning.audit.rendering import header_of
from memtend.store.store import Store
from memtend.text.secrets import find_secrets


class Flaw(NamedTuple):
    """An `error` keeps a record from being read, or leaks a secret. A `hint` does no harm."""

    rule: str
    severity: str
    reference: str
    message: str
    fixable: bool = False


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
                header = header_of(load(file)).replace("\n", newline)
                replace_file(Path(file.path), encode(text.removesuffix(body) + header + body))
                fixed.append(file.reference)
    return fixed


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
