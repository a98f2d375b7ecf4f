"""Writing a store into one ordinary tar file."""

import io
import json
import os
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Literal, NamedTuple

from memtend.base.characters import encode
from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate
from memtend.sessions.archive import Sessions
from memtend.store.registry import StrPath, resolved
from memtend.store.store import Store
from memtend.sync.transfer import export_format
from memtend.sync.transfer.bundle import Bundle, bundle_of

_Mode = Literal["w", "w:gz", "w:bz2", "w:xz"]

_MODES: dict[str, _Mode] = {
    ".gz": "w:gz",
    ".tgz": "w:gz",
    ".bz2": "w:bz2",
    ".tbz2": "w:bz2",
    ".xz": "w:xz",
    ".txz": "w:xz",
}
_OTHER_FORMATS = (".zip", ".zst", ".tzst", ".7z", ".lz4")
_SECOND = 10**9


class Export(NamedTuple):
    file: Path
    files: int
    versions: int
    reports: int
    sessions: int
    left_out: dict[str, str]


class _Member(NamedTuple):
    """Without `content` it is a folder."""

    name: str
    content: bytes | Path | None
    modified_ns: int | None = None


def export(store: Store, file: StrPath, *, history: bool = False, sessions: bool = False) -> Export:
    """Write the tar file. One of that name is replaced only once the new one is whole."""
    target = export_target(store, file)
    bundle = bundle_of(store, with_past=history)
    with ExitStack() as stack:
        archive = stack.enter_context(Sessions.open()) if sessions and Sessions.exists() else None
        kept = archive.list(project=store.project) if archive else []
        chosen = [info.session for info in kept]
        _check_sizes(bundle, {f"the session {info.session}": info.size for info in kept})

        def members() -> Iterator[_Member]:
            yield from _members_of(bundle)
            if archive:
                yield from _transcripts(archive, chosen)

        _write(target, members(), bundle)
    tree, past = bundle.tree, bundle.past
    return Export(
        target,
        files=len(tree.texts) + len(tree.others),
        versions=sum(map(len, past.logs.values())) if past else 0,
        reports=len(past.reports) if past else 0,
        sessions=len(chosen),
        left_out=tree.left_out,
    )


def export_target(store: Store, file: StrPath) -> Path:
    """The full path of the tar file, if an export may be written there."""
    if str(file) == "-":
        raise MemtendError("An export cannot go to a pipe. Give a file's name, such as memory.tar.")
    target = resolved(file)
    if target.is_relative_to(store.root):
        raise MemtendError(f"{abbreviate(target)} is inside the store. Choose a place outside it.")
    if not target.parent.is_dir():
        raise MemtendError(f"There is no folder {abbreviate(target.parent)}.")
    if target.exists() and not target.is_file():
        raise MemtendError(f"{abbreviate(target)} is not an ordinary file. Give a file's name.")
    if target.suffix.lower() in _OTHER_FORMATS:
        raise MemtendError("An export is a tar file: end its name in .tar, .gz, .bz2 or .xz.")
    return target


def is_expendable(file: Path) -> bool:
    """Whether it is empty or an earlier export, which a script may replace without asking."""
    try:
        with tarfile.open(file) as tar:
            first = tar.next()
    except (tarfile.TarError, EOFError):
        return not file.stat().st_size
    return first is not None and first.name == export_format.EXTRAS


def _check_sizes(bundle: Bundle, transcripts: dict[str, int]) -> None:
    """Refuse what an import would, before any of it is packed."""
    files = [*bundle.tree.others.values(), *(bundle.past.reports.values() if bundle.past else ())]
    sizes = {abbreviate(file): file.stat().st_size for file in files} | transcripts
    largest = max(sizes, key=sizes.__getitem__, default="")
    one, in_all = export_format.MAX_MEMBER_BYTES, export_format.MAX_TOTAL_BYTES
    if sizes and (sizes[largest] > one or sum(sizes.values()) > in_all):
        way_out = "Export without sessions" if largest in transcripts else "Move it elsewhere"
        raise MemtendError(
            f"The export would be past the limits of {one >> 30} GB for one file and "
            f"{in_all >> 30} GB in all. The largest is {largest}, at {sizes[largest] >> 20:,} MB. "
            f"{way_out}."
        )


def _members_of(bundle: Bundle) -> Iterator[_Member]:
    tree = bundle.tree
    yield _Member(export_format.MEMORY, None)
    for folder in tree.folders:
        yield _Member(f"{export_format.MEMORY}/{folder}", None)
    for path, (text, modified_ns) in tree.texts.items():
        yield _Member(f"{export_format.MEMORY}/{path}", encode(text), modified_ns)
    for path, file in tree.others.items():
        yield _Member(f"{export_format.MEMORY}/{path}", file, file.stat().st_mtime_ns)
    if past := bundle.past:
        yield _Member(export_format.HISTORY, export_format.history_json(past))
        for version in export_format.versions_in(past):
            yield _Member(f"{export_format.VERSIONS}/{version}", past.version(version))
        for path, file in past.reports.items():
            yield _Member(f"{export_format.EXTRAS}/{path}", file, file.stat().st_mtime_ns)


def _transcripts(archive: Sessions, sessions: list[str]) -> Iterator[_Member]:
    """The transcripts under their original file names, which the readers go by."""
    for number, info in enumerate(map(archive.info, sessions), 1):
        name = Path(archive.register.path(info.session).name.removesuffix(".zst"))
        folder = f"{export_format.SESSIONS}/{number}"
        data = b"".join(archive.export(info.session))
        yield _Member(f"{folder}/{name}", data, int(info.ended * _SECOND))
        if info.parent:
            about = json.dumps({"agentType": info.agent, "description": info.title})
            yield _Member(f"{folder}/{name.with_suffix('.meta.json')}", about.encode())


def _write(target: Path, members: Iterator[_Member], bundle: Bundle) -> None:
    """`mkstemp` makes the file private, and it gets its name only when it is whole."""
    descriptor, staged = tempfile.mkstemp(dir=target.parent, prefix=".memtend-", suffix=".tmp")
    mode = _MODES.get(target.suffix.lower(), "w")
    try:
        with open(descriptor, "wb") as file:
            with tarfile.open(target, mode, file) as tar:
                # First, so that a tar that was cut short is still known for an export.
                _add(tar, _Member(export_format.EXTRAS, None))
                added = [_add(tar, member) for member in members]
                created = {path: bundle.created.get(path, 0.0) for path in bundle.tree.texts}
                files = sum(info.isfile() for info in added)
                _add(tar, _Member(export_format.MANIFEST, export_format.manifest(created, files)))
            sizes = [info.size for info in added]
            export_format.check_limits(
                "The export", file.tell(), len(sizes), max(sizes), sum(sizes)
            )
            file.flush()
            os.fsync(descriptor)
        os.replace(staged, target)
    finally:
        Path(staged).unlink(missing_ok=True)


def _add(tar: tarfile.TarFile, member: _Member) -> tarfile.TarInfo:
    name, content, modified_ns = member
    info = tarfile.TarInfo(name)
    seconds, fraction = divmod(time.time_ns() if modified_ns is None else modified_ns, _SECOND)
    info.mtime, info.mode = seconds, 0o600
    if modified_ns is not None:
        info.pax_headers = {"mtime": f"{seconds}.{fraction:09d}"}
    if content is None:
        info.type, info.mode = tarfile.DIRTYPE, 0o700
        tar.addfile(info)
        return info
    with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as data:
        info.size = data.seek(0, os.SEEK_END)
        data.seek(0)
        tar.addfile(info, data)
    return info
