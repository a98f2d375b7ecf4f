"""Where the files of the trail are, and reading one."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtend.base.characters import printable
from memtend.base.errors import MemtendError
from memtend.base.settings import AUDIT_ENABLED
from memtend.folder.layout import AUDIT, AUDIT_DAY

if TYPE_CHECKING:
    from memtend.store.store import Store

MAX_RECORD_BYTES = 1024 * 1024


class RecordFile(NamedTuple):
    """One file of the trail. `day` is the date that its folder is named for, if that is valid."""

    reference: str
    path: str
    day: datetime | None

    def read(self) -> bytes:
        if os.path.islink(self.path) or not os.path.isfile(self.path):
            raise MemtendError("It is not an ordinary file.")
        try:
            if os.path.getsize(self.path) > MAX_RECORD_BYTES:
                raise MemtendError("It is larger than the 1 MB that a record may be. Split it.")
            with open(self.path, "rb") as file:
                return file.read()
        except OSError as error:
            raise MemtendError(f"It cannot be read: {error.strerror}.") from error


def is_on() -> bool:
    return AUDIT_ENABLED.read()


def record_files(
    store: "Store", since: float | None = None, until: float | None = None
) -> Iterator[RecordFile]:
    """The files of the days from `since` to `until`, in memtend's own trail and the folder's."""
    first, last = _date_of(since, date.min), _date_of(until, date.max)
    trails = [("", store.home / AUDIT)]
    trails += [
        (f"{each.name}/", Path(each))
        for each in _folders(store.root, AUDIT.capitalize(), AUDIT.upper(), AUDIT)
    ]
    for prefix, trail in trails:
        for folder in _listed(trail):
            named = re.fullmatch(AUDIT_DAY, folder.name)
            if not named or not folder.is_dir(follow_symlinks=False):
                continue
            day = None
            with suppress(ValueError):
                day = datetime(int(named[1]), int(named[2]), int(named[3]))
            if first <= day.date() <= last if day else since is None:
                for file in _listed(folder.path):
                    if file.name[0] != "." and file.name.lower().endswith(".md"):
                        reference = printable(f"{prefix}{folder.name}/{file.name}")
                        yield RecordFile(reference, file.path, day)


def slug(name: str) -> str:
    """Lower-case words joined by dashes: for a file's name, and for comparing names."""
    return "-".join(re.findall(r"[^\W_]+", name.lower()))


def _folders(root: Path, *names: str) -> list[Path]:
    """The subfolders with these names, each once even where the disk ignores case.

    Asking by name spares listing a large folder.
    """
    found = [root / name for name in names if (root / name).is_dir()]
    return list({path.stat().st_ino: path for path in found if not path.is_symlink()}.values())


def _listed(folder: Path | str) -> list["os.DirEntry[str]"]:
    with suppress(OSError), os.scandir(folder) as items:
        return sorted(items, key=lambda item: item.name)
    return []


def _date_of(moment: float | None, otherwise: date) -> date:
    with suppress(ValueError, OverflowError, OSError):
        return otherwise if moment is None else date.fromtimestamp(moment)
    return otherwise
