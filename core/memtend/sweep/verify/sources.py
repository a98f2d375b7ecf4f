"""The files that an answer may name: memory, the project's and instruction files, and no others."""

import os
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtend.base.characters import decode
from memtend.base.paths import real_path
from memtend.folder.layout import is_archived, kind_of, name_problem
from memtend.machine.instruction_history import checkout_for, follow
from memtend.machine.roles import role_subfolders
from memtend.store.store import Store
from memtend.sweep.runner import digest

_LARGEST = 20 << 20
# Starts the key of a project's file. No path in the folder does.
_PROJECT = "/"


class Source(NamedTuple):
    path: str
    text: str
    in_memory: bool

    @property
    def key(self) -> str:
        return self.path if self.in_memory else _PROJECT + self.path


class Sources:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._roles = role_subfolders(store)
        self._root = real_path(store.root)
        self._project = real_path(store.project)

    def named(self, name: str) -> list[Source]:
        """What the name can mean: the project's file or an instruction file, then the folder's."""
        outside = self.in_project(name) or self.instructions(name)
        return [*filter(None, [outside, self.in_memory(name)])]

    def instructions(self, name: str) -> Source | None:
        """A Markdown file that a client loads here, by its real path and as history has it."""
        if name_problem(name := name.replace(os.sep, "/")):
            return None
        history, names = self._store.history, self._instruction_names
        file = Path.home() / name[2:] if name.startswith("~/") else checkout_for(self._store) / name
        head = history.heads.get(path) if (path := names.get(os.path.normpath(file))) else None
        if head and head.blob is not None and history.instruction_files.get(head.path):
            return Source(head.path, history.text(head.blob), False)
        return None

    @cached_property
    def _instruction_names(self) -> dict[str, str]:
        loaded = follow(self._store, nested=True).values()
        files = [file for each in loaded for file in each.files]
        return {str(name): it.real.as_posix() for it in files for name in (it.path, it.real)}

    def memory_path(self, name: str) -> str:
        """The name as a path in the folder, whether or not it has a file. Empty if it is none.

        A role's subfolder is a store of its own.
        """
        if name_problem(name := name.replace(os.sep, "/")):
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
        if name_problem(name := name.replace(os.sep, "/")):
            return None
        try:
            # Checked as it is written too, so that nothing outside is so much as looked at.
            file = Path(os.path.normpath(self._project / name))
            if not any(map(file.is_relative_to, (self._project, self._store.project))):
                return None
            file = real_path(file)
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
            name = key.removeprefix(_PROJECT)
            source = self.instructions(name) if os.path.isabs(name) else self.in_project(name)
        else:
            source = None if kind_of(key) == "index" else self.in_memory(key)
        return digest(source.text) if source else ""
