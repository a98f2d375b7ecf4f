"""What each client loads in a folder besides memory: CLAUDE.md, AGENTS.md, rules and imports.

What loads at the start is found by looking in a few known places. Files in subfolders take a
search of the project, so ask for `nested` only where nobody is waiting.
"""

import os
import stat
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from memtend.base.characters import decode
from memtend.base.paths import abbreviate, real_path
from memtend.folder.discovery import repository_root
from memtend.machine.clients import CLIENTS
from memtend.text.globs import Glob

# Subfolders whose instruction files are read, and folders searched where git cannot list them.
MOST_NESTED = 1_000
MOST_WALKED = 2_000

_NOT_WALKED = ("node_modules", "__pycache__", "venv")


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


class Instructions(NamedTuple):
    """`files` are in the order of loading. A file that two names lead to is there once.

    A watcher needs `looked`, the paths at which a new or changed file would change all this, and
    `searched`, the folders in which any new file might. Most of either do not exist.
    `room` is how many more bytes the project's files may take, for a client that cuts them.
    """

    files: list[InstructionFile]
    problems: list[Problem]
    looked: list[Path]
    searched: list[Path]
    room: int | None = None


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


def load_instructions(cwd: Path, client: str = "claude", *, nested: bool = False) -> Instructions:
    """What a session of `client` loads if it starts in `cwd`. A bad file hides no other."""
    loader = _loader(cwd, client)
    loader.load_start()
    if nested and (patterns := loader.nested_patterns()):
        for folder in _nested_folders(loader.cwd, patterns)[:MOST_NESTED]:
            loader.load_nested(folder)
    problems = [it for it in dict.fromkeys(loader.problems) if not _is_made_up_for(it, loader)]
    looked = list(dict.fromkeys(loader.looked))
    return Instructions(loader.files, problems, looked, loader.searched, loader.room)


def instruction_files(
    cwd: Path, clients: Iterable[str] = CLIENTS, *, nested: bool = False
) -> list[InstructionFile]:
    """Each file that any of the clients loads, once, as the first of them sees it."""
    found: dict[Path, InstructionFile] = {}
    for client in clients:
        for file in load_instructions(cwd, client, nested=nested).files:
            found.setdefault(file.real, file)
    return list(found.values())


def client_index(cwd: Path, client: str = "claude") -> Index | None:
    """What the client loads of its own memory, whichever store memtend has open."""
    return _loader(cwd, client).index()


def clients_in_use() -> list[str]:
    """Those that have a folder for this user. With none, Claude Code is the one meant."""
    return [name for name, client in CLIENTS.items() if os.path.isdir(client.home())] or ["claude"]


def name_of(file: Path, project: Path) -> str:
    """The file's path as the person would write it."""
    return file.relative_to(project).as_posix() if project in file.parents else abbreviate(file)


@contextmanager
def confined_to(folder: Path) -> Iterator[None]:
    """For a sample project, in which the user's own files must not show or be changed."""
    _confines.append(real_path(folder))
    try:
        yield
    finally:
        _confines.pop()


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


def _loader(cwd: Path, client: str) -> Loader:
    module = f"memtend.machine.loaders.{client}"
    kind: type[Loader] = import_module(module).LOADER if find_spec(module) else Loader
    return kind(real_path(cwd))


def _is_in_reach(path: Path) -> bool:
    return all(path.is_relative_to(folder) for folder in _confines)


def _is_made_up_for(problem: Problem, loader: Loader) -> bool:
    """Whether a file that was refused in one place came in by another way."""
    if problem.fault not in ("not-loaded", "unapproved"):
        return False
    file = problem.file
    return loader.has(real_path(file).parent / problem.written if problem.written else file)


def _nested_folders(cwd: Path, patterns: tuple[str, ...]) -> list[Path]:
    """The folders below `cwd` in which one of the patterns matches, the shallowest first."""
    tails = [Glob(pattern) for pattern in patterns]
    found = set()
    for path in _candidates(cwd, patterns):
        parts = path.split("/")
        for depth in range(len(parts)):
            if any(tail.matches("/".join(parts[depth:])) for tail in tails):
                found.add(tuple(parts[:depth]))
                break
    return [cwd.joinpath(*parts) for parts in sorted(found - {()}, key=lambda it: (len(it), it))]


def _candidates(cwd: Path, patterns: tuple[str, ...]) -> Iterable[str]:
    """Paths relative to `cwd`, among which are those that end in one of the patterns."""
    from memtend.base.git import GitError, git

    if repository_root(cwd):
        specs = [f":(glob)**/{pattern}" for pattern in patterns]
        # Clients load ignored files too, and CLAUDE.local.md is meant to be one. An exception
        # brings those in, but not the folders that are ignored whole, such as node_modules.
        wanted = [f"--exclude=!**/{each}" for each in (*patterns, ".claude")]
        options = ("-z", "--cached", "--others", "--exclude-standard", *wanted)
        try:
            return git(cwd, "ls-files", *options, "--", *specs).split("\0")
        except GitError:
            pass
    names = {pattern.rpartition("/")[2] for pattern in patterns}
    return (
        (folder / name).relative_to(cwd).as_posix()
        for folder, files in islice(_walk(cwd), MOST_WALKED)
        for name in files
        if name in names or name.endswith(".md")
    )


def _walk(top: Path) -> Iterator[tuple[Path, list[str]]]:
    """Breadth first, so that a limit leaves out only the deepest folders."""
    waiting = deque([top])
    while waiting:
        for folder, names, files in islice(os.walk(waiting.popleft()), 1):
            yield Path(folder), files
            paths = (Path(folder, name) for name in sorted(names) if _is_walked(name))
            waiting += (path for path in paths if not os.path.islink(path))


def _is_walked(name: str) -> bool:
    return name == ".claude" or not (name.startswith(".") or name in _NOT_WALKED)
