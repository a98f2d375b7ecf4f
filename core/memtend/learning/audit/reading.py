"""Reading the records of the trail. Secrets are masked, whoever wrote them."""

import math
import re
from typing import TYPE_CHECKING, NamedTuple

from memtend.base.characters import decode, printable, with_line_feeds
from memtend.base.errors import MemtendError
from memtend.learning.audit.files import RecordFile, record_files
from memtend.learning.audit.outline import outline_of
from memtend.learning.audit.parsing import parse_record
from memtend.learning.audit.record import Record
from memtend.text.secrets import mask

if TYPE_CHECKING:
    from memtend.store.store import Store

_CANDIDATES_NAMED = 5


class Trail(NamedTuple):
    """`records` are oldest first. `problems` names each file that was skipped, and says why."""

    records: list[Record]
    problems: list[tuple[str, str]]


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


def _shown(data: bytes) -> str:
    return printable(mask(with_line_feeds(decode(data))))
