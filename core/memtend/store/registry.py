"""Which stores this machine knows, by an id that never changes, and which one to open."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from memtend.base.database import LOCK_TIMEOUT, Database
from memtend.base.durable import DurableDatabase
from memtend.base.errors import MemtendError, NoStoreError
from memtend.base.filenames import as_on_disk
from memtend.base.paths import abbreviate, data_home, make_private, real_path

# This file in a store's private folder names its memory folder, so a lost registry is rebuilt.
_LABEL = "folder"
# Paths are bytes, because not every file name is text.
_MIGRATIONS = (
    """CREATE TABLE stores (id TEXT PRIMARY KEY, root BLOB NOT NULL UNIQUE, project BLOB);
    CREATE TABLE listings (root BLOB PRIMARY KEY, listed INTEGER NOT NULL);
    CREATE TABLE adoptions (
        root BLOB PRIMARY KEY, heir BLOB NOT NULL, operation INTEGER NOT NULL,
        newest_ns INTEGER NOT NULL
    );
    CREATE TABLE tallies (root BLOB PRIMARY KEY, findings INTEGER NOT NULL)""",
)


StrPath = str | os.PathLike[str]


class Registration(NamedTuple):
    id: str
    root: Path
    project: Path | None


class Adoption(NamedTuple):
    """`operation` is in the adopter's history. `newest_ns` is the old folder's last mtime then."""

    adopter: Path
    operation: int
    newest_ns: int


class Registry:
    def __init__(self, data_home: Path, timeout: float = LOCK_TIMEOUT) -> None:
        self.data_home = make_private(data_home)
        self.database = DurableDatabase(
            data_home / "stores.db",
            _MIGRATIONS,
            timeout,
            repair=self._read_labels,
            made_later="stores",
        )
        if not self.database.value("SELECT 1 FROM stores LIMIT 1"):
            self._read_labels(self.database)

    def find(self, root: Path) -> Registration | None:
        rows = self.database.rows("SELECT id, project FROM stores WHERE root = ?", bytes(root))
        if not rows:
            return None
        store_id, project = rows[0]
        return Registration(store_id, root, Path(os.fsdecode(project)) if project else None)

    def all(self) -> list[Registration]:
        roots = self.database.rows("SELECT root FROM stores ORDER BY root")
        return [found for (root,) in roots if (found := self.find(Path(os.fsdecode(root))))]

    def register(self, root: Path, project: Path | None = None) -> Registration:
        """The folder's registration, made if need be. A `project` replaces the recorded one."""
        known = self.find(root)
        if known and project in (None, known.project):
            return known
        self.database.run(
            """INSERT INTO stores VALUES (lower(hex(randomblob(8))), ?1, ?2)
            ON CONFLICT (root) DO UPDATE SET project = coalesce(?2, project)""",
            bytes(root),
            bytes(project) if project else None,
        )
        return self.register(root)

    def listings(self) -> dict[Path, bool]:
        """The folders that the user added to the list of stores, or took off it."""
        rows = self.database.rows("SELECT root, listed FROM listings")
        return {Path(os.fsdecode(root)): bool(listed) for root, listed in rows}

    def set_listed(self, root: Path, listed: bool) -> None:
        self.database.run("REPLACE INTO listings VALUES (?, ?)", bytes(root), listed)

    def adoptions(self) -> dict[Path, Adoption]:
        """The folders that were merged into another store."""
        return {
            Path(os.fsdecode(root)): Adoption(Path(os.fsdecode(adopter)), *rest)
            for root, adopter, *rest in self.database.rows("SELECT * FROM adoptions")
        }

    def set_adopted(self, root: Path, adoption: Adoption) -> None:
        adopter, *rest = adoption
        self.database.run(
            "REPLACE INTO adoptions VALUES (?, ?, ?, ?)", bytes(root), bytes(adopter), *rest
        )

    def tallies(self) -> dict[Path, int]:
        """How many findings each store had when all of it was last checked."""
        rows = self.database.rows("SELECT root, findings FROM tallies")
        return {Path(os.fsdecode(root)): findings for root, findings in rows}

    def set_tally(self, root: Path, findings: int) -> None:
        self.database.run("REPLACE INTO tallies VALUES (?, ?)", bytes(root), findings)

    def home_of(self, registration: Registration) -> Path:
        """The store's private folder."""
        home = make_private(self.data_home / "stores" / registration.id)
        if not (home / _LABEL).exists():
            from memtend.base.files import replace_file

            with self.database.transaction():
                replace_file(home / _LABEL, bytes(registration.root))
        return home

    def _read_labels(self, database: Database) -> list[str]:
        """Register the stores that only their homes still know of. Nothing is lost by that."""
        with database.transaction():
            for label in self.data_home.glob(f"stores/*/{_LABEL}"):
                insert = "INSERT OR IGNORE INTO stores VALUES (?, ?, NULL)"
                database.run(insert, label.parent.name, label.read_bytes())
        return []


@contextmanager
def open_registry() -> Iterator[Registry]:
    """This machine's registry, closed afterwards."""
    registry = Registry(data_home())
    with registry.database:
        yield registry


def choose(
    registry: Registry, path: StrPath | None, project: StrPath | None, cwd: Path | None = None
) -> Registration:
    """Register the folder to open. A known one that is gone counts, so that it can be restored."""
    project_root = resolved(project) if project else None
    if project_root and not project_root.is_dir():
        raise MemtendError(f"The project {project_root} is not a folder.")
    if path := path or os.environ.get("MEMTEND_DIR"):
        root = resolved(path)
        if root.exists() and not root.is_dir():
            raise MemtendError(f"{root} is a file. Give the folder that holds the memory.")
        if not root.exists() and not registry.find(root):
            raise NoStoreError([abbreviate(root)], default=root)
        return registry.register(root, project_root)

    from memtend.folder.discovery import locate

    location = locate(project_root or cwd or Path.cwd())
    for root in map(resolved, location.looked):
        if root.is_dir() or registry.find(root):
            return registry.register(root, location.project)
    raise NoStoreError([abbreviate(folder) for folder in location.looked], location.default)


def is_read_only(root: Path) -> bool:
    from memtend.folder.discovery import codex_memory

    return root.is_relative_to(codex_memory())


def require_writable(root: Path) -> None:
    if is_read_only(root):
        raise MemtendError(
            f"{abbreviate(root)} is read-only: Codex generates it, and would overwrite any "
            "change. Tell Codex what to remember, or keep the entry in another store."
        )


def resolved(path: StrPath) -> Path:
    """One path for each file, so that a folder never gets two histories and two locks."""
    return as_on_disk(real_path(os.path.expanduser(path)))
