"""The files that an answer may name: those of the memory folder and the project, and no others."""

import os
import posixpath
from pathlib import Path
from typing import NamedTuple

from memtend.base.characters import decode
from memtend.folder.layout import is_archived, kind_of, name_problem
from memtend.machine.roles import role_subfolders
from memtend.store.store import Store
from memtend.sweep.runner import digest

_LARGEST = 20 << 20
_INSTRUCTION_FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md")
# Starts the key of a project's file. No path in the folder does.
_PROJECT = "/"


class Source(NamedTuple):
    path: str
    text: str
    in_memory: bool

    @property
    def key(self) -> str:
        return self.path if self.in_memory else _PROJECT + self.path

    @property
    def is_instructions(self) -> bool:
        is_rule = self.path.startswith(".claude/rules/") and self.path.endswith(".md")
        is_named = posixpath.basename(self.path) in _INSTRUCTION_FILES
        return not self.in_memory and (is_rule or is_named)


class Sources:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._roles = role_subfolders(store)
        self._root = Path(os.path.realpath(store.root))
        self._project = Path(os.path.realpath(store.project))

    def named(self, name: str) -> list[Source]:
        """What the name can mean: the project's file, then the folder's."""
        return [*filter(None, [self.in_project(name), self.in_memory(name)])]

    def memory_path(self, name: str) -> str:
        """The name as a path in the folder, whether or not it has a file. Empty if it is none.

        A role's subfolder is a store of its own.
        """
        if name_problem(name):
            return ""
        file = Path(os.path.normpath(self._store.root / name))
        is_inside = file.is_relative_to(self._store.root) and file != self._store.root
        path = file.relative_to(self._store.root).as_posix() if is_inside else ""
        return "" if path.startswith(self._roles) else path

    def entry(self, name: str) -> Source | None:
        """A file that a verdict can be about: an entry or an index."""
        source = self.in_memory(name)
        return source if source and kind_of(source.path) in ("entry", "index") else None

    def in_memory(self, name: str) -> Source | None:
        """A live file, as history has it. So no link is followed."""
        history = self._store.history
        if (path := self.memory_path(name)) and not is_archived(path):
            head = history.heads.get(path)
            if head.blob is not None and not head.problem:
                return Source(path, history.text(head.blob), True)
        return None

    def in_project(self, name: str) -> Source | None:
        if name_problem(name):
            return None
        try:
            # Checked as it is written too, so that nothing outside is so much as looked at.
            file = Path(os.path.normpath(self._project / name))
            if not any(map(file.is_relative_to, (self._project, self._store.project))):
                return None
            file = Path(os.path.realpath(file))
            if file.is_relative_to(self._root) and (
                entry := self.in_memory(file.relative_to(self._root).as_posix())
            ):
                return entry
            if file.is_relative_to(self._project) and file.is_file():
                with file.open("rb") as stream:
                    text = decode(stream.read(_LARGEST))
                return Source(file.relative_to(self._project).as_posix(), text, False)
        except OSError:
            pass
        return None

    def digest(self, key: str) -> str:
        """Changes when the source with this key does. An index changes too often to count."""
        if key.startswith(_PROJECT):
            source = self.in_project(key.removeprefix(_PROJECT))
        else:
            source = None if kind_of(key) == "index" else self.in_memory(key)
        return digest(source.text) if source else ""
