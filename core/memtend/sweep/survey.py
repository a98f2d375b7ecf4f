"""One look at a store, shared by all checks so that nothing is read or parsed twice."""

import time
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from memtend.base.errors import MemtendError
from memtend.folder.discovery import managed_folder, repository_root
from memtend.folder.entry import Entry
from memtend.folder.header import Header, read_header
from memtend.folder.index_outline import Outline
from memtend.folder.layout import (
    is_archived,
    is_instruction_file,
    live_path,
    logs_among,
    main_index,
    original_of,
    stem_of,
)
from memtend.folder.links import Resolver
from memtend.folder.owners import Owner
from memtend.history.records import Change
from memtend.history.usage import Tally
from memtend.machine.instruction_history import checkout_for, follow, is_project_store
from memtend.machine.roles import kind_within
from memtend.store.instruction_files import as_entry
from memtend.store.rename import type_prefix
from memtend.store.store import Store
from memtend.store.symlinks import is_withheld, text_at
from memtend.text.dates import day_in

if TYPE_CHECKING:
    from memtend.machine.instruction_files import InstructionFile, Instructions
    from memtend.sweep.project import Checkout, Project


class Survey:
    """`only` narrows the files to be judged, as after one write; the rest is still context."""

    def __init__(
        self, store: Store, repo: Path | None = None, only: Collection[str] | None = None
    ) -> None:
        self.store = store
        self.only = only
        self.now = time.time()
        # Why a check could not run, or not in full, in words for the person.
        self.skipped: list[str] = []
        self.unfinished = False
        self._repo = repo
        # Once a header is parsed, only what is above its body, so that no text is held twice.
        self._texts: dict[str, str] = {}
        self._headers: dict[str, Header] = {}
        self._outlines: dict[str, Outline] = {}

    @cached_property
    def all_entries(self) -> list[Entry]:
        """Every live entry: no index, handoff or journal."""
        return [entry for entry in self._live if entry.kind == "entry" and _stands_alone(entry)]

    @cached_property
    def entries(self) -> list[Entry]:
        """Those to be judged."""
        if self.only is None:
            return self.all_entries
        found = filter(_stands_alone, filter(None, map(self.store.catalog.entry, self.only)))
        return [e for e in map(self._with_true_kind, found) if e.kind == "entry" and not e.archived]

    @cached_property
    def documents(self) -> list[Entry]:
        """The indexes, handoff and journal that are to be judged."""
        documents = [*self.store.catalog.documents(), *self._nested_documents()]
        return [entry for entry in documents if self.judges(entry.path) and _stands_alone(entry)]

    @cached_property
    def copies(self) -> list[Entry]:
        """A cloud drive's conflicted copies that are to be judged. They are in no other list."""
        files = (
            [*self._live, *self.store.catalog.documents()]
            if self.only is None
            else filter(None, map(self.store.catalog.entry, self.only))
        )
        return [file for file in files if original_of(file.path) and not file.withheld]

    @cached_property
    def instruction_files(self) -> list[Entry]:
        """The instruction files that are to be judged, by their real paths."""
        if self.only is None:
            paths = [path for path, it in self._sent.items() if self.judges_instructions(it.real)]
        else:
            paths = [path for path in self.only if is_instruction_file(path)]
        return [as_entry(self.store, path) for path in paths]

    @cached_property
    def start(self) -> Path:
        """The folder whose sessions the instruction files are loaded for."""
        return (self.repository or self._repo) if self._repo else checkout_for(self.store)

    @cached_property
    def clients(self) -> list[str]:
        """Those that the person has."""
        from memtend.machine.instruction_files import clients_in_use

        return clients_in_use()

    @cached_property
    def loaded(self) -> "dict[str, Instructions]":
        """What each client loads, whether or not the person has it."""
        from memtend.machine.clients import CLIENTS
        from memtend.machine.instruction_files import load_instructions

        is_own = is_project_store(self.store)
        if is_own and self.only is None and self.start == checkout_for(self.store):
            # A check is still worth showing when history cannot be written.
            with suppress(MemtendError):
                return follow(self.store, nested=True)
        nested = is_own and (self.only is None or any(map(is_instruction_file, self.only)))
        return {name: load_instructions(self.start, name, nested=nested) for name in CLIENTS}

    @cached_property
    def indexes(self) -> list[str]:
        """The paths of the indexes that are to be judged."""
        return [entry.path for entry in self.documents if entry.kind == "index"]

    @cached_property
    def resolver(self) -> Resolver:
        return self.store.catalog.resolver()

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        return self.store.history.usage.tallies()

    @cached_property
    def repository(self) -> Path | None:
        """The project's git checkout, if it has one."""
        return repository_root(self._repo or self.store.project)

    @cached_property
    def project(self) -> "Project | None":
        """What the entries and the main index cite. None if git cannot tell, as `skipped` says."""
        from memtend.base.git import GitError
        from memtend.sweep.project import Project

        if self.repository:
            index = main_index(document.path for document in self.documents)
            files = [*self.entries, *(each for each in self.documents if each.path == index)]
            texts = ((file, self.text(file.path)) for file in files)
            try:
                return Project(self.repository, self.store.root, texts)
            except GitError as error:
                cause = str(error)
        else:
            cause = f"{self._repo or self.store.project} is not in a git repository."
        self.skipped.append(f"References to the project's files were not checked. {cause}")
        return None

    @cached_property
    def owner(self) -> Owner:
        return self.store.catalog.owner

    def is_log(self, path: str) -> bool:
        """Whether it is one day of a dated series, and was not written as an entry with a type."""
        return bool(day_in(path)) and path in self._logs

    @cached_property
    def _logs(self) -> set[str]:
        return logs_among(entry.path for entry in self.all_entries if not entry.type)

    @cached_property
    def uses_types(self) -> bool:
        """Whether it is the folder's habit to give entries a header with a type."""
        typed = sum(bool(entry.type) for entry in self.all_entries)
        return typed > 0 and 2 * typed >= len(self.all_entries) - len(self._logs)

    @cached_property
    def main_index(self) -> str | None:
        """The index that the agent starts from, whether or not it is to be judged."""
        return main_index(document.path for document in self.store.catalog.documents())

    def judges(self, path: str) -> bool:
        return self.only is None or path in self.only

    def judges_instructions(self, file: Path) -> bool:
        """Only a project's own store does, and not those that are memory or are managed."""

        is_apart = not any(map(file.is_relative_to, (self.store.root, managed_folder().resolve())))
        return is_apart and self.judges(file.as_posix()) and is_project_store(self.store)

    def is_writable(self, path: str) -> bool:
        """Whether a fix may change this instruction file."""
        followed = self.store.history.instruction_files.get(path)
        return bool(followed and not followed.read_only and self.text(path))

    def checkout_around(self, path: Path) -> "Checkout | None":
        """The project's checkout, if `path` is part of it."""
        is_inside = self.repository and repository_root(path) == self.repository
        return self.project.checkout if is_inside and self.project else None

    def is_side_file(self, entry: Entry) -> bool:
        """Whether it was written as a plain document: with no header, and no type in its name."""
        return not (self.header(entry.path).blocks or type_prefix(stem_of(entry.path)))

    def text(self, path: str) -> str:
        """The whole file as history last saw it. Empty if it could not be read."""
        if path not in self._texts:
            self._texts[path] = self._read(path)
        return self._texts[path] + (self._headers[path].body if path in self._headers else "")

    def _read(self, path: str) -> str:
        history = self.store.history
        head = history.heads.get(path)
        if is_instruction_file(path) and (head.problem or not history.instruction_files.get(path)):
            return self._sent[path].text if path in self._sent else ""
        if not head.problem:
            return history.text(head.blob)
        # Findings reach the agent too.
        return "" if is_withheld(history, head) else text_at(history, path)

    def header(self, path: str) -> Header:
        """The file's parsed header, with the text below it as `body`."""
        if path not in self._headers:
            text = self.text(path)
            header = self._headers[path] = read_header(text)
            self._texts[path] = text.removesuffix(header.body)
        return self._headers[path]

    def outline(self, index: str) -> Outline:
        if index not in self._outlines:
            self._outlines[index] = Outline(self.text(index), index, self.resolver)
        return self._outlines[index]

    def edits(self, path: str, most: int) -> list[Change]:
        """The latest changes to the file's text since it was written, newest first."""
        if self.only is None and path not in self._changed:
            return []
        changes = (each for each in self.store.history.of_entry(path) if each.action != "draft")
        return [c for c in changes if c.before and c.after and c.before != c.after][:most]

    @cached_property
    def changes(self) -> list[Change]:
        """All that was done to the folder since it was first opened, oldest first."""
        return self.store.history.since(0)

    def _nested_documents(self) -> list[Entry]:
        """The handoffs and journals of roles, which the catalog takes for entries."""
        if self.only is None:
            return [entry for entry in self._live if entry.kind != "entry"]
        found = filter(None, map(self.store.catalog.entry, self.only))
        return [note for entry in found if (note := self._with_true_kind(entry)).kind != entry.kind]

    @cached_property
    def _sent(self) -> "dict[str, InstructionFile]":
        """History keeps only Markdown of a modest size, but a client sends other files too."""
        files = (file for loaded in self.loaded.values() for file in loaded.files)
        return {file.real.as_posix(): file for file in files}

    @cached_property
    def _live(self) -> list[Entry]:
        return list(map(self._with_true_kind, self.store.catalog.entries()))

    def _with_true_kind(self, entry: Entry) -> Entry:
        """The handoff or journal of a role or context needs no header and no index line."""
        kind = kind_within(self.store.root, entry.path)
        return entry if kind == entry.kind else entry._replace(kind=kind)

    @cached_property
    def _changed(self) -> set[str]:
        return {change.path for change in self.changes if change.before}


