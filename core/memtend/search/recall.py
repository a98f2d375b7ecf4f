"""The entries that a prompt should bring to mind, and silence when none fits."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import islice, takewhile

from memtend.search.catalog import Catalog
from memtend.search.fulltext import hit, ranked
from memtend.search.hits import Hit
from memtend.search.passages import best_passage, shortened
from memtend.search.words import query_terms

PASSAGE_LENGTH = 500
THRESHOLD = 1.75


def recall(
    catalog: Catalog,
    text: str,
    limit: int = 3,
    *,
    skip: Collection[str] = (),
    rejections: Mapping[str, Sequence[str]] | None = None,
) -> list[Hit]:
    """Entries that fit `text` well, each with its relevant passage as the snippet."""
    terms = query_terms(text)
    # A rare word scores about ln(entries), so this lets one threshold serve stores of any size.
    scale = math.log(max(catalog.count(), 1) + 1)
    fitting = takewhile(lambda scored: scored[0] / scale >= THRESHOLD, ranked(catalog, terms))
    current = (
        (score, entry)
        for score, entry in fitting
        if entry.kind == "entry" and not entry.archived and not entry.superseded_by
        if entry.path not in skip
    )
    return [
        hit(entry, score / scale, _passage(catalog.body(entry.path).strip(), terms))
        for score, entry in islice(current, max(limit, 0))
    ]


def _passage(body: str, terms: Sequence[str]) -> str:
    if len(body) <= PASSAGE_LENGTH:
        return body
    return best_passage(body, terms, PASSAGE_LENGTH) or shortened(body, PASSAGE_LENGTH)
