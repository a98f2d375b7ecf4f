"""What an audit record holds, and where its file is."""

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

FORMAT = 1
# The heading of the part that is written automatically.
TRANSCRIPT = "From the transcript"
TITLES = {
    "summary": "What happened",
    "actions": "Actions",
    "decisions": "Decisions",
    "data": "Data",
    "files": "Files created or changed",
    "notes": "Notes for other agents",
    "commands": "Commands",
    "errors": "Errors",
}
# The agent that the person talks to, as opposed to a subagent.
MAIN = "main"
# The addressee of a note that names nobody.
EVERYONE = "all"
# What an action starts with when it quotes one of the person's requests.
ASKED = "Asked: "
# In an error, what stands between the command and its complaint.
LED_TO = " → "

MAX_RECORD_BYTES = 1024 * 1024


class Decision(NamedTuple):
    """`options` are the others that were considered."""

    text: str
    options: tuple[str, ...] = ()
    why: str = ""


class Note(NamedTuple):
    to: str
    text: str


class Record(NamedTuple):
    """`reference` is `<day>/<file>`, or `audit/<day>/<file>` for one in the memory folder.

    An `automatic` record has a part that was written from the transcript of `session`. For a
    subagent's run, `parent` is the session that started it. `commands` are in the order run.
    """

    reference: str
    time: float
    agent: str
    activity: str
    session: str = ""
    summary: str = ""
    actions: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    decisions: tuple[Decision, ...] = ()
    data: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    automatic: bool = False
    parent: str = ""

    @property
    def has_content(self) -> bool:
        facts = (self.actions, self.commands, self.errors, self.data, self.files)
        return any((self.summary.strip(), self.decisions, self.notes, *facts))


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


def decisions_from(text: str, options: tuple[str, ...], why: str) -> tuple[Decision, ...]:
    """The decision that these arguments of a command or a tool give, if any."""
    if text.strip():
        return (Decision(text, options, why),)
    if options or why:
        raise MemtendError("Options and a reason belong to a decision. Say what was decided.")
    return ()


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
