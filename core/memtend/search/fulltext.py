"""Ranked full-text search that takes anything: a word, a sentence, a pasted log."""

from collections.abc import Iterator, Sequence

from memtend.base.text import one_line
from memtend.folder.entry import Entry
from memtend.search.catalog import Catalog
from memtend.search.filters import Filter
from memtend.search.hits import Hit
from memtend.search.passages import best_passage, shortened
from memtend.search.words import is_cjk, query_terms

SNIPPET_LENGTH = 200

# An index, a handoff or a journal touches on many things, so it has to fit better than an entry.
_DOCUMENT_WEIGHT = 0.5
_FIRST_PAGE = 50
_EVERYTHING = Filter()


def search(catalog: Catalog, text: str, limit: int = 10, where: Filter = _EVERYTHING) -> list[Hit]:
    """The files that hold any of the words in `text`, best first."""
    terms = query_terms(text, or_stop_words=True)
    found: list[tuple[float, Entry]] = []
    entries = 0
    for score, entry in ranked(catalog, terms):
        if entries >= limit:
            break
        if where.matches(entry):
            entries += entry.kind == "entry"
            found.append((score if entry.kind == "entry" else score * _DOCUMENT_WEIGHT, entry))
    found.sort(key=lambda scored: scored[0], reverse=True)
    return [hit(entry, score, _snippet(catalog, entry, terms)) for score, entry in found[:limit]]


def ranked(catalog: Catalog, terms: Sequence[str]) -> Iterator[tuple[float, Entry]]:
    """Every file that holds a term, with its BM25 score, best first. Read only what you need."""
    if not terms:
        return
    # Terms are letters and digits, so inside quotes none of them can act as syntax.
    query = " OR ".join(f'"{term}"' + "*" * (len(term) == 1 and is_cjk(term)) for term in terms)
    skip, count = 0, _FIRST_PAGE
    while True:
        page = catalog.matching(query, skip, count)
        yield from page
        if len(page) < count:
            return
        skip, count = skip + count, count * 20


def hit(entry: Entry, score: float, snippet: str) -> Hit:
    return Hit(entry.path, entry.name, entry.description, entry.type, score, snippet)


def _snippet(catalog: Catalog, entry: Entry, terms: Sequence[str]) -> str:
    prose = catalog.prose(entry.path)
    return one_line(
        best_passage(prose, terms, SNIPPET_LENGTH)
        or shortened(entry.description or prose.lstrip(), SNIPPET_LENGTH)
    )
