"""Which entries are close to each other in meaning."""

import math
from collections.abc import Iterator

import numpy as np

from memtend.search.catalog import Catalog
from memtend.search.schema import path_of
from memtend.search.semantic.model import WIDTH, Vectors

_GROUP = 500
_GROUPS_JOINED = 2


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
