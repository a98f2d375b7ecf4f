"""What each client loads in a folder besides memory: CLAUDE.md, AGENTS.md, rules and imports.

What loads at the start is found by looking in a few known places. Files in subfolders take a
search of the project, so ask for `nested` only where nobody is waiting.
"""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from importlib import import_module
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memtend.base.paths import abbreviate
from memtend.folder.discovery import repository_root
from memtend.machine.clients import CLIENTS, loaders
from memtend.machine.clients.loaders import Index, InstructionFile, Loader, Problem, real_path
from memtend.text.globs import Glob

__all__ = [
    "InstructionFile",
    "Instructions",
    "Problem",
    "client_index",
    "clients_in_use",
    "instruction_files",
    "load_instructions",
    "name_of",
]

# Subfolders whose instruction files are read, and folders searched where git cannot list them.
MOST_NESTED = 1_000
MOST_WALKED = 2_000

_NOT_WALKED = ("node_modules", "__pycache__", "venv")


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


def _loader(cwd: Path, client: str) -> Loader:
    module = f"{loaders.__name__}.{client}"
    kind: type[Loader] = import_module(module).LOADER if find_spec(module) else Loader
    return kind(real_path(cwd))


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
