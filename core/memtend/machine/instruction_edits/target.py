"""An instruction file that is about to be changed: who loads it, and who else would notice."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memtend.base.errors import MemtendError
from memtend.base.git import GitError, git
from memtend.base.person import require_person
from memtend.folder.discovery import repository_root
from memtend.folder.layout import is_instruction_file
from memtend.history.records import Operation
from memtend.machine.clients import CLIENTS
from memtend.machine.instruction_files import (
    InstructionFile,
    Instructions,
    load_instructions,
    name_of,
)
from memtend.machine.instruction_history import (
    checkout_for,
    follow_file,
    loading_folder,
    loading_folder_within,
)
from memtend.store.draft import Draft
from memtend.store.operations import Plan
from memtend.store.registry import resolved
from memtend.store.store import Store
from memtend.text.tokens import rounded

TRACKED = "tracked by git, so shared with your team"
UNTRACKED = "not ignored by git, so shared once you commit it"


class Move(NamedTuple):
    """A promotion or demotion, ready to show. `plan` fails if a file has changed since.

    `saved` estimates the tokens that a session's start loses, and `notes` are for the person.
    """

    action: str
    plan: Plan
    entry: str
    file: str
    text: str
    saved: int
    notes: list[str]

    @property
    def remarks(self) -> list[str]:
        """The notes, and what it does to a session's start."""
        tokens = f"{rounded(abs(self.saved))} token{'s' * (abs(self.saved) != 1)}"
        change = f"{tokens} {'less' if self.saved > 0 else 'more'}"
        return [*self.notes, f"A session starts with an estimated {change}."]

    def carry_out(self, store: Store) -> Operation:
        require_person(f"{self.action} a rule", store.actor)
        return store.perform(self.action, self.plan)


class Target(NamedTuple):
    """`path` is its real one, and `text` is empty if it is still to be made.

    `loaded` has what each client loads in a session that would get this file from the start.
    """

    path: str
    name: str
    start: Path
    text: str
    loaded: Mapping[str, Instructions]

    @property
    def copies(self) -> dict[str, InstructionFile]:
        """The file as each client that loads it sees it."""
        files = ((client, file) for client, each in self.loaded.items() for file in each.files)
        return {client: file for client, file in files if file.real == Path(self.path)}

    @property
    def globs(self) -> tuple[str, ...]:
        """The files of the project that it loads for. None if it always does."""
        file = next(iter(self.copies.values()), None)
        while file and file.importer and not file.globs:
            others = (it for each in self.loaded.values() for it in each.files)
            file = next((it for it in others if it.path == file.importer), None)
        base = loading_folder(file.path if file else Path(self.path))
        top = f"{name_of(base, self.start)}/" if self.start in base.parents else ""
        globs = file.globs if file and file.globs else ("**",) * bool(top)
        return tuple(top + glob.lstrip("/") for glob in globs)

    @property
    def reach(self) -> list[str]:
        """Who is affected besides the person in this project."""
        notes = [f"{self.name} is {said}."] if (said := sharing(self.path)) else []
        homes = (resolved(client.home()) for client in CLIENTS.values())
        is_users = any(file.scope == "user" for file in self.copies.values())
        if is_users or any(map(Path(self.path).is_relative_to, homes)):
            notes.append(f"{self.name} loads in all your projects, and this memory only here.")
        return notes

    def text_in(self, draft: Draft) -> str:
        """Admit it to the draft, provided that it is as it was."""
        draft.admit(self.path)
        return unchanged(draft, self.path, self.text, self.name)


def target_named(store: Store, file: str) -> Target:
    """Refuses what no client would load, and what memtend may not write."""
    start = checkout_for(store)
    named = _meant(file, start)
    if not is_instruction_file(path := follow_file(store, named, start)):
        raise MemtendError(f"{file} is in the memory folder: it is no instruction file.")
    store.history.instruction_files.require_writable(path)
    store.catch_up()
    base = loading_folder_within(resolved(named.parent) / named.name, start)
    for folder in dict.fromkeys((start, base)):
        loaded = {client: load_instructions(folder, client) for client in CLIENTS}
        if any(it.real == Path(path) for each in loaded.values() for it in each.files):
            break
    text = Draft(store).read(path) or ""
    return Target(path, name_of(Path(path), start), start, text, loaded)


def unchanged(draft: Draft, path: str, text: str, name: str) -> str:
    if (draft.read(path) or "") != text:
        raise MemtendError(f"{name} has changed since the preview. Nothing was changed.")
    return text


def sharing(path: str) -> str:
    """`TRACKED`, `UNTRACKED`, or nothing for a file that git will not pass on."""
    file = Path(path)
    folder = next(each for each in file.parents if each.is_dir())
    inside = file.relative_to(folder).as_posix()
    with suppress(GitError):
        if is_instruction_file(path) and repository_root(folder):
            if git(folder, "ls-files", "--", f":(literal){inside}"):
                return TRACKED
            return "" if git(folder, "check-ignore", "--", inside, accept=(0, 1)) else UNTRACKED
    return ""


def writable_files(store: Store) -> list[str]:
    """The real paths of those that are followed for this checkout, and that are there."""
    start, known = checkout_for(store), store.history.instruction_files
    present = {head.path for head in known.present() if not head.problem}
    own = (each for each in known.all() if each.start == start.as_posix() and not each.read_only)
    return [each.path for each in own if each.path in present]


def _meant(file: str, start: Path) -> Path:
    """From the working folder if that is in the project, unless only the project has it."""
    here, there = (folder / os.path.expanduser(file) for folder in (resolved("."), start))
    is_here = resolved(".").is_relative_to(start) and (here.exists() or not there.exists())
    return Path(os.path.normpath(here if is_here else there))
