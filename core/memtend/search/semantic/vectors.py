"""One vector for each entry, in the cache, and which entries are close in meaning."""

import math
import textwrap
from collections.abc import Callable, Iterator

import numpy as np

from memtend.search.catalog import Catalog
from memtend.search.schema import path_of
from memtend.search.semantic.model import Vectors, direction, embed
from memtend.search.semantic.status import PENDING, START_LENGTH, WIDTH

_PARTS = 2
_CUES = 8
_CUES_WEIGHT = 1.5
_TYPICAL_DISCOUNT = 0.5
_STORED_AS = np.float16
_GROUP = 500
_GROUPS_JOINED = 2


def embed_pending(
    catalog: Catalog, limit: int | None = None, progress: Callable[[int, int], None] | None = None
) -> int:
    """Embed entries that have no vector, the newest first. Returns how many."""
    with catalog.database() as database:
        pending = database.rows(f"SELECT id {PENDING} ORDER BY archived, modified DESC")[:limit]
        if pending:
            database.set_durable(False)
        for done, (id,) in enumerate(pending, 1):
            for stamp, name, description, cues, start in database.rows(
                'SELECT stamp, name, description, "when", substr(body, 1, ?) '
                "FROM files JOIN texts USING (id) WHERE id = ?",
                *(START_LENGTH, id),
            ):
                vector = _vector_of(name, description, cues, start).astype(_STORED_AS).tobytes()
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


def close_pairs(catalog: Catalog, least: float) -> Iterator[tuple[str, str]]:
    """Each live entry that has a vector, with its nearest if their cosine reaches `least`."""
    with catalog.database() as database:
        rows = database.rows(
            "SELECT path, vector FROM vectors JOIN files USING (id) "
            "WHERE NOT archived ORDER BY path"
        )
    stored = np.frombuffer(b"".join(vector for _, vector in rows), np.float16)
    matrix = stored.reshape(len(rows), WIDTH).astype(np.float32)
    for group in _groups(matrix):
        cosines = matrix[group] @ matrix[group].T
        np.fill_diagonal(cosines, -1)
        for one in np.flatnonzero(cosines.max(axis=1, initial=-1) >= least):
            yield path_of(rows[group[one]][0]), path_of(rows[group[cosines[one].argmax()]][0])


def _vector_of(name: str, description: str, cues: str, start: str) -> Vectors:
    parts = textwrap.wrap(start, START_LENGTH // _PARTS)[:_PARTS]
    vectors = embed([f"{name}. {description}", *(f"{name}: {part}" for part in parts)])
    if cues:
        vectors = np.vstack([vectors, _CUES_WEIGHT * direction(embed(cues.split("\n")[:_CUES]))])
    return direction(vectors)


def _groups(matrix: Vectors) -> Iterator[list[int]]:
    """Rows gathered around evenly spread ones, so that only a few hundred are compared."""
    if len(matrix) <= _GROUP:
        yield list(range(len(matrix)))
        return
    centres = matrix[:: math.isqrt(len(matrix))]
    nearest = np.argsort(matrix @ centres.T, axis=1)[:, -_GROUPS_JOINED:]
    for centre in range(len(centres)):
        members = np.flatnonzero((nearest == centre).any(axis=1)).tolist()
        yield from (members[start : start + _GROUP] for start in range(0, len(members), _GROUP))
