"""How each client finds and reads its instruction files. A module here is named for its client.

`machine.instruction_files` is the way in.
"""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from memtend.base.characters import decode

# Claude Code skips a larger file. memtend reads none, whichever client would.
LARGEST = 4 * 2**20

# While this holds a folder, no file outside it is read.
_confines: list[Path] = []

Scope = Literal["managed", "user", "project", "local"]
Fault = Literal[
    "unreadable", "huge", "missing-import", "import-cycle", "lost-scope", "no-scope",
    "not-loaded", "switched-off", "unapproved", "cut",
]  # fmt: skip


class InstructionFile(NamedTuple):
    """A file that a client loads. `text` is as much of it as the model is sent.

    The client finds it at `path`, which may be a symlink. `real` tells one file from another, and
    is where to write. It waits for the agent to touch a file below `under` that matches one of
    `globs`, or any file there if it has none. Without `under`, it loads at every start.
    """

    path: Path
    real: Path
    scope: Scope
    text: str
    importer: Path | None = None
    under: Path | None = None
    globs: tuple[str, ...] = ()

    @property
    def always(self) -> bool:
        return self.under is None

    @property
    def is_read_only(self) -> bool:
        return self.scope == "managed"


class Problem(NamedTuple):
    """Why something does not load as its author meant. `written` is the text at fault in `file`."""

    fault: Fault
    file: Path
    message: str
    written: str = ""


class Index(NamedTuple):
    """The file of a client's own memory that it loads, and as much of it as it sends.

    It comes after all instruction files or, with `follows_user`, between the user's and the rest.
    """

    path: Path
    text: str
    follows_user: bool = False


class Loader:
    """Collects what a session in `cwd` loads. By itself it finds nothing.

    `looked` has each path at which a new or changed file would change the result, and `searched`
    each folder in which any new file might.
    """

    def __init__(self, cwd: Path) -> None:
        self.cwd = cwd
        self.files: list[InstructionFile] = []
        self.problems: list[Problem] = []
        self.looked: list[Path] = []
        self.searched: list[Path] = []
        self.room: int | None = None
        self._taken: set[Path] = set()

    def load_start(self) -> None:
        """Add what is found at the start of a session, looking only at known places."""

    def index(self) -> Index | None:
        """None if the client has no memory of its own here."""
        return None

    def nested_patterns(self) -> tuple[str, ...]:
        """Globs, relative to a subfolder, for the files that make it worth `load_nested`."""
        return ()

    def load_nested(self, folder: Path) -> None:
        """Add what loads once the agent works in `folder`, which is below `cwd`."""

    def add(self, file: InstructionFile) -> None:
        self._taken.add(file.real)
        self.files.append(file)

    def has(self, path: Path) -> bool:
        return real_path(path) in self._taken

    def report(self, fault: Fault, file: Path, message: str, written: str = "") -> None:
        if _is_in_reach(file):
            self.problems.append(Problem(fault, file, message, written))

    def read(self, path: Path) -> str | None:
        """The text. None if there is no such file, or with a problem if it cannot be read."""
        if not _is_in_reach(path):
            return None
        self.looked.append(path)
        try:
            status = path.stat()
            # Reading a pipe or a device would never end.
            if not stat.S_ISREG(status.st_mode):
                return None
            if status.st_size <= LARGEST:
                if b"\0" in (data := path.read_bytes()):
                    message = "It holds NUL bytes, as UTF-16 does. Save it as UTF-8."
                    self.report("unreadable", path, message)
                return decode(data)
            size = f"{status.st_size / 2**20:.1f}"
            self.report("huge", path, f"At {size} MiB it is too large to load.")
        except (FileNotFoundError, NotADirectoryError):
            if os.path.islink(path):
                self.report("unreadable", path, "It is a link to a file that is gone.")
        except OSError as error:
            if os.path.lexists(path):
                self.report("unreadable", path, f"It cannot be read: {error.strerror}.")
        return None

    def report_missing(self, file: Path, written: str, target: Path) -> None:
        """Speak of a dead import only if a file was plainly meant: `@alice` and `@a/b` are not."""
        is_meant = written.startswith(("./", "../", "~/")) or written.endswith((".md", ".txt"))
        if is_meant and not set(written) & set("*<{$") and not os.path.lexists(target):
            self.report(
                "missing-import", file, f"It imports {written}, which is not there.", written
            )

    def report_cycle(self, file: Path, written: str) -> None:
        message = f"It imports {written}, which leads back to it."
        self.report("import-cycle", file, message, written)


@contextmanager
def confined_to(folder: Path) -> Iterator[None]:
    """For a sample project, in which the user's own files must not show or be changed."""
    _confines.append(real_path(folder))
    try:
        yield
    finally:
        _confines.pop()


def _is_in_reach(path: Path) -> bool:
    return all(path.is_relative_to(folder) for folder in _confines)


def real_path(path: Path) -> Path:
    # Before Python 3.13, `Path.resolve` raises on a symlink loop.
    return Path(os.path.realpath(path))


def folders_down(top: Path | None, bottom: Path) -> list[Path]:
    """Each folder from `top`, or from the root if it is None, down to `bottom`."""
    folders = [*reversed(bottom.parents), bottom]
    if top:
        return folders[folders.index(top) :]
    ceiling = os.environ.get("MEMTEND_CEILING")
    unseen = folders_down(Path(bottom.anchor), real_path(Path(ceiling))) if ceiling else []
    return [folder for folder in folders if folder not in unseen]


def texts_among(values: object) -> Iterator[str]:
    """The strings of a setting that may be one, a list of them, or a mistake."""
    listed: Iterable[object] = values if isinstance(values, list) else [values]
    return (each for each in listed if isinstance(each, str) and each and "\0" not in each)
