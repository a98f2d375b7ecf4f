"""Whether a proposal says what another one, or an entry, already says."""

import re
from functools import lru_cache

from memtend.search.catalog import Catalog
from memtend.search.claims import LIGHT_TERMS, claims_of
from memtend.search.fulltext import search
from memtend.search.likeness import Terms, overlap, terms_of
from memtend.search.opposition import opposition
from memtend.search.statements import statements_of

_SAME = 0.7
# Two catchers that read one turn word its point differently.
_SAME_IN_ONE_TURN = 0.4
_COVERED = 0.75
_ENTRIES_COMPARED = 5
_FILLER = LIGHT_TERMS | terms_of("decided decision agreed going forward future stop avoid dont")


def is_repeat(ours: str, theirs: str, *, one_turn: bool = False) -> bool:
    """Whether two texts say the same. A paraphrase with few words in common is missed."""
    shared = overlap(_terms(ours), _terms(theirs))
    return ours == theirs or (
        shared >= (_SAME_IN_ONE_TURN if one_turn else _SAME) and not _differ(ours, theirs)
    )


def is_known(catalog: Catalog, text: str) -> bool:
    """Whether a live entry, or a line of an index, says it."""
    terms = _terms(text)
    for hit in search(catalog, text, _ENTRIES_COMPARED) if terms else ():
        body = catalog.body(hit.path)
        statements = statements_of(hit.description, body)
        covering = [
            said
            for said in (*statements, *re.split(r"(?<=[.!?])\s|\n", body))
            if len(terms & terms_of(said)) >= _COVERED * len(terms)
        ]
        if _holds_facts(catalog, hit.path) and any(not _differ(text, said) for said in covering):
            return True
    return False


def _holds_facts(catalog: Catalog, path: str) -> bool:
    """Whether what the file says lasts. A handoff is soon replaced, so it does not count."""
    entry = catalog.entry(path)
    return entry is not None and entry.kind in ("entry", "index") and not entry.superseded


@lru_cache(maxsize=16_384)
def _terms(text: str) -> Terms:
    return terms_of(text) - _FILLER


def _differ(ours: str, theirs: str) -> bool:
    """Whether like-worded texts are opposites, or give different names or numbers."""
    our_claims, their_claims = claims_of(ours), claims_of(theirs)
    return bool(
        opposition(our_claims, their_claims)
        or (_particulars(ours) - _terms(theirs) and _particulars(theirs) - _terms(ours))
    )


def _particulars(text: str) -> Terms:
    """Its numbers and capitalised words."""
    words = re.findall(r"\w+", text)
    return _terms(" ".join(word for word in words if word[0].isupper() or word[0].isdigit()))
