"""Ranked full-text search that takes anything: a word, a sentence, a pasted log."""

from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import TYPE_CHECKING

from memtend.base.characters import one_line
from memtend.folder.entry import Entry
from memtend.folder.layout import Kind
from memtend.search.catalog import Catalog
from memtend.search.hits import EVERYTHING, Filter, Hit, hit
from memtend.search.passages import best_passage, shortened_at_word
from memtend.text.words import Query, word_queries

if TYPE_CHECKING:
    from memtend.search.semantic.meaning import Meaning

SNIPPET_LENGTH = 200

# An index, a handoff or a journal touches on many things, so it has to fit better than an entry.
_DOCUMENT_WEIGHT = 0.5
_LEAST_CLOSENESS = 0.6
_FIRST_PAGE = 50


def search(
    catalog: Catalog,
    text: str,
    limit: int = 10,
    where: Filter = EVERYTHING,
    meaning: "Meaning | None" = None,
) -> list[Hit]:
    """The files that hold any of the words in `text` or are close to its `meaning`, best first."""
    terms = Query(text).search_terms
    found: list[tuple[float, Entry]] = []
    entries = 0
    for score, entry in _ranked(catalog, terms, text):
        if entries >= limit:
            break
        if where.matches(entry):
            entries += entry.kind == "entry"
            found.append((weighted(score, entry.kind), entry))
    if meaning and terms:
        found = _with_similar(catalog, found, meaning.closeness(text), where)
    found.sort(key=lambda scored: scored[0], reverse=True)
    return [hit(entry, score, _snippet(catalog, entry, terms)) for score, entry in found[:limit]]


def weighted(score: float, kind: Kind) -> float:
    return score if kind == "entry" else score * _DOCUMENT_WEIGHT


def _ranked(catalog: Catalog, terms: Sequence[str], text: str) -> Iterator[tuple[float, Entry]]:
    """Every file that holds a term, with its BM25 score, best first. Read only what you need."""
    if not terms:
        return
    queries = word_queries(terms, lambda query: catalog.matching(query, 0, 1), text)
    query = " OR ".join(dict.fromkeys(queries.values()))
    skip, count = 0, _FIRST_PAGE
    while True:
        page = catalog.matching(query, skip, count)
        yield from page
        if len(page) < count:
            return
        skip, count = skip + count, count * 20


def _with_similar(
    catalog: Catalog, found: list[tuple[float, Entry]], closeness: dict[int, float], where: Filter
) -> list[tuple[float, Entry]]:
    """Add closeness in meaning to the scores, scaled so that the best match by words has 1."""
    best = max((score for score, _ in found), default=1.0)
    scores = {entry: score / best for score, entry in found}
    for id in nlargest(_FIRST_PAGE, closeness, key=closeness.__getitem__):
        close = closeness[id]
        if (
            close >= _LEAST_CLOSENESS
            and (entry := catalog.entry_by_id(id))
            and where.matches(entry)
        ):
            scores[entry] = scores.get(entry, 0.0) + close
    return [(score, entry) for entry, score in scores.items()]


def _snippet(catalog: Catalog, entry: Entry, terms: Sequence[str]) -> str:
    prose = catalog.prose(entry.path)
    return one_line(
        best_passage(prose, terms, SNIPPET_LENGTH)
        or best_passage("; ".join(entry.when), terms, SNIPPET_LENGTH)
        or shortened_at_word(entry.description or prose.lstrip(), SNIPPET_LENGTH)
    )
