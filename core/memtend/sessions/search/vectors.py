"""The meaning of sessions: a vector for each stretch of talk, and one for the gist of them all."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from memtend.base.database import Database
from memtend.search.semantic.model import Vectors, direction, embed
from memtend.search.semantic.status import WIDTH
from memtend.sessions.search.schema import SPAN, passage_range

# Short turns are joined up to this length, since "yes, do that" means nothing alone.
_STRETCH_LENGTH = 300
# The model takes some milliseconds for each. Words find the rest of a long session.
_MOST_STRETCHES = 48
_STORED_AS = np.float16


class Closest(NamedTuple):
    """A session's stretch that is closest to a question, and how close its gist is."""

    passage: int
    cosine: float
    gist: float


def embed_sessions(
    database: Database, ids: list[int], progress: Callable[[int, int], None] | None
) -> None:
    for done, id in enumerate(ids, 1):
        if stretches := _spread(list(_stretches(database, id))):
            vectors = embed([text for _, text in stretches])
            passages = json.dumps([passage for passage, _ in stretches])
            # No lock is held while the model runs, so the session may have been replaced or gone.
            database.run(
                "REPLACE INTO vectors SELECT id, ?, ?, ? FROM sessions WHERE id = ?",
                *(_stored(direction(vectors)), passages, _stored(vectors), id),
            )
        if progress:
            progress(done, len(ids))


class Question:
    def __init__(self, database: Database, text: str) -> None:
        self._database = database
        self._vector = embed([text])[0]
        rows = database.rows("SELECT id, gist FROM vectors INDEXED BY gists")
        cosines = self._cosines(b"".join(gist for _, gist in rows)).tolist()
        self.gists: dict[int, float] = dict(zip((id for id, _ in rows), cosines, strict=True))

    def closest(self, ids: Iterable[int]) -> dict[int, Closest]:
        """For those of these sessions that have vectors."""
        rows = self._database.rows(
            "SELECT id, passages, stretches FROM vectors "
            "WHERE id IN (SELECT value FROM json_each(?))",
            json.dumps([id for id in ids if id in self.gists]),
        )
        found = {}
        for id, passages, stretches in rows:
            cosines = self._cosines(stretches)
            best = int(cosines.argmax())
            found[id] = Closest(json.loads(passages)[best], float(cosines[best]), self.gists[id])
        return found

    def _cosines(self, stored: bytes) -> Vectors:
        matrix = np.frombuffer(stored, _STORED_AS).reshape(-1, WIDTH).astype(np.float32)
        return np.asarray(matrix @ self._vector)


def _stretches(database: Database, id: int) -> Iterator[tuple[int, str]]:
    """The session's talk in stretches, each with its first passage's id. The title is the first."""
    rows = database.rows(
        "SELECT id, text FROM passages WHERE id BETWEEN ? AND ? AND role != 'tool'",
        *passage_range(id),
    )
    first, stretch = id * SPAN, ""
    for passage, text in rows:
        if passage != first and (first % SPAN == 0 or len(stretch + text) > _STRETCH_LENGTH):
            yield first, stretch
            first, stretch = passage, ""
        stretch = f"{stretch} {text}"
    if rows:
        yield first, stretch


def _spread(stretches: list[tuple[int, str]]) -> list[tuple[int, str]]:
    count = min(len(stretches), _MOST_STRETCHES)
    return [stretches[number * len(stretches) // count] for number in range(count)]


def _stored(vectors: Vectors) -> bytes:
    return vectors.astype(_STORED_AS).tobytes()
