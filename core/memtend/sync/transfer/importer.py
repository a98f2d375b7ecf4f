"""Reading an export, or any tar of a memory folder, and merging it into a store."""

import lzma
import os
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path, PureWindowsPath

from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate
from memtend.folder.layout import ARCHIVE
from memtend.history.records import Operation
from memtend.sessions.archive import Sessions
from memtend.store.registry import StrPath, resolved
from memtend.store.store import Store
from memtend.sync.changes import after_the_merge
from memtend.sync.transfer import export_format
from memtend.sync.transfer.bundle import Bundle, memory_in, read_tree, require_memory
from memtend.sync.transfer.merge import merge

_DEEPEST = 100
_MAX_HEADER_BYTES = 1 << 20
_MAX_PADDING_BYTES = 16 << 20
_HEADER_TYPES = b"LKxXg"
_NO_WRAPPERS = (ARCHIVE.rstrip("/"), export_format.EXTRAS)
_DAMAGE = (tarfile.TarError, EOFError, zlib.error, lzma.LZMAError, ValueError, RecursionError)


class _Member(tarfile.TarInfo):
    def _proc_member(self, tar: tarfile.TarFile) -> tarfile.TarInfo:
        """tarfile's hook for subclasses. It would read a long name of any size into memory."""
        if self.type in _HEADER_TYPES and not 0 <= self.size <= _MAX_HEADER_BYTES:
            raise ValueError("a header is too long")
        return super()._proc_member(tar)  # type: ignore[misc, no-any-return]


@contextmanager
def unpacked(file: StrPath) -> Iterator[Bundle]:
    """The tar's contents, checked as a whole, in a private folder for as long as they are used."""
    source = resolved(file)
    name = abbreviate(source)
    if source.is_dir():
        raise MemtendError(f"{name} is a folder. Merge it with `memtend adopt`.")
    if not source.is_file():
        raise MemtendError(f"There is no file {name}. Give a tar file on disk, not a pipe.")
    with tempfile.TemporaryDirectory(prefix="memtend-import-") as scratch:
        top = resolved(scratch)
        try:
            with tarfile.open(source, tarinfo=_Member) as tar:
                members = list(_checked(tar, name, source.stat().st_size))
                for member in members:
                    _unpack(tar, member, top)
                # The checksum of a compressed file is at its very end.
                if tar.fileobj:
                    tar.fileobj.read(_MAX_PADDING_BYTES)
        except _DAMAGE as error:
            raise MemtendError(f"{name} is not a tar file, or is damaged or cut short.") from error
        except OSError as error:
            raise MemtendError(f"Cannot unpack {name}: {error.strerror or error}.") from error
        if ((inner := _innermost(top)) / export_format.EXTRAS).is_dir():
            yield export_format.read_export(inner, name)
            return
        is_bare = any(member.name == "." for member in members)
        tree = read_tree(memory_in(top if is_bare else inner))
        require_memory(tree, name)
        yield Bundle(tree, {})


def import_bundle(store: Store, bundle: Bundle, file: StrPath) -> tuple[Operation, int]:
    """Merge it. Returns the operation, and how many kept sessions are new or have grown."""
    operation = merge(store, bundle, "import", Path(file).name)
    if not bundle.transcripts:
        return operation, 0
    with after_the_merge(), Sessions.open() as archive:
        known = archive.register.sizes()
        sessions = archive.import_files(bundle.transcripts).sessions
        # The project may have another path here than where they were held.
        archive.set_project([each for each in sessions if each not in known], store.project)
    return operation, len(sessions)


def _checked(tar: tarfile.TarFile, name: str, packed: int) -> Iterator[tarfile.TarInfo]:
    total = 0
    for count, member in enumerate(tar, 1):
        if objection := _objection(member):
            raise MemtendError(
                f"{name} is refused: {member.name!r} {objection}. Nothing changed. "
                "If you trust it, unpack it yourself and give the folder to `memtend adopt`."
            )
        total += member.size
        export_format.check_limits(name, packed, count, member.size, total)
        yield member


def _objection(member: tarfile.TarInfo) -> str:
    # Read as Windows would, which knows both kinds of slash, and drives.
    path = PureWindowsPath(member.name)
    if path.anchor or ".." in path.parts or (os.name == "nt" and ":" in member.name):
        return "leads out of the folder"
    if len(path.parts) > _DEEPEST:
        return f"is more than {_DEEPEST} folders deep"
    if not (member.isfile() or member.isdir()) or member.size < 0:
        return "is a link or a device, not an ordinary file"
    return ""


def _unpack(tar: tarfile.TarFile, member: tarfile.TarInfo, top: Path) -> None:
    """Only bytes and the mtime are taken from it: no mode, and no owner."""
    file = top / member.name
    (file if member.isdir() else file.parent).mkdir(parents=True, exist_ok=True)
    if data := tar.extractfile(member):
        with file.open("wb") as copy:
            shutil.copyfileobj(data, copy)
        if 0 < member.mtime < export_format.LATEST_TIME:
            modified_ns = int(Decimal(member.pax_headers.get("mtime", member.mtime)) * 10**9)
            os.utime(file, ns=(modified_ns, modified_ns))


def _innermost(folder: Path) -> Path:
    """The memory folder or the export, below those that only lead to it."""
    inside = [path for path in folder.iterdir() if not path.name.startswith("._")]
    is_wrapper = len(inside) == 1 and inside[0].is_dir() and inside[0].name not in _NO_WRAPPERS
    return _innermost(inside[0]) if is_wrapper else folder
