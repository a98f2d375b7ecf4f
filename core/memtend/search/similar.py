"""Finding the entries that already say what a text says, or nearly."""

from collections.abc import Iterator
from typing import NamedTuple

from memtend.folder.entry import Entry
from memtend.search.catalog import Catalog
from memtend.search.fulltext import search
from memtend.text.claims import statements_of, terms_of
from memtend.text.gist import gist_of
from memtend.text.sameness import ALIKE, Wording, adds_name, differ, difference, likeness, restates
from memtend.text.sentences import sentences_of

_CANDIDATES = 10
_MOST_SIMILAR = 3
_ENTRIES_COMPARED = 5
_COVERED = 0.75
# One sentence is all the evidence, so it has to fit better than those of a pattern.
_RESTATED = 0.6


class Similar(NamedTuple):
    """`differing` is its sentence that has another negation, name or number, if any."""

    entry: Entry
    differing: str


def similar_entries(catalog: Catalog, name: str, description: str, body: str) -> list[Similar]:
    """Live entries in mostly the same words, closest first."""
    ours = Wording(terms_of(f"{name} {description}"), terms_of(body))
    scores = {
        entry: likeness(ours, wording_of(entry, catalog.body(entry.path)))
        for entry in _matching(catalog, f"{name} {description}\n{body}", _CANDIDATES)
        if entry.kind == "entry"
    }
    found = []
    for entry in sorted(scores, key=lambda entry: -scores[entry])[:_MOST_SIMILAR]:
        if scores[entry] >= ALIKE:
            theirs = f"{entry.description}\n\n{catalog.body(entry.path)}"
            differing, _ = difference(theirs, f"{description}\n\n{body}") or ("", "")
            found.append(Similar(entry, differing))
    return found


def is_known(catalog: Catalog, text: str) -> bool:
    """Whether a live entry, or a line of an index, says it. A handoff is too soon replaced."""
    terms = gist_of(text).terms
    return any(
        len(terms & gist_of(said).terms) >= _COVERED * len(terms)
        and not (adds_name(text, said) or differ(text, said))
        for entry in (_matching(catalog, text, _ENTRIES_COMPARED) if terms else ())
        if entry.kind in ("entry", "index")
        for said in sentences_of(f"{entry.description}\n\n{catalog.body(entry.path)}")
    )


def rule_for(catalog: Catalog, correction: str) -> tuple[Entry, str] | None:
    """The live entry that says the same, and its sentence that does."""
    found = (
        (entry, statement)
        for entry in _matching(catalog, correction, _ENTRIES_COMPARED)
        if entry.kind == "entry"
        for statement in statements_of(entry.description, catalog.body(entry.path))
        if restates(correction, statement, _RESTATED)
    )
    return next(found, None)


def wording_of(entry: Entry, body: str) -> Wording:
    return Wording(terms_of(f"{entry.name} {entry.description}"), terms_of(body))


def _matching(catalog: Catalog, text: str, limit: int) -> Iterator[Entry]:
    entries = (catalog.entry(hit.path) for hit in search(catalog, text, limit))
    return (entry for entry in entries if entry and not entry.superseded)
