"""Memory that is not loaded: left behind by a project that moved, or split off from a role's."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from memtend.base.characters import counted, decode
from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate
from memtend.folder.claude_settings import FOLDER_KEY, expanded, read_files
from memtend.folder.discovery import (
    LOCAL_SETTINGS,
    SHARED_SETTINGS,
    checkout_of,
    claude_config_dir,
    locate,
    main_checkout,
    project_root,
    slug,
)
from memtend.folder.layout import kind_of
from memtend.folder.scan import read_file
from memtend.machine.places import Place, open_place
from memtend.machine.projects import Origins, known_origins
from memtend.machine.role_stores import place_at
from memtend.machine.roles import start_folder_of
from memtend.machine.stores import adoptions, claude_places, own_files, summarize
from memtend.store.registry import open_registry, resolved

# With more entries than this, a memory is too old to have been started by a rename just now.
_NEW_MEMORY = 5
_ENTRIES_READ = 40
_FILES_IN_COMMON = 2
_CITED_FILE = r"(?<![\w./-])\w[\w.-]{0,80}+(?>(?:/[\w.-]{1,80}+){1,12})"


class Match(NamedTuple):
    """A stranded store, and why it seems to be this project's."""

    place: Place
    entries: int
    reason: str

    @property
    def message(self) -> str:
        return (
            f"{abbreviate(self.place.root)} holds {counted(self.entries, 'entry', 'entries')} "
            f"that nothing loads, and may be this project's memory: {self.reason}."
        )

    @property
    def advice(self) -> str:
        return f"Preview and merge it with `{self.command}`."

    @property
    def command(self) -> str:
        from shlex import quote

        return f"memtend adopt {quote(str(self.place.root))}"


def matches_for(cwd: Path, root: Path | None = None) -> list[Match]:
    """The stranded stores that seem to be this project's, the likeliest first.

    Those whose entries the memory at `root` has, or once had, are left out.
    """
    location = locate(cwd)
    root = resolved(root or location.default)
    ours = _entry_times(place_at(root))
    origins = known_origins(resolved(cwd), location.project)
    adopted = adoptions()
    ranked = []
    for place in claude_places(origins):
        theirs = _entry_times(place) if place.stranded and place.root != root else {}
        if not theirs or adopted.get(place.root):
            continue
        last = max(theirs.values())
        took_over = len(ours) <= _NEW_MEMORY and all(time >= last for time in ours.values())
        old = place.project or _guessed_project(origins, place)
        reasons = list(_reasons(location.project, old, place, theirs, took_over)) if old else []
        # History still has the texts of an adoption that was undone.
        if reasons and (place.root in adopted or not _has_taken_in(root, place, theirs)):
            match = Match(place, len(theirs), ", and ".join(text for _, text in reasons))
            ranked.append((sum(weight for weight, _ in reasons), last, match))
    return [match for *_, match in sorted(ranked, key=lambda each: each[:2], reverse=True)]


class FormerFolder(NamedTuple):
    """What memtend 0.1 took for a project's memory, in a set-up where Claude Code does not."""

    root: Path
    present: Path

    @property
    def message(self) -> str:
        return (
            f"Started here, Claude Code uses {abbreviate(self.present)}, "
            f"not {abbreviate(self.root)}, which memtend has opened before."
        )

    @property
    def advice(self) -> str:
        root = shlex.quote(str(self.root))
        history = f"Its history is kept: see `memtend --dir {root} log`."
        if resolved(Path.home()).is_relative_to(self.root) or not os.path.isdir(self.root):
            return history
        return f"{history} `memtend adopt {root}` previews a merge."


def left_behind_by(cwd: Path, root: Path | None = None) -> list[Match | FormerFolder]:
    """All that a person who misses the project's memory should hear of, the surest first."""
    matches = matches_for(cwd, root)
    location, former = locate(cwd), resolved(_former_folder(cwd))
    if former in (*map(resolved, location.looked), root):
        return [*matches]
    with open_registry() as registry:
        is_known = registry.find(former) is not None
    if not is_known or adoptions().get(former):
        return [*matches]
    others = (each for each in matches if each.place.root != former)
    return [FormerFolder(former, location.default), *others]


