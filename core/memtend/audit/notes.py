"""Notes that wait for an agent's next brief."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from memtend.audit.record import EVERYONE, MAIN, TRANSCRIPT, Record, record_files, slug
from memtend.base.characters import encode
from memtend.base.clock import MONTH, WEEK
from memtend.base.errors import MemtendError
from memtend.history.audits import Audits

if TYPE_CHECKING:
    from memtend.store.store import Store

_EVERYONE = (EVERYONE, "everyone", "all-agents")
_SIGNS_OF_A_NOTE = (b"note", b"agent", b"other", b"next", b"hand", b"message")


class PendingNote(NamedTuple):
    """A note not yet delivered. `key` is its record's reference, `#`, and a checksum of `text`."""

    key: str
    record: Record
    text: str


def waiting_notes(store: "Store", agent: str) -> list[PendingNote]:
    """The undelivered notes to `agent`, and recent ones to everyone. Oldest first."""
    name, now = _mailbox(agent), time.time()
    had = Audits(store.history.database).delivered(name)
    waiting = {}
    for record in _records_with_notes(store, now - MONTH):
        is_news = _mailbox(record.agent) != name and record.time > now - WEEK
        for to, text in record.notes:
            key = f"{record.reference}#{crc32(encode(text)):08x}"
            is_for_it = name in map(_mailbox, to.split(",")) or (is_news and slug(to) in _EVERYONE)
            if is_for_it and key not in had:
                waiting[key] = PendingNote(key, record, text)
    return sorted(waiting.values(), key=lambda note: note.record.time)


def mark_delivered(store: "Store", agent: str, keys: Sequence[str]) -> None:
    if keys:
        Audits(store.history.database).deliver(_mailbox(agent), keys)


def _mailbox(agent: str) -> str:
    """The name that an agent's notes go by, so that "Review agent" and "review" are one."""
    return slug(agent).removesuffix("-agent") or MAIN


def _records_with_notes(store: "Store", since: float) -> list[Record]:
    """A hook runs this, so only a record that may have a note is parsed."""
    records = []
    for file in record_files(store, since):
        with suppress(MemtendError):
            if _may_have_a_note(file.read()):
                from memtend.audit.trail import load

                records.append(load(file))
    return records


def _may_have_a_note(data: bytes) -> bool:
    """A quick look at the headings, which errs towards yes."""
    own, _, automatic = data.partition(f"\n## {TRANSCRIPT}".encode())
    lines = own.lower().splitlines()
    headings = (line for line in lines if b"#" in line[:4] or line.rstrip().endswith((b":", b"*")))
    return b"\n## " in automatic or any(
        sign in heading for heading in headings for sign in _SIGNS_OF_A_NOTE
    )
