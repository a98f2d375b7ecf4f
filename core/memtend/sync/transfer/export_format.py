"""The format of an export. History travels as JSON and plain texts, never as a database."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, FiniteFloat, ValidationError

from memtend.base.errors import MemtendError, NewerFormatError
from memtend.folder.layout import is_memory_file
from memtend.folder.scan import MAX_FILE_BYTES
from memtend.history.records import Actor, Change
from memtend.history.usage import Use
from memtend.sync.transfer.bundle import Bundle, BundledHistory, read_tree, reports_in

FORMAT = 1
MEMORY = "memory"
EXTRAS = "memtend-export"
MANIFEST = f"{EXTRAS}/manifest.json"
HISTORY = f"{EXTRAS}/history.json"
VERSIONS = f"{EXTRAS}/versions"
SESSIONS = f"{EXTRAS}/sessions"

MAX_MEMBERS = 200_000
MAX_MEMBER_BYTES = 1 << 30
MAX_TOTAL_BYTES = 4 << 30
# Past this size, a file may not unpack to many more times its own size than any memory does.
HARMLESS_BYTES = 256 << 20
MAX_RATIO = 500
# The year 2200: later times do not fit every file system and clock.
LATEST_TIME = 7_258_118_400


def _in_range(time: float) -> float:
    """Clamped, since one absurd mtime is no reason to refuse the whole export."""
    return min(max(time, 0.0), LATEST_TIME)


def _memory_path(path: str) -> str:
    if not (is_memory_file(path) and all(path.split("/"))):
        raise ValueError("a change has a bad path")
    return path


_Time = Annotated[FiniteFloat, AfterValidator(_in_range)]
_Number = Annotated[int, Field(ge=-(2**63), lt=2**63)]
_MemoryPath = Annotated[str, AfterValidator(_memory_path)]


class _Versioned(BaseModel):
    format: int


class _Manifest(_Versioned):
    """`files` counts the tar's other files, so that one that was cut short is known."""

    files: int
    created: dict[str, _Time]


class _Change(BaseModel, from_attributes=True):
    """A change as the export has it. History's own record may change without it."""

    id: _Number
    time: _Time
    actor: Actor
    action: str = Field(pattern=r"^\w+$")
    path: _MemoryPath
    before: _Number | None
    after: _Number | None
    moved_from: _MemoryPath | Literal[""]
    session: str
    incidental: bool
    before_modified_ns: _Number
    after_modified_ns: _Number


class _Use(BaseModel, from_attributes=True):
    time: _Time
    session: str
    kind: str
    path: str
    why: str
    rejected: bool


class _Audited(BaseModel):
    session: str
    parent: str
    reference: str


class _History(BaseModel):
    logs: dict[str, list[_Change]]
    uses: list[_Use]
    audited: list[_Audited]


def manifest(created: Mapping[str, float], files: int) -> bytes:
    return json.dumps({"format": FORMAT, "files": files, "created": created}, indent=1).encode()


def check_limits(name: str, packed: int, count: int, size: int, total: int) -> None:
    """For a tar of `packed` bytes, whose `count`th member of this `size` makes `total` in all."""
    if count > MAX_MEMBERS or size > MAX_MEMBER_BYTES or total > MAX_TOTAL_BYTES:
        raise MemtendError(
            f"{name} is past the limits of {MAX_MEMBERS:,} members, {MAX_MEMBER_BYTES >> 30} GB "
            f"for one and {MAX_TOTAL_BYTES >> 30} GB in all. Export less, such as no sessions."
        )
    if total > max(HARMLESS_BYTES, packed * MAX_RATIO):
        raise MemtendError(
            f"{name} would unpack to over {MAX_RATIO} times its size, as a tar bomb does. "
            "If it is your own memory, use a .tar without compression."
        )


def history_json(past: BundledHistory) -> bytes:
    history = _History(
        logs={path: list(map(_Change.model_validate, log)) for path, log in past.logs.items()},
        uses=list(map(_Use.model_validate, past.uses)),
        audited=[_Audited(session=s, parent=p, reference=r) for s, p, r in past.audited],
    )
    return history.model_dump_json().encode()


def versions_in(past: BundledHistory) -> list[int]:
    changes = (change for log in past.logs.values() for change in log)
    named = (version for change in changes for version in (change.before, change.after))
    return list(dict.fromkeys(version for version in named if version is not None))


def read_export(top: Path, name: str) -> Bundle:
    """Read and validate an unpacked export."""
    try:
        _require((top / MANIFEST).is_file(), "it was cut short")
        data = (top / MANIFEST).read_bytes()
        if (version := _Versioned.model_validate_json(data).format) > FORMAT:
            raise NewerFormatError(
                f"{name} has format {version}, and this memtend knows up to {FORMAT}. "
                "Upgrade memtend to import it."
            )
        found = _Manifest.model_validate_json(data)
        files = sum(path.is_file() for path in top.rglob("*"))
        _require(files > found.files, "some of its files are missing")
        _require((top / MEMORY).is_dir(), f"it has no folder {MEMORY}")
        past = _read_past(top) if (top / HISTORY).is_file() else None
    except ValueError as error:
        raise MemtendError(
            f"{name} is damaged: {_cause(error)}. "
            "Export it again, or unpack it and adopt its folder."
        ) from error
    transcripts = [file for file in sorted(top.glob(f"{SESSIONS}/*/*")) if _is_transcript(file)]
    return Bundle(read_tree(top / MEMORY), found.created, past, transcripts)


def _is_transcript(file: Path) -> bool:
    return file.is_file() and not file.name.endswith(".meta.json")


def _read_past(top: Path) -> BundledHistory:
    found = _History.model_validate_json((top / HISTORY).read_bytes())
    for path, log in found.logs.items():
        _require(bool(log) and log[-1].path == path, "a log is about another file")
    past = BundledHistory(
        logs={
            path: [Change(operation=0, **change.model_dump()) for change in log]
            for path, log in found.logs.items()
        },
        version=lambda version: (top / VERSIONS / str(version)).read_bytes(),
        uses=[Use(**use.model_dump()) for use in found.uses],
        reports=reports_in(top / EXTRAS),
        audited=[(row.session, row.parent, row.reference) for row in found.audited],
    )
    for version in versions_in(past):
        file = top / VERSIONS / str(version)
        _require(file.is_file() and file.stat().st_size <= MAX_FILE_BYTES, "a version is missing")
    return past


def _cause(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    return f"{first['msg']}, at {'.'.join(map(str, first['loc'])) or 'the top'} in its JSON"


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)
