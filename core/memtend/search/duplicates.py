"""Finding the entries that already say what a text says."""

from rapidfuzz import fuzz, process

from memtend.folder.entry import Entry
from memtend.search.catalog import Catalog
from memtend.search.fulltext import search
from memtend.search.words import query_terms

_CANDIDATES = 10
_SAME_WORD = 85
_SAME_FACT = 0.55
# Entries share these whatever they are about.
_TEMPLATE_WORDS = {"why", "how", "apply"}


def near_duplicates(catalog: Catalog, title: str, body: str, limit: int = 3) -> list[Entry]:
    """Live entries in mostly the same words, closest first. `title` is name and description.

    It compares wording, not meaning: a paraphrase escapes it, and a contradiction does not.
    """
    title_words, body_words = _words(title), _words(body)
    scored = []
    for hit in search(catalog, f"{title}\n{body}", _CANDIDATES):
        entry = catalog.entry(hit.path)
        if entry and entry.kind == "entry":
            titles = _overlap(title_words, _words(f"{entry.name} {entry.description}"))
            bodies = _overlap(body_words, _words(catalog.body(entry.path)))
            # Like titles over unlike bodies are often two parts of a series.
            scored.append((max(bodies, (2 * titles + bodies) / 3), entry))
    scored.sort(key=lambda pair: pair[0], reverse=True)
    return [entry for score, entry in scored[:limit] if score >= _SAME_FACT]


def _words(text: str) -> list[str]:
    return [word for word in query_terms(text) if word not in _TEMPLATE_WORDS]


def _overlap(ours: list[str], theirs: list[str]) -> float:
    """The share of all words that the other side has too, give or take an ending."""
    shared = sum(
        process.extractOne(word, others, scorer=fuzz.ratio, score_cutoff=_SAME_WORD) is not None
        for words, others in ((ours, theirs), (theirs, ours))
        for word in words
    )
    return shared / max(len(ours) + len(theirs), 1)
