"""One vector for each entry, in the cache. A change to the entry drops it."""

import textwrap
from collections.abc import Callable

import numpy as np

from memtend.search.catalog import Catalog
from memtend.search.semantic.model import WIDTH, Vectors, direction, embed
from memtend.search.semantic.pending import PENDING

# An entry says what it is about at its start. Words find the details further down.
_PARTS = 2
_PART_LENGTH = 450
_TYPICAL_DISCOUNT = 0.5
_STORED_AS = np.float16


def embed_pending(
    catalog: Catalog, limit: int | None = None, progress: Callable[[int, int], None] | None = None
) -> int:
    """Embed entries that have no vector, the newest first. Returns how many."""
    with catalog.database() as database:
        pending = database.rows(f"SELECT id {PENDING} ORDER BY archived, modified DESC")[:limit]
        if pending:
            database.run("PRAGMA synchronous = NORMAL")
        for done, (id,) in enumerate(pending, 1):
            for stamp, name, description, start in database.rows(
                "SELECT stamp, name, description, substr(body, 1, ?) "
                "FROM files JOIN texts USING (id) WHERE id = ?",
                *(_PARTS * _PART_LENGTH, id),
            ):
                vector = _vector_of(name, description, start).astype(_STORED_AS).tobytes()
                # No lock is held while the model runs, so the entry may have changed or gone.
                database.run(
                    "REPLACE INTO vectors SELECT id, ? FROM files WHERE id = ? AND stamp = ?",
                    *(vector, id, stamp),
                )
            if progress:
                progress(done, len(pending))
    return len(pending)


def similarities(catalog: Catalog, text: str) -> tuple[list[int], Vectors]:
    """The ids of the entries that have a vector, and about the cosine of each with `text`."""
    with catalog.database() as database:
        rows = database.rows("SELECT id, vector FROM vectors")
    stored = np.frombuffer(b"".join(vector for _, vector in rows), _STORED_AS)
    matrix = stored.reshape(len(rows), WIDTH).astype(np.float32)
    cosines = matrix @ embed([text])[0]
    if rows:
        # An entry that is like all the others is also a little like any text.
        typical = matrix @ matrix.mean(axis=0)
        cosines -= _TYPICAL_DISCOUNT * (typical - typical.mean())
    return [id for id, _ in rows], cosines


def _vector_of(name: str, description: str, start: str) -> Vectors:
    parts = textwrap.wrap(start, _PART_LENGTH)[:_PARTS]
    return direction(embed([f"{name}. {description}", *(f"{name}: {part}" for part in parts)]))
