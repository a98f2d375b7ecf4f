"""Every store on the machine: finding it, labelling it by its project, and its size and state."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from memtend.base.characters import decode
from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate, data_home
from memtend.folder.discovery import (
    claude_config_dir,
    codex_memory,
    project_root,
    repository_root,
)
from memtend.folder.index import measure
from memtend.folder.layout import is_archived, kind_of, main_index
from memtend.folder.owners import owner_of
from memtend.folder.scan import link_in, modification_times, read_file, read_target
from memtend.history.history import History
from memtend.machine.clients import gemini
from memtend.machine.global_store import global_folder
from memtend.machine.places import Place, project_label
from memtend.machine.projects import Origins, is_foreign, is_gone, names_in
from memtend.machine.role_stores import (
    project_roles,
    roles_in,
    start_folders,
    with_nesting,
    with_subfolder_roles,
)
from memtend.store.registry import (
    Adoption,
    Registration,
    Registry,
    StrPath,
    is_read_only,
    open_registry,
    resolved,
)
from memtend.store.store import Store

_HOME_FOLDERS = (".claude-memory", ".ai-memory")
_FOREIGN = "(another system's)"


def adoptions() -> dict[Path, bool]:
    """For each folder that was ever adopted, whether that still holds.

    It ends when it is undone, when the heir is deleted, or when the old folder is written again.
    """
    with open_registry() as registry:
        return {root: _holds(registry, root, each) for root, each in registry.adoptions().items()}


def find_places(cwd: Path = Path()) -> list[Place]:
    """Sorted by label, each folder once. Those that are gone or throwaway are left out."""
    with open_registry() as registry:
        registrations, listings = registry.all(), registry.listings()
    origins = Origins(each.project for each in registrations if each.project)
    usual = [*claude_places(origins), *_gemini_places()]
    projects = dict.fromkeys([*(p.project for p in usual if p.project), *origins.projects])
    live = [project for project in projects if os.path.isdir(project)]
    starts = defaultdict(list)
    for folder in (*live, *start_folders(each.root for each in registrations), *_here(cwd)):
        starts[repository_root(folder) or folder].append(folder)
    names = _distinct_labels([*live, *starts, *(p.project for p in usual if p.project)])
    candidates = [
        *_home_places(),
        *(_relabelled(place, names) for place in (*_configured_places(origins, live), *usual)),
        *(role for top in starts for role in project_roles(top, names[top], starts[top])),
    ]
    places: dict[Path, Place] = {}
    # A folder that is stranded under one name may be in use under another.
    candidates.sort(key=lambda place: place.stranded)
    adopted = adoptions()
    others = (each for each in registrations if each.root not in places)
    for place in chain(candidates, map(_opened_place, others)):
        if place.root not in places and _is_listed(place, listings):
            is_adopted = place.stranded and adopted.get(place.root)
            marked = place._replace(stranded=False, adopted=True) if is_adopted else place
            for each in with_subfolder_roles(marked):
                places.setdefault(each.root, each)
    return sorted(with_nesting(places), key=lambda place: (place.label.casefold(), place.root))


def claude_places(origins: Origins) -> Iterator[Place]:
    """The folders that Claude Code names after a project's path."""
    top = claude_config_dir() / "projects"
    for name in names_in(top):
        if not os.path.isdir(root := top / name / "memory"):
            continue
        root = resolved(root)
        if is_foreign(name):
            if names_in(root):
                yield Place(root, f"{name} {_FOREIGN}", "project")
            continue
        if (origin := origins.of(top / name)) is None:
            yield Place(root, name, "project")
            continue
        project = origin.project if origin.is_certain else None
        stranded = project is None or not _is_loaded(origins, root, project)
        if names_in(root) or not stranded:
            yield Place(root, project_label(origin.project), "project", project, stranded=stranded)


def add_place(folder: StrPath, project: StrPath | None = None) -> Place:
    """Put one of the user's own folders on the list."""
    root = resolved(folder)
    if not root.is_dir():
        raise MemtendError(f"{root} is not a folder. `memtend init --dir {folder}` starts one.")
    with Store.open(root, project=project) as store:
        store.registry.set_listed(root, True)
    return _listed_at(root)


def remove_place(folder: StrPath) -> Place:
    """Take one of the user's own folders off the list. Its files and its history stay."""
    place = _listed_at(resolved(folder))
    if place.kind != "folder":
        raise MemtendError(
            f"{abbreviate(place.root)} is where an agent keeps memory, so it is listed for as "
            "long as it exists. Only a folder of your own can be taken off the list."
        )
    with open_registry() as registry:
        registry.set_listed(place.root, False)
    return place


class Summary(NamedTuple):
    """`findings` is the count at the last check, if there was one. `last_activity` may be 0.

    Entries of a store inside this one are not counted. `problem` says what could not be read.
    Within one process, `stamp` changes whenever one of the files does.
    """

    place: Place
    entries: int = 0
    index_fraction: float = 0.0
    last_activity: float = 0.0
    findings: int | None = None
    problem: str = ""
    stamp: int = 0

    @property
    def stranded(self) -> bool:
        return self.place.stranded


def summaries(places: Iterable[Place] | None = None) -> list[Summary]:
    """A summary of each of these places, or else of all that `find_places` gives."""
    with open_registry() as registry:
        tallies = registry.tallies()
    chosen = find_places() if places is None else places
    return [summarize(place)._replace(findings=tallies.get(place.root)) for place in chosen]


