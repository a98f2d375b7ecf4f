"""The sessions that fit a question best, each with its best passage."""

import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import date
from heapq import nlargest
from typing import TYPE_CHECKING, NamedTuple

from memtend.base.database import Database
from memtend.sessions.search.meaning import understand
from memtend.sessions.search.schema import SPAN
from memtend.text.dates import periods_in
from memtend.text.words import Query, stem, word_queries

if TYPE_CHECKING:
    from memtend.sessions.search.vectors import Question

# Of a longer question, only the rarest words count.
_MOST_TERMS = 12
_MOST_PHRASES = 6
_PHRASE_WEIGHT = 0.3
# An answer often leaves out words that the turn before it has.
_NEXT_DOOR = 0.6
# A word that nearly every session has takes longest to look up, and changes no order.
_NEGLIGIBLE = 0.03
_BM25 = "-bm25(session_words)"


# Only this many sessions, or as many as were asked for, are looked at passage by passage.
_CANDIDATES = 40
# Beside the session as a whole, where the best counts 1.
_PASSAGE_WEIGHT = 1.0
_DATE_WEIGHT = 1.0
_STRETCH_WEIGHT = 3.0
_GIST_WEIGHT = 1.5
# For a session that has none of the question's words.
_LEAST_COSINE = 0.3
_READ_FOR_DATES = 1_000
_LATEST_MOMENT = 2**32


class Term(NamedTuple):
    """A word or two. `holders` is how many sessions have it."""

    holders: int
    text: str
    weight: float
    query: str


def terms_of(database: Database, text: str, sessions: int) -> list[Term]:
    """The words of `text` that some session has, the rarest first."""
    words = {stem(word): word for word in Query(text).search_terms}.values()
    any_match = "SELECT 1 FROM session_words WHERE session_words MATCH ? LIMIT 1"
    queries = word_queries(words, lambda query: database.rows(any_match, query), text)
    terms = (_term(database, word, query, sessions) for word, query in queries.items())
    return sorted(term for term in terms if term.holders)[:_MOST_TERMS]


def phrases_of(text: str, terms: list[Term]) -> list[Term]:
    """The pairs of terms that stand side by side in `text`."""
    known = {term.text: term for term in terms}
    pairs = [(known[a], known[b]) for a, b in Query(text).neighbours if a in known and b in known]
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


class Ranked(NamedTuple):
    score: float
    id: int
    passage: int


def rank(
    database: Database, text: str, allowed: Mapping[int, tuple[float, float]], limit: int
) -> list[Ranked]:
    """`allowed` has the sessions to choose from, with when each started and ended."""
    sessions = database.value("SELECT count(*) FROM parts")
    terms = terms_of(database, text, sessions)
    whole = session_scores(database, terms, sessions)
    scores = _scaled({id: score for id, score in whole.items() if id in allowed})
    for id, nearness in _near_named_dates(text, allowed).items():
        if id in scores or nearness == 1:
            scores[id] = scores.get(id, 0) + _DATE_WEIGHT * nearness
    candidates = nlargest(max(limit, _CANDIDATES), scores, key=lambda id: (scores[id], allowed[id]))
    passages = _scaled(passage_scores(database, terms + phrases_of(text, terms), candidates))
    ranked = {id: Ranked(scores[id], id, id * SPAN) for id in candidates}
    for id, passage in _best_of_each(passages).items():
        ranked[id] = Ranked(scores[id] + _PASSAGE_WEIGHT * passages[passage], id, passage)
    if question := understand(database, text):
        ranked = _with_meaning(ranked, question, allowed)
    return nlargest(limit, ranked.values(), key=lambda found: (found.score, allowed[found.id]))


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


def _with_meaning(
    ranked: dict[int, Ranked], question: "Question", allowed: Collection[int]
) -> dict[int, Ranked]:
    gists = {id: cosine for id, cosine in question.gists.items() if id in allowed}
    closest = question.closest({*ranked, *nlargest(_CANDIDATES, gists, key=gists.__getitem__)})
    if not closest:
        return ranked
    gains = {
        id: _STRETCH_WEIGHT * close.cosine + _GIST_WEIGHT * close.gist
        for id, close in closest.items()
    }
    # A session that has no vectors yet is neither helped nor held back.
    usual = sum(gains.values()) / len(gains)
    similar = {
        id: Ranked(0, id, close.passage)
        for id, close in closest.items()
        if close.cosine >= _LEAST_COSINE
    }
    return {
        id: found._replace(score=found.score + gains.get(id, usual))
        for id, found in (similar | ranked).items()
    }


def _scaled(scores: dict[int, float]) -> dict[int, float]:
    best = max(scores.values(), default=0) or 1
    return {id: score / best for id, score in scores.items()}


def _best_of_each(passages: dict[int, float]) -> dict[int, int]:
    """Each session's best passage: the first of equals, and the title only if no other fits."""
    order = sorted(passages, key=lambda passage: (passage % SPAN > 0, passages[passage], -passage))
    return {passage // SPAN: passage for passage in order}


def _near_named_dates(text: str, times: Mapping[int, tuple[float, float]]) -> dict[int, float]:
    periods = periods_in(text[:_READ_FOR_DATES], date.today())
    if not periods:
        return {}
    days = {id: tuple(map(_day_of, moments)) for id, moments in times.items()}
    nearness = {
        span: max(period.nearness(*span) for period in periods) for span in set(days.values())
    }
    return {id: nearness[span] for id, span in days.items()}


def _day_of(moment: float) -> date:
    """A transcript can claim a time that the platform has no date for."""
    return date.fromtimestamp(min(max(moment, 0), _LATEST_MOMENT))
