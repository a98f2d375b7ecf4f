"""A sketch of each entry: the mean of its words' vectors, kept in the cache.

Plain Python cannot multiply 10,000 vectors while a prompt waits. It can compare their signs, a bit
to each dimension, and then multiply only the likeliest.
"""

import json
from array import array
from collections.abc import Callable, Collection, Iterable, Sequence
from heapq import nsmallest
from operator import mul
from typing import NamedTuple

from memtend.base.database import Database
from memtend.search.catalog import Catalog
from memtend.search.semantic.status import START_LENGTH, UNSKETCHED, count_unsketched
from memtend.search.semantic.table import Table, Vector, direction

# A value is stored in one byte, as a number of these steps. Few are anywhere near a third.
_STEPS = 381
_LARGEST = 127
_BATCH = 200
_LIKELIEST = 100
_SAMPLE = 50
_TYPICAL_DISCOUNT = 0.5


class Cosines(NamedTuple):
    """`by_id` has every entry that is close. `usual` are those of entries taken at random."""

    by_id: dict[int, float]
    usual: list[float]
    entries: int


def sketch_pending(
    catalog: Catalog,
    table: Table,
    limit: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> int:
    """Sketch the entries that are new or changed, the newest first. Returns how many."""
    if not count_unsketched(catalog):
        return 0
    with catalog.database() as database:
        select = f"SELECT id {UNSKETCHED} ORDER BY archived, modified DESC"
        pending = [id for (id,) in database.rows(select)[:limit]]
        database.set_durable(False)
        for start in range(0, len(pending), _BATCH):
            batch = pending[start : start + _BATCH]
            _sketch(database, table, batch)
            if progress:
                progress(start + len(batch), len(pending))
    return len(pending)


def cosines(catalog: Catalog, vector: Vector, also: Collection[int] = ()) -> Cosines:
    """About the cosine of `vector` with the entries nearest to it, and with those in `also`."""
    with catalog.database() as database:
        signs = database.rows("SELECT id, signs FROM sketch_signs")
        stride = max(len(signs) // _SAMPLE, 1)
        sample = _stored(database, (id for id, _ in signs[::stride]))
        if not sample:
            return Cosines({}, [], 0)
        # An entry that is like all the others is also a little like any text.
        scale = _STEPS * len(sample)
        typical = [sum(column) / scale for column in zip(*sample.values(), strict=True)]
        aim = [own - _TYPICAL_DISCOUNT * each for own, each in zip(vector, typical, strict=True)]
        offset = _TYPICAL_DISCOUNT * _dot(typical, typical)
        sketches = sample | _stored(database, {*_likeliest(signs, aim), *also} - sample.keys())
    by_id = {id: _dot(aim, sketch) / _STEPS + offset for id, sketch in sketches.items()}
    return Cosines(by_id, [by_id[id] for id in sample], len(signs))


def _sketch(database: Database, table: Table, ids: list[int]) -> None:
    entries = database.rows(
        "SELECT id, stamp, name || ' ' || description, \"when\", substr(body, 1, ?) "
        "FROM files JOIN texts USING (id) WHERE id IN (SELECT value FROM json_each(?))",
        *(START_LENGTH, json.dumps(ids)),
    )
    made = [(id, stamp, _sketch_of(table, parts)) for id, stamp, *parts in entries]
    with database.transaction():
        for id, stamp, sketch in made:
            # No lock was held meanwhile, so the entry may have changed or gone.
            if database.value("SELECT stamp FROM files WHERE id = ?", id) == stamp:
                signs = _bits(value > 0 for value in sketch).to_bytes(len(sketch) // 8)
                database.run("REPLACE INTO sketches VALUES (?, ?)", id, sketch.tobytes())
                database.run("REPLACE INTO sketch_signs VALUES (?, ?)", id, signs)


def _sketch_of(table: Table, parts: list[str]) -> "array[int]":
    """Each part counts the same, so that a long body does not drown a few cues."""
    vectors = [table.vector(part) for part in parts if part]
    mean = direction(list(map(sum, zip(*vectors, strict=True))))
    return array("b", [max(min(round(value * _STEPS), _LARGEST), -_LARGEST) for value in mean])


def _stored(database: Database, ids: Iterable[int]) -> dict[int, "array[int]"]:
    select = "SELECT id, vector FROM sketches WHERE id IN (SELECT value FROM json_each(?))"
    return {id: array("b", vector) for id, vector in database.rows(select, json.dumps([*ids]))}


def _likeliest(signs: list[tuple[int, bytes]], aim: Vector) -> list[int]:
    """Those whose signs differ least from the aim's, in the half where it is strongest."""
    median = sorted(map(abs, aim))[len(aim) // 2]
    wanted = _bits(value > 0 for value in aim)
    strong = _bits(abs(value) >= median for value in aim)
    number = int.from_bytes
    nearest = nsmallest(
        _LIKELIEST, signs, key=lambda row: ((number(row[1]) ^ wanted) & strong).bit_count()
    )
    return [id for id, _ in nearest]


def _bits(flags: Iterable[bool]) -> int:
    return int("".join(["01"[flag] for flag in flags]), 2)


def _dot(one: Sequence[float], other: Sequence[float]) -> float:
    return float(sum(map(mul, one, other)))
