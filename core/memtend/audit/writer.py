"""Adding to the trail. Writers take turns under the store's lock, and only ever add."""

import os
import re
import time as clock
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Any

from memtend.audit.formatter import blank, with_additions
from memtend.audit.parser import outline_of, parse_record
from memtend.audit.record import (
    MAIN,
    MAX_RECORD_BYTES,
    Record,
    RecordFile,
    is_on,
    record_files,
    slug,
)
from memtend.audit.trail import load
from memtend.base.characters import decode, encode
from memtend.base.clock import DAY
from memtend.base.errors import MemtendError
from memtend.base.files import replace_file
from memtend.folder.layout import AUDIT, free_path
from memtend.store.store import Store
from memtend.text.secrets import masked_line

MAX_ADDITION = 50_000
_LONGEST_NAME = 100
_NAME_BYTES = 60
_USUAL_ACTIVITY = "work"


def add_record(
    store: Store,
    *,
    agent: str = MAIN,
    activity: str = "",
    session: str = "",
    time: float | None = None,
    **parts: Any,
) -> Record:
    """Add `parts`, which are fields of `Record`, to the day's record of this agent and activity.

    Each session has a record of its own. With no `activity`, the session's latest one is added to.
    """
    if not is_on():
        raise MemtendError("The audit trail is off. Remove audit.enabled from the config.")
    moment = clock.time() if time is None else time
    new = Record("", moment, agent, activity, session, **parts)
    if len(repr(new)) > MAX_ADDITION:
        raise MemtendError(f"At most {MAX_ADDITION:,} characters can be added to a record at once.")
    as_written = parse_record("", datetime.now(), outline_of(with_additions("", new)))
    if not as_written.has_content:
        raise MemtendError("There is nothing to record. Give a summary, a decision or a note.")
    new = new._replace(agent=_name(agent) or MAIN, activity=_name(activity))
    with store.lock.transaction():
        reference = _continued(store, new)
        new = new._replace(activity=new.activity or _USUAL_ACTIVITY)
        return write(store, reference, new, with_additions)


def write(store: Store, reference: str, new: Record, put: Callable[[str, Record], str]) -> Record:
    """Save `put(text, new)` over the record at `reference`. With no reference, start a new file."""
    text = decode(own_file(store, reference).read()) if reference else blank(new)
    file = own_file(store, reference or _free_reference(store, new))
    data = encode(put(text, new))
    if len(data) > MAX_RECORD_BYTES:
        raise MemtendError(f"{file.reference} is full. Go on under another activity.")
    replace_file(Path(file.path), data)
    return load(file)


def own_file(store: Store, reference: str) -> RecordFile:
    """The file of a record in memtend's own trail, as opposed to the memory folder's."""
    day = datetime.fromisoformat(reference.partition("/")[0])
    return RecordFile(reference, str(store.home / AUDIT / reference), day)


def records_of(store: Store, agent: str, since: float, until: float) -> list[Record]:
    """The agent's records of these days in memtend's own trail, oldest first."""
    found = []
    for file in record_files(store, since, until):
        if file.reference.partition("/")[2].startswith(_short(agent)):
            with suppress(MemtendError):
                found.append(load(file))
    own = (each for each in found if slug(each.agent) == slug(agent) and _is_own(each))
    return sorted(own, key=lambda record: record.time)


def _is_own(record: Record) -> bool:
    return bool(re.match(r"\d{4}-\d\d-\d\d/", record.reference))


def _continued(store: Store, new: Record) -> str:
    """The reference of the record that `new` belongs in, or "" if it needs a new one."""
    # A session may run past midnight.
    since = new.time - DAY if new.session else new.time
    activity = slug(new.activity or ("" if new.session else _USUAL_ACTIVITY))
    fitting = [
        record.reference
        for record in records_of(store, new.agent, since, new.time)
        if record.session == masked_line(new.session) and activity in ("", slug(record.activity))
    ]
    return fitting[-1] if fitting else ""


def _free_reference(store: Store, record: Record) -> str:
    name = f"{_short(record.agent) or 'agent'}-{_short(record.activity) or _USUAL_ACTIVITY}"
    wanted = f"{date.fromtimestamp(record.time)}/{name}.md"
    return free_path(wanted, lambda path: os.path.lexists(store.home / AUDIT / path))


def _name(text: str) -> str:
    return masked_line(text)[:_LONGEST_NAME].strip()


def _short(name: str) -> str:
    """As many whole words of its slug as fit in a file's name."""
    whole = slug(name)
    cut = whole.encode()[:_NAME_BYTES].decode(errors="ignore")
    return whole if cut == whole else cut.rpartition("-")[0] or cut
