"""Which entries have no vector yet. Asking loads no model and no numpy."""

from memtend.search.catalog import Catalog

PENDING = "FROM files WHERE kind = 'entry' AND id NOT IN (SELECT id FROM vectors)"


def count_pending(catalog: Catalog) -> int:
    with catalog.database() as database:
        return int(database.value(f"SELECT count(*) {PENDING}"))