class SplitRole(NamedTuple):
    """`part` holds entries that the role lacks when it is served from `main`."""

    main: Place
    part: Place
    entries: int

    @property
    def message(self) -> str:
        return (
            f"The memory of {self.main.label} is split: {abbreviate(self.part.root)} holds "
            f"{counted(self.entries, 'entry', 'entries')} that only a session started in that "
            "subfolder loads."
        )

    @property
    def advice(self) -> str:
        words = ["memtend", "adopt", str(self.part.root), "--dir", str(self.main.root)]
        return f"Preview and merge it with `{shlex.join(words)}`."


def split_roles(places: Iterable[Place]) -> list[SplitRole]:
    """The main store is the one nearest to the project's top. An adopted part is left out."""
    starts = {each: start for each in places if (start := start_folder_of(each.root))}
    mains: dict[tuple[Path | None, str], Place] = {}
    parts = []
    # At one depth the local scope comes first, as it does when a role's store is chosen.
    for place in sorted(starts, key=lambda each: (len(each.root.parts), str(each.root))):
        main = mains.setdefault((place.project, place.role), place)
        if place.project and place.role and starts[main] != starts[place]:
            parts.append(SplitRole(main, place, summarize(place).entries))
    adopted = adoptions() if parts else {}
    return [each for each in parts if each.entries and not adopted.get(each.part.root)]


def _former_folder(cwd: Path) -> Path:
    """The rules of memtend 0.1. Users have history for the folders that they led to."""
    checkout = checkout_of(cwd)
    names = (LOCAL_SETTINGS, SHARED_SETTINGS)
    files = [folder / name for folder in (cwd, checkout) for name in names]
    for _, settings in read_files([*files, claude_config_dir() / "settings.json"]):
        value = settings.get(FOLDER_KEY)
        if isinstance(value, str) and "\0" not in value and expanded(value).is_absolute():
            return expanded(value)
    name = os.environ.get("CLAUDE_CONFIG_DIR") and os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")
    name = name or slug(main_checkout(checkout) or checkout)
    return claude_config_dir() / "projects" / name / "memory"


def _guessed_project(origins: Origins, place: Place) -> Path | None:
    origin = origins.of(place.root.parent)
    return origin.project if origin else None


def _entry_times(place: Place) -> dict[str, float]:
    try:
        return {path: time for path, time in own_files(place).items() if kind_of(path) == "entry"}
    except MemtendError:
        return {}


def _has_taken_in(root: Path, place: Place, entries: dict[str, float]) -> bool:
    """Whether history at `root` has every one of these texts. Names are too common to tell."""
    if not os.path.isdir(root):
        return False
    readings = (read_file(place.root, path) for path in entries)
    with open_place(place_at(root)) as store:
        store.catch_up()
        return all(store.history.blobs.find(each.data) for each in readings if each and each.data)


def _reasons(
    project: Path, old: Path, place: Place, entries: dict[str, float], took_over: bool
) -> Iterator[tuple[int, str]]:
    """Why the store kept for `old` may be this project's, each reason with a weight.

    Weak signs count only if this memory `took_over`: it is small, and began as the old one ended.
    """
    was = abbreviate(old)
    if os.path.isdir(old):
        if project_root(old) == project:
            yield 8, f"it was kept for {was}, before its memory folder changed"
        return
    name, old_name = slug(project.name), slug(old.name)
    if old.is_relative_to(project) and (project / ".git").exists():
        yield 4, f"it was kept for {was}, a worktree or folder of this project that is gone"
    elif old_name == name or (place.project is None and old_name.endswith(f"-{name}")):
        yield 4, f"it was kept for a project of the same name at {was}, which is gone"
    elif not took_over:
        return
    elif old.parent == project.parent:
        is_alike = old_name.startswith(name) or name.startswith(old_name)
        yield 1 + is_alike, f"it was kept for {was}, which was next to this project and is gone"
    if len(cited := _cited_files(place, entries, project)) >= _FILES_IN_COMMON:
        yield 3, f"it names files that are here, such as {min(cited)}"


def _cited_files(place: Place, entries: dict[str, float], project: Path) -> set[str]:
    cited: set[str] = set()
    for path in sorted(entries, key=entries.__getitem__)[-_ENTRIES_READ:]:
        if (reading := read_file(place.root, path)) and reading.data:
            cited.update(name.rstrip(".") for name in re.findall(_CITED_FILE, decode(reading.data)))
    return {name for name in cited if ".." not in name and os.path.isfile(project / name)}