def summarize(place: Place) -> Summary:
    try:
        times = own_files(place)
    except MemtendError as error:
        return Summary(place, problem=str(error))
    entries = sum(kind_of(path) == "entry" for path in times)
    latest, stamp = max(times.values(), default=0.0), hash(frozenset(times.items()))
    summary = Summary(place, entries, last_activity=latest, stamp=stamp)
    index = None if owner_of(place.root, place.project).is_other else main_index(times)
    if not (index and (reading := read_file(place.root, index))):
        return summary
    if link_in(reading.problem):
        reading = reading._replace(data=read_target(reading.problem))
    if reading.data is None:
        return summary._replace(problem=f"{index}: {reading.problem}")
    return summary._replace(index_fraction=measure(decode(reading.data)).fraction)


def own_files(place: Place) -> dict[str, float]:
    """When each file outside the archive last changed."""
    times = modification_times(place.root).items()
    return {path: ns / 1e9 for path, ns in times if not is_archived(path) and place.owns(path)}


def by_activity(stores: list[Summary]) -> list[Summary]:
    """The most recently active project first, with its roles. Those out of use come last."""
    latest: defaultdict[Path, float] = defaultdict(float)
    for each in stores:
        family = each.place.project or each.place.root
        latest[family] = max(each.last_activity, latest[family])

    def rank(summary: Summary) -> tuple[bool, bool, float, str]:
        place = summary.place
        is_disused, active = place.stranded or place.adopted, latest[place.project or place.root]
        return is_disused, place.read_only, -active, place.label.casefold()

    return sorted(stores, key=rank)


def _holds(registry: Registry, root: Path, adoption: Adoption) -> bool:
    heir = registry.find(adoption.adopter)
    if not (heir and os.path.isdir(heir.root)):
        return False
    try:
        if max(modification_times(root).values(), default=0) > adoption.newest_ns:
            return False
        with Store(registry, heir) as store:
            return not _is_undone(store.history, adoption.operation)
    except MemtendError:
        return False


def _is_undone(history: History, operation: int) -> bool:
    """Read from the log, since the undo stack drops an undone step at the next operation."""
    paths = [change.path for change in history.of_operation(operation) if not change.incidental]
    latest = (change for path in paths for change in history.of_entry(path, 1))
    return bool(paths) and all(each.action == "undo" and each.after is None for each in latest)


def _here(cwd: Path) -> list[Path]:
    """The working directory, if it is in a repository: no record may name either yet."""
    with suppress(OSError):
        return [resolved(cwd)] if repository_root(cwd) else []
    return []


def _is_loaded(origins: Origins, root: Path, project: Path) -> bool:
    """Whether Claude Code, started in `project`, still uses the folder at `root`."""
    if not os.path.isdir(project):
        return not is_gone(project)
    if configured := origins.configured_folder(project):
        return resolved(configured) == root
    return project_root(project) == project


def _configured_places(origins: Origins, projects: Iterable[Path]) -> Iterator[Place]:
    """The folders that `autoMemoryDirectory` names. One that several projects use has none."""
    users = defaultdict(set)
    for project in projects:
        if folder := origins.configured_folder(project):
            users[resolved(folder)].add(project_root(project))
    for root, (project, *others) in users.items():
        if others:
            yield Place(root, abbreviate(root), "project")
        else:
            yield Place(root, project_label(project), "project", project)


def _gemini_places() -> Iterator[Place]:
    for root, project in gemini.memory_folders():
        label = f"{root.parent.name} (Gemini)"
        if project and not project.is_absolute():
            yield Place(resolved(root), f"{label} {_FOREIGN}", "gemini")
        else:
            stranded = project is not None and is_gone(project)
            yield Place(resolved(root), label, "gemini", project, stranded=stranded)


def _home_places() -> Iterator[Place]:
    # `doctor` reports a config that cannot be read.
    with suppress(MemtendError):
        yield Place(resolved(global_folder()), "global", "global")
    for name in _HOME_FOLDERS:
        yield Place(resolved(Path.home() / name), f"~/{name}", "home")
    yield Place(codex_memory(), "Codex", "codex", read_only=True)
    yield from roles_in(claude_config_dir() / "agent-memory", "all projects")


def _opened_place(known: Registration) -> Place:
    """A folder that memtend knows only because it was opened once."""
    read_only = is_read_only(known.root)
    return Place(known.root, abbreviate(known.root), "folder", known.project, read_only=read_only)


def _distinct_labels(projects: Iterable[Path]) -> dict[Path, str]:
    """Projects of the same name are told apart by the folders above them."""
    names = {project: project_label(project) for project in projects}
    for longer in (lambda project: f"{project.parent.name}/{project.name}", abbreviate):
        uses = Counter(names.values())
        names |= {project: longer(project) for project, name in names.items() if uses[name] > 1}
    return names


def _relabelled(place: Place, names: dict[Path, str]) -> Place:
    if place.project not in names:
        return place
    return place._replace(label=names[place.project] + " (Gemini)" * (place.kind == "gemini"))


def _is_listed(place: Place, listings: dict[Path, bool]) -> bool:
    chosen = listings.get(place.root) if place.kind == "folder" else None
    return os.path.isdir(place.root) and (not _is_throwaway(place) if chosen is None else chosen)


def _is_throwaway(place: Place) -> bool:
    """Under the system's temporary folder, unless memtend's own data is there as well."""
    from tempfile import gettempdir

    subject = place.root if place.kind == "folder" else place.project if place.stranded else None
    if subject is None:
        return False
    temporary = resolved(gettempdir())
    return subject.is_relative_to(temporary) and not resolved(data_home()).is_relative_to(temporary)


def _listed_at(root: Path) -> Place:
    for place in find_places():
        if place.root == root:
            return place
    raise MemtendError(f"{abbreviate(root)} is not on the list that `memtend stores` shows.")