class Departure(NamedTuple):
    """How a file left its path. `now` is its new one, if any. `by_you`: the person did it."""

    fate: Literal["deleted", "archived", "renamed"]
    name: str
    now: str = ""
    by_you: bool = True


def departures(survey: Survey) -> dict[str, Departure]:
    """What became of each file that is gone, by the path that it had."""
    catalog, history = survey.store.catalog, survey.store.history
    # An archive that came with a copy of the folder has no history.
    found = {
        live_path(entry.path): Departure("archived", entry.name, entry.path)
        for entry in catalog.entries(archived=True)
    }
    successors = {entry.name: entry for entry in survey.all_entries}
    for change in history.deleted():
        name = read_header(history.text(change.before)).get("name")
        successor = successors.get(name)
        # A rename that also changed the text was seen as a deletion and a new file.
        if successor and not is_archived(change.path):
            found[change.path] = Departure("renamed", name, successor.path, by_you=False)
        else:
            found[change.path] = Departure("deleted", name, by_you=change.actor == "you")
    for change in reversed(survey.changes):
        if not change.moved_from or history.heads.get(change.moved_from).present:
            continue
        if entry := catalog.entry(change.path):
            fate: Literal["archived", "renamed"] = "archived" if entry.archived else "renamed"
            found.setdefault(change.moved_from, Departure(fate, entry.name, entry.path))
        elif later := found.get(change.path):
            found.setdefault(change.moved_from, later._replace(now=later.now or change.path))
    return {path: departure for path, departure in found.items() if not is_archived(path)}


def _stands_alone(entry: Entry) -> bool:
    return not (entry.withheld or original_of(entry.path))
