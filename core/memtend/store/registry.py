"""Which stores this machine knows, by an id that never changes."""

import os
from pathlib import Path
from typing import NamedTuple

from memtend.base.database import DEFAULT_PATIENCE, Database
from memtend.base.paths import make_private

# Paths are bytes, because not every file name is text.
_MIGRATIONS = (
    "CREATE TABLE stores (id TEXT PRIMARY KEY, root BLOB NOT NULL UNIQUE, project BLOB)",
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

    def home_of(self, registration: Registration) -> Path:
        """The store's private folder."""
        return make_private(self.data_home / "stores" / registration.id)
