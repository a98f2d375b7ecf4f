"""The format of an export. History travels as JSON and plain texts, never as a database."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_type_hints

from memtend.base.errors import MemtendError, NewerFormatError
from memtend.folder.layout import is_memory_file
from memtend.folder.scan import MAX_FILE_BYTES
from memtend.history.records import Change
from memtend.history.usage import Use
from memtend.sync.moving.cargo import Cargo, Past, read_tree, reports_in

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


class _Version(NamedTuple):
    """A change as the format has it, which need not follow what history keeps."""

    id: int
    time: float
    actor: str
    action: str
    path: str
    before: int | None
    after: int | None
    moved_from: str
    session: str
    incidental: int
    before_modified_ns: int
    after_modified_ns: int


class _Audited(NamedTuple):
    session: str
    parent: str
    reference: str


R = TypeVar("R", _Version, _Audited, Use)


def manifest(created: Mapping[str, float], files: int) -> bytes:
    """`files` counts the tar's other files, so that one that was cut short is known."""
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


def history_json(past: Past) -> bytes:
    logs = {
        path: [{name: getattr(change, name) for name in _Version._fields} for change in log]
        for path, log in past.logs.items()
    }
    uses = [use._asdict() for use in past.uses]
    audited = [_Audited(*row)._asdict() for row in past.audited]
    return json.dumps({"logs": logs, "uses": uses, "audited": audited}).encode()


def versions_in(past: Past) -> list[int]:
    changes = (change for log in past.logs.values() for change in log)
    named = (version for change in changes for version in (change.before, change.after))
    return list(dict.fromkeys(version for version in named if version is not None))


def read_export(top: Path, files: int, name: str) -> Cargo:
    """From an unpacked export of so many files, in which nothing is taken on trust."""
    try:
        found = json.loads((top / MANIFEST).read_bytes())
        if found["format"] > FORMAT:
            raise NewerFormatError(
                f"{name} has format {found['format']}, and this memtend knows up to {FORMAT}. "
                "Upgrade memtend to import it."
            )
        _require(found["files"] == files - 1, "some of its files are missing, or were added")
        created = {path: _moment(moment) for path, moment in found["created"].items()}
        past = _read_past(top) if (top / HISTORY).exists() else None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, OSError) as error:
        raise MemtendError(
            f"{name} is damaged ({error}). Export it again, or unpack it and adopt its folder."
        ) from error
    transcripts = [file for file in sorted(top.glob(f"{SESSIONS}/*/*")) if _is_transcript(file)]
    return Cargo(read_tree(top / MEMORY), created, past, transcripts)


def _is_transcript(file: Path) -> bool:
    return file.is_file() and not file.name.endswith(".meta.json")


def _read_past(top: Path) -> Past:
    found = json.loads((top / HISTORY).read_bytes())
    past = Past(
        logs={path: list(_changes(path, log)) for path, log in found["logs"].items()},
        version=lambda version: (top / VERSIONS / str(version)).read_bytes(),
        uses=[_record(Use, use) for use in found["uses"]],
        reports=reports_in(top / EXTRAS),
        audited=[_record(_Audited, row) for row in found["audited"]],
    )
    for version in versions_in(past):
        file = top / VERSIONS / str(version)
        _require(file.is_file() and file.stat().st_size <= MAX_FILE_BYTES, "a version is missing")
    return past


def _changes(path: str, log: list[Any]) -> Iterator[Change]:
    _require(bool(log) and log[-1]["path"] == path, "a log is about another file")
    for version in (_record(_Version, each) for each in log):
        _require(version.actor in ("you", "agent", "outside"), "a change has an unknown actor")
        _require(version.action.isidentifier(), "a change has an unknown action")
        for name in (version.path, version.moved_from or version.path):
            _require(is_memory_file(name) and all(name.split("/")), "a change has a bad path")
        yield Change(operation=0, **version._asdict())


def _record(kind: type[R], fields: dict[str, Any]) -> R:
    for name, wanted in _TYPES[kind].items():
        value = fields[name]
        _require(isinstance(value, wanted), f"{name} has the wrong type")
        if isinstance(value, str):
            value.encode()  # Refuses half a character, which SQLite cannot store.
        elif isinstance(value, int):
            _require(abs(value) <= LATEST_TIME * 10**9, f"{name} is too large")
    checked = {"time": _moment(fields["time"])} if "time" in kind._fields else {}
    return kind(*((fields | checked)[name] for name in kind._fields))


def _moment(value: float) -> float:
    _require(0 <= value <= LATEST_TIME, "a time is out of range")
    return float(value)


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


_TYPES: dict[type, dict[str, Any]] = {
    kind: get_type_hints(kind) for kind in (_Version, _Audited, Use)
}
