"""Which stores this machine knows, by an id that never changes."""

import os
from pathlib import Path
from typing import NamedTuple

from memtend.base.database import DEFAULT_PATIENCE, Database
from memtend.base.paths import make_private

# Paths are bytes, because not every file name is text.
_MIGRATIONS = (
    """CREATE TABLE stores (id TEXT PRIMARY KEY, root BLOB NOT NULL UNIQUE, project BLOB);
    CREATE TABLE listings (root BLOB PRIMARY KEY, listed INTEGER NOT NULL);
    CREATE TABLE adoptions (root BLOB PRIMARY KEY, time REAL NOT NULL);
    CREATE TABLE tallies (root BLOB PRIMARY KEY, findings INTEGER NOT NULL)""",
)


class Registration(NamedTuple):
    id: str
    root: Path
    project: Path | None


class Registry:
    def __init__(self, data_home: Path, patience: float = DEFAULT_PATIENCE) -> None:
        self.data_home = make_private(data_home)
        self.database = Database(data_home / "stores.db", _MIGRATIONS, patience)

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

    def adoptions(self) -> dict[Path, float]:
        """The folders that were merged into another store, and when."""
        rows = self.database.rows("SELECT root, time FROM adoptions")
        return {Path(os.fsdecode(root)): time for root, time in rows}

    def set_adopted(self, root: Path, time: float) -> None:
        self.database.run("REPLACE INTO adoptions VALUES (?, ?)", bytes(root), time)

    def tallies(self) -> dict[Path, int]:
        """How many findings each store had when all of it was last checked."""
        rows = self.database.rows("SELECT root, findings FROM tallies")
        return {Path(os.fsdecode(root)): findings for root, findings in rows}

    def set_tally(self, root: Path, findings: int) -> None:
        self.database.run("REPLACE INTO tallies VALUES (?, ?)", bytes(root), findings)

    def home_of(self, registration: Registration) -> Path:
        """The store's private folder."""
        return make_private(self.data_home / "stores" / registration.id)
