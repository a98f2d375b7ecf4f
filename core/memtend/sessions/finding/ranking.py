"""The sessions that fit a question best, each with its best passage."""

from collections.abc import Mapping
from datetime import date
from heapq import nlargest
from typing import NamedTuple

from memtend.base.database import Database
from memtend.sessions.finding.dates import periods_in
from memtend.sessions.finding.keywords import passage_scores, phrases_of, session_scores, terms_of
from memtend.sessions.finding.schema import SPAN

# Only this many sessions, or as many as were asked for, are looked at passage by passage.
_CANDIDATES = 40
# Beside the session as a whole, where the best counts 1.
_PASSAGE_WEIGHT = 1.0
_DATE_WEIGHT = 1.0
_READ_FOR_DATES = 1_000


class Ranked(NamedTuple):
    score: float
    id: int
    passage: int


def rank(
    database: Database, text: str, allowed: Mapping[int, tuple[float, float]], limit: int
) -> list[Ranked]:
    """`allowed` has the sessions to choose from, with when each started and ended."""
    sessions = database.value("SELECT count(*) FROM sessions")
    terms = terms_of(database, text, sessions)
    whole = session_scores(database, terms, sessions)
    scores = _scaled({id: score for id, score in whole.items() if id in allowed})
    for id, nearness in _near_named_dates(text, allowed).items():
        if id in scores or nearness == 1:
            scores[id] = scores.get(id, 0) + _DATE_WEIGHT * nearness
    # Among equals, the one indexed last.
    candidates = nlargest(max(limit, _CANDIDATES), scores, key=lambda id: (scores[id], id))
    passages = _scaled(passage_scores(database, terms + phrases_of(text, terms), candidates))
    best = _best_of_each(passages)
    ranked = [
        Ranked(
            scores[id] + _PASSAGE_WEIGHT * passages.get(best.get(id, 0), 0),
            id,
            best.get(id, id * SPAN),
        )
        for id in candidates
    ]
    return nlargest(limit, ranked, key=lambda found: (found.score, allowed[found.id]))


def _scaled(scores: dict[int, float]) -> dict[int, float]:
    best = max(scores.values(), default=0) or 1
    return {id: score / best for id, score in scores.items()}


def _best_of_each(passages: dict[int, float]) -> dict[int, int]:
    """By session. Of equal passages the first, and the title only when nothing else fits."""
    order = sorted(passages, key=lambda passage: (passage % SPAN > 0, passages[passage], -passage))
    return {passage // SPAN: passage for passage in order}


def _near_named_dates(text: str, times: Mapping[int, tuple[float, float]]) -> dict[int, float]:
    periods = periods_in(text[:_READ_FOR_DATES], date.today())
    if not periods:
        return {}
    days = {id: tuple(map(date.fromtimestamp, moments)) for id, moments in times.items()}
    nearness = {
        span: max(period.nearness(*span) for period in periods) for span in set(days.values())
    }
    return {id: nearness[span] for id, span in days.items()}
