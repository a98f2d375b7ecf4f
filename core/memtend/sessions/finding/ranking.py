"""The sessions that fit a question best, each with its best passage."""

from collections.abc import Collection, Mapping
from datetime import date
from heapq import nlargest
from typing import TYPE_CHECKING, NamedTuple

from memtend.base.database import Database
from memtend.sessions.finding.dates import periods_in
from memtend.sessions.finding.keywords import passage_scores, phrases_of, session_scores, terms_of
from memtend.sessions.finding.meaning import understand
from memtend.sessions.finding.schema import SPAN

if TYPE_CHECKING:
    from memtend.sessions.finding.vectors import Question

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
