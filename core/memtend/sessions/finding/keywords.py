"""How well the words of a question fit whole sessions, and the passages within them."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from memtend.base.database import Database
from memtend.sessions.finding.schema import SPAN
from memtend.text.words import neighbours, query_terms, stem, word_queries

# Of a longer question, only the rarest words count.
_MOST_TERMS = 12
_MOST_PHRASES = 6
_PHRASE_WEIGHT = 0.3
# An answer often leaves out words that the turn before it has.
_NEXT_DOOR = 0.6
# A word that nearly every session has takes longest to look up, and changes no order.
_NEGLIGIBLE = 0.03
_BM25 = "-bm25(session_words)"


class Term(NamedTuple):
    """A word or two. `holders` is how many sessions have it."""

    holders: int
    text: str
    weight: float
    query: str


def terms_of(database: Database, text: str, sessions: int) -> list[Term]:
    """The words of `text` that some session has, the rarest first."""
    words = {stem(word): word for word in query_terms(text, or_stop_words=True)}.values()
    any_match = "SELECT 1 FROM session_words WHERE session_words MATCH ? LIMIT 1"
    queries = word_queries(words, lambda query: database.rows(any_match, query), text)
    terms = (_term(database, word, query, sessions) for word, query in queries.items())
    return sorted(term for term in terms if term.holders)[:_MOST_TERMS]


def phrases_of(text: str, terms: list[Term]) -> list[Term]:
    """The pairs of terms that stand side by side in `text`."""
    known = {term.text: term for term in terms}
    pairs = [(known[a], known[b]) for a, b in neighbours(text) if a in known and b in known]
    return sorted(_phrase_of(*pair) for pair in pairs)[:_MOST_PHRASES]


def session_scores(database: Database, terms: list[Term], sessions: int) -> dict[int, float]:
    """BM25 by id, for every session that has a term."""
    scores: dict[int, float] = defaultdict(float)
    select = f"SELECT abs(rowid), {_BM25} FROM session_words WHERE session_words MATCH ?"
    for holders, _, weight, query in terms:
        # FTS5's own rarity, which is zero for a word in half of the sessions, is divided out.
        rarity = max(math.log(max(sessions - holders + 0.5, 0.5) / (holders + 0.5)), 1e-6)
        # Of a session's two parts, the better counts.
        for id, score in dict(sorted(database.rows(select, query))).items():
            scores[id] += weight * score / rarity
    return scores


def passage_scores(database: Database, terms: list[Term], ids: Iterable[int]) -> dict[int, float]:
    """By passage, in these sessions: the weight of the terms in it, and of those right beside."""
    among = json.dumps(list(ids))
    least = _NEGLIGIBLE * max((term.weight for term in terms), default=0)
    holding = [
        (term.weight, _holding(database, term.query, among))
        for term in terms
        if term.weight >= least
    ]
    scores = dict.fromkeys(sorted(set().union(*(passages for _, passages in holding))), 0.0)
    for weight, passages in holding:
        for passage in passages:
            scores[passage] += weight
        beside = {passage + step for passage in passages for step in (-1, 1)} - passages
        for passage in beside & scores.keys():
            scores[passage] += weight * _NEXT_DOOR
    return scores


def _term(database: Database, word: str, query: str, sessions: int) -> Term:
    count = "SELECT count(*) FROM session_words WHERE session_words MATCH ?"
    holders = database.value(count, query)
    return Term(holders, word, math.log((max(sessions, holders) + 1) / (holders + 0.5)), query)


def _phrase_of(first: Term, second: Term) -> Term:
    weight = _PHRASE_WEIGHT * (first.weight + second.weight)
    text, query = f"{first.text} {second.text}", f"{first.query} + {second.query}"
    return Term(min(first.holders, second.holders), text, weight, query)


def _holding(database: Database, query: str, among: str) -> set[int]:
    rows = database.rows(
        "SELECT rowid FROM passage_words WHERE passage_words MATCH ? "
        f"AND rowid / {SPAN} IN (SELECT value FROM json_each(?))",
        *(query, among),
    )
    return {id for (id,) in rows}
