"""Finding the entries that already say what a text says."""

from memtend.folder.entry import Entry
from memtend.search.catalog import Catalog
from memtend.search.fulltext import search
from memtend.search.likeness import ALIKE, Wording, likeness, terms_of

_CANDIDATES = 10


def near_duplicates(catalog: Catalog, title: str, body: str, limit: int = 3) -> list[Entry]:
    """Live entries in mostly the same words, closest first. `title` is name and description."""
    ours = Wording(terms_of(title), terms_of(body))
    scored = []
    for hit in search(catalog, f"{title}\n{body}", _CANDIDATES):
        entry = catalog.entry(hit.path)
        if entry and entry.kind == "entry":
            scored.append((likeness(ours, wording_of(entry, catalog.body(entry.path))), entry))
    scored.sort(key=lambda pair: pair[0], reverse=True)
    return [entry for score, entry in scored[:limit] if score >= ALIKE]


def wording_of(entry: Entry, body: str) -> Wording:
    return Wording(terms_of(f"{entry.name} {entry.description}"), terms_of(body))
