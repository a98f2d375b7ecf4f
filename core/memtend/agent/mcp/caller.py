"""Who makes a tool call, and which store that leads to."""

import os
from pathlib import Path
from typing import NamedTuple

from memtend.folder.discovery import project_root
from memtend.machine.global_store import global_folder
from memtend.machine.roles import required_role_folder
from memtend.store.registry import StrPath
from memtend.store.store import Store


class Caller(NamedTuple):
    """`folder` and `project` select a store as in `Store.open`.

    Stores are opened anew for each call, since the client may create one while the server runs.
    """

    folder: StrPath | None
    project: StrPath | None
    role: str
    session: str

    @property
    def start_folder(self) -> Path:
        """Where the client runs, which may be a project that has no memory yet."""
        return Path(self.project or os.environ.get("CLAUDE_PROJECT_DIR", ".")).absolute()

    def open_own(self) -> Store:
        """The store of the caller's role, or the project's if it has no role."""
        if not self.role:
            return self.open_project()
        folder = required_role_folder(self.start_folder, self.role, self.folder)
        return self._open(folder, project_root(self.start_folder))

    def open_project(self) -> Store:
        return self._open(self.folder, self.project)

    def open_global(self) -> Store:
        return self._open(global_folder(), None)

    def _open(self, folder: StrPath | None, project: StrPath | None) -> Store:
        return Store.open(folder, project=project, actor="agent", session=self.session)
