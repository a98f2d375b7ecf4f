"""Which project a client's folder belongs to. A slug cannot be reversed, and may be shared."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from stat import S_ISDIR
from typing import NamedTuple

from memtend.base.paths import abbreviate
from memtend.folder.discovery import (
    claude_config_dir,
    claude_state_file,
    configured_folder,
    locate,
    project_root,
    slugs,
)
from memtend.store.registry import open_registry, resolved

# A transcript opens with a few records that have no `cwd`.
_OPENING_RECORDS = 20
_LONGEST_RECORD = 1 << 20
_CWD = rb'"cwd":\s*("(?>(?:[^"\\]|\\.)*)")'


class Origin(NamedTuple):
    """A project. Unless `is_certain`, it is gone, and the end of its path is a guess."""

    project: Path
    is_certain: bool = True


class Origins:
    """The projects that Claude Code has recorded, and any that are `known` besides.

    It caches what it reads, so make a new one for each look at the machine.
    """

    def __init__(self, known: Iterable[Path] = ()) -> None:
        self.projects = list(dict.fromkeys([*known, *map(Path, _projects_in(claude_state_file()))]))
        self._by_slug: dict[str, list[Path]] = defaultdict(list)
        for project in self.projects:
            for name in slugs(project):
                self._by_slug[name].append(project)
        self.configured_folder = cache(configured_folder)
        self._children = cache(
            lambda folder: [(part, name) for name in names_in(folder) for part in slugs(name)]
        )

    def of(self, folder: Path) -> Origin | None:
        """The project of a folder under `projects/`. Of several that fit, one that exists wins."""
        recorded = None
        for project in self.recorded(folder):
            if os.path.isdir(project):
                return Origin(project)
            recorded = recorded or Origin(project)
        walked = self._walk(folder.name)
        return walked if walked and walked.is_certain else recorded or walked

    def recorded(self, folder: Path) -> Iterator[Path]:
        """Every recorded path that leads to this folder, the cheapest to find first."""
        yield from self._by_slug.get(folder.name, ())
        # CLAUDE_CODE_PROJECT_DIR_NAME can give the folder any name.
        is_named = _start_of(folder.name) is None
        for name in names_in(folder):
            cwd = _cwd_of(folder / name) if name.endswith(".jsonl") else None
            if cwd and (is_named or folder.name in slugs(cwd)):
                yield cwd

    def _walk(self, name: str) -> Origin | None:
        """Follow the slug through the folders that exist, as far as it leads."""
        if not (start := _start_of(name)):
            return None
        waiting, furthest = [start], start
        while waiting:
            folder, rest = step = waiting.pop()
            if not rest:
                return Origin(folder)
            furthest = min(furthest, step, key=lambda each: len(each[1]))
            waiting += [
                (folder / child, rest[len(part) + 1 :])
                for part, child in self._children(folder)
                if f"{rest}-".startswith(f"{part}-") and os.path.isdir(folder / child)
            ]
        return Origin(furthest[0] / furthest[1], is_certain=False)


def known_origins(*known: Path) -> Origins:
    """With the projects in memtend's own registry, and any `known` besides."""
    with open_registry() as registry:
        return Origins([*known, *(each.project for each in registry.all() if each.project)])


def is_foreign(name: str) -> bool:
    """Whether a slug is that of another system's path, as when Windows and WSL share a folder."""
    if os.name == "nt":
        return bool(re.match("-[^-]", name))
    return bool(re.match("[A-Za-z]--|--wsl-", name))


def is_gone(project: Path) -> bool:
    """Of a path that cannot be looked at, that is not known."""
    try:
        return project.is_absolute() and not S_ISDIR(project.stat().st_mode)
    except (OSError, ValueError) as error:
        return not isinstance(error, PermissionError)


def names_in(folder: Path) -> list[str]:
    """The sorted names in a folder, or none if it cannot be listed."""
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


class SharedSlug(NamedTuple):
    """Projects whose paths Claude Code turns into the same folder name."""

    root: Path
    projects: list[Path]

    @property
    def message(self) -> str:
        return (
            f"{' and '.join(map(abbreviate, self.projects))} share one memory, "
            f"{abbreviate(self.root)}, because Claude Code gives their paths the same name."
        )

    @property
    def advice(self) -> str:
        return "Set autoMemoryDirectory in .claude/settings.local.json of each, or rename one."


def shared_slugs(project: Path | None = None) -> list[SharedSlug]:
    """Every shared folder, or only the one that `project` has a part in."""
    origins = known_origins(*[project] if project else [])
    top = claude_config_dir() / "projects"
    shared = []
    for name in slugs(project) if project else names_in(top):
        root = top / name / "memory"
        paths = set(origins.recorded(top / name)) if os.path.isdir(root) else set()
        users = {resolved(p) for p in paths if os.path.isdir(p) and locate(p).default == root}
        if len(projects := set(map(project_root, users))) > 1:
            shared.append(SharedSlug(resolved(root), sorted(projects)))
    return shared


def _projects_in(file: Path) -> dict[str, object]:
    try:
        projects = json.loads(file.read_bytes())["projects"]
        return {path: value for path, value in projects.items() if _is_path(path)}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def _cwd_of(transcript: Path) -> Path | None:
    with suppress(OSError, ValueError), transcript.open("rb") as file:
        for record in islice(iter(lambda: file.readline(_LONGEST_RECORD), b""), _OPENING_RECORDS):
            if (found := re.search(_CWD, record)) and _is_path(cwd := json.loads(found[1])):
                return Path(cwd)
    return None


def _is_path(text: str) -> bool:
    return os.path.isabs(text) and "\0" not in text


def _start_of(name: str) -> tuple[Path, str] | None:
    """The top of the file system that a slug starts from, and the rest of the slug."""
    if drive := re.match("([A-Za-z])--", name):
        return Path(f"{drive[1]}:/"), name[drive.end() :]
    return (Path("/"), name[1:]) if name.startswith("-") else None
