"""`Sessions`: the transcripts of every project, kept after the clients have deleted theirs."""

import builtins
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memtend.base.characters import printable
from memtend.base.database import database_files
from memtend.base.errors import DamagedDatabaseError
from memtend.base.paths import data_home
from memtend.sessions.conversation import Conversation, ImportReport, SessionInfo
from memtend.sessions.database import FILE, Storage, read_chunks
from memtend.store.registry import StrPath, resolved

if TYPE_CHECKING:
    from memtend.sessions.search.index import SessionHit


class Sessions(Storage):
    """The archive. A `session` is an id, or a start of one that fits no other.

    Secrets are masked in all that it gives, except by `export`.
    """

    @classmethod
    def open(cls, home: StrPath | None = None) -> Self:
        """Open the archive in `home`, else in `MEMTEND_HOME` or its default."""
        return cls(_home(home))

    @staticmethod
    def exists(home: StrPath | None = None) -> bool:
        return (_home(home) / FILE).exists()

    def import_files(
        self, paths: Iterable[StrPath] = (), progress: Callable[[int, int], None] | None = None
    ) -> ImportReport:
        """Take in these files and folders, or else the clients' own.

        `progress` is given how many files are done, and how many there are.
        """
        from memtend.sessions.importer import Importer
        from memtend.sessions.locations import find_transcripts, require_present

        places = [resolved(path) for path in paths]
        require_present(places)
        return Importer(self).run([*dict.fromkeys(find_transcripts(places))], progress)

    def list(
        self,
        *,
        project: StrPath | None = None,
        since: float | None = None,
        until: float | None = None,
        file: str | None = None,
        limit: int | None = None,
    ) -> builtins.list[SessionInfo]:
        """Newest first. `file` is a path that the session wrote, or the last parts of one."""
        return self.register.select(
            """(?1 IS NULL OR project = ?1) AND (?2 IS NULL OR ended >= ?2)
            AND (?3 IS NULL OR started <= ?3) AND (?4 IS NULL OR EXISTS (
                SELECT 1 FROM json_each(files)
                WHERE value = ?4 OR substr(replace(value, '\\', '/'), -length(?4) - 1) = '/' || ?4
            ))""",
            project_key(project),
            since,
            until,
            _file_key(file),
            limit=-1 if limit is None else limit,
        )

    def search(
        self,
        text: str,
        limit: int = 10,
        *,
        project: StrPath | None = None,
        since: float | None = None,
        until: float | None = None,
        file: str | None = None,
    ) -> builtins.list["SessionHit"]:
        """One hit for each session, best first."""

        def attempt() -> builtins.list["SessionHit"]:
            self.level_index()
            return self.index.search(
                text,
                limit,
                project=project_key(project),
                since=since,
                until=until,
                file=_file_key(file),
            )

        try:
            return attempt()
        except DamagedDatabaseError:
            return attempt()  # A damaged index has emptied itself.

    def info(self, session: str) -> SessionInfo:
        return self.register.find(session)

    def conversation(self, session: str) -> Conversation:
        return self.read(self.info(session))

    def export(self, session: str) -> Iterator[bytes]:
        """The transcript's exact bytes, in pieces."""
        return read_chunks(self.database, self.info(session).session)

    def set_title(self, session: str, title: str) -> None:
        """Give it a title, which stays when the session grows."""
        from memtend.text.secrets import masked_line

        with self.database.transaction():
            session = self.info(session).session
            self.register.set_title(session, masked_line(title))
            self.reindex(session)

    def set_project(self, sessions: Iterable[str], project: StrPath) -> None:
        """File these under the project, wherever they were held."""
        key = project_key(project)
        with self.database.transaction():
            for session in sessions:
                self.database.run("UPDATE sessions SET project = ? WHERE session = ?", key, session)
                self.reindex(session)

    def forget(self, session: str) -> builtins.list[str]:
        """Erase it for good, with its subagents. Returns where copies remain."""
        from memtend.sessions.forget import forget

        return forget(self, self.info(session).session)

    def size(self) -> int:
        """The bytes that the archive takes on disk, without the search index."""
        return sum(file.stat().st_size for file in database_files(self.database.path))

    def close(self) -> None:
        self.database.close()
        if "index" in vars(self):
            self.index.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def project_key(project: StrPath | None) -> str | None:
    """The project that a folder belongs to, as the archive stores it."""
    from memtend.folder.discovery import project_root

    return printable(str(project_root(resolved(project)))) if project else None


def _home(home: StrPath | None) -> Path:
    return Path(home).expanduser().absolute() if home else data_home()


def _file_key(file: str | None) -> str | None:
    return printable(os.path.normpath(file)).replace(os.sep, "/") if file else None
