"""Commitments whose day has passed, with no sign that they were kept."""

import re
import time
from collections.abc import Iterator
from datetime import date

from memtend.base.clock import YEAR
from memtend.learning.activities import Mention
from memtend.learning.gaps.due_dates import due_date
from memtend.learning.material import Material
from memtend.learning.observations import Gap
from memtend.learning.week import Week
from memtend.search.likeness import Terms, terms_of
from memtend.sessions.catching import cues
from memtend.sessions.catching.candidates import Candidates
from memtend.sessions.catching.prose import wording
from memtend.store.store import Store
from memtend.text.gist import gist_of

_SAME_SUBJECT = 0.6
_PROMISES = [cue.pattern for cue in cues.CUES if cue.kind == "commitment"]
_AGENT_PROMISE = re.compile(
    r"\b(?:will|must|to do|todo|promised|committed to)\b.{3,160}\b(?:by|before)\b"
)
_DONE = re.compile(r"\b(?:done|sent|wrote|written|made|gave|paid|is (?:out|live)|\w{2,}[^e\W]ed)\b")
_NOT_DONE = re.compile(
    r"n't\b|\b(?:not|never|still|yet|will|need|needs|todo|promised|started|postponed|delayed|wip)\b"
    r"|'ll\b|\?"
)
_OF_ANY_PROMISE = terms_of(
    """promised committed owe deadline due today tonight tomorrow week month end eod eow eom send
    ready finish deliver give latest monday tuesday wednesday thursday friday saturday sunday
    january february march april june july august september october november december"""
)


def overdue(store: Store, material: Material, week: Week) -> Iterator[Gap]:
    """The unkept promises whose day falls within the material. Earlier ones cannot be judged."""
    now = min(week.end, time.time())
    first, today = date.fromtimestamp(material.since), date.fromtimestamp(now)
    later: list[Terms] = []
    deeds: list[tuple[float, Terms]] | None = None
    for promise in sorted(_promises(store, material), key=lambda it: -it.time):
        subject = _subject(promise.text)
        due = due_date(promise.text, date.fromtimestamp(promise.time))
        # The latest word on a subject holds, so a date that was moved is not missed.
        if (
            promise.time >= now
            or not due
            or not subject
            or any(_covers(it, subject) for it in later)
        ):
            continue
        later.append(subject)
        if first <= due < today:
            deeds = list(_deeds(material)) if deeds is None else deeds
            if not any(promise.time < when < now and _covers(it, subject) for when, it in deeds):
                evidence = promise.evidence()
                text = f"Due on {due}, with no sign that it was done: “{evidence.quote}”"
                yield Gap("overdue", text, (evidence,), subject=f"{due} {evidence.quote}")


def _promises(store: Store, material: Material) -> Iterator[Mention]:
    dismissed = set()
    for it in Candidates(store.history.database).sayings(material.until - YEAR, material.until):
        reference = f"{it.session}#{it.uuid}"
        if it.kind == "commitment" and it.state == "rejected":
            dismissed.add(reference)
        elif it.kind == "commitment":
            yield Mention(it.text, it.time, "session", reference, it.session)
    said = (mention for activity in material.activities for mention in activity.said)
    yield from (it for it in said if it.reference not in dismissed and _is_promise(it.text))
    for record in material.records:
        for text in (*(it.text for it in record.decisions), *(it.text for it in record.notes)):
            if _AGENT_PROMISE.search(text.lower()):
                yield Mention(text, record.time, "audit", record.reference, record.session)


def _is_promise(sentence: str) -> bool:
    words = wording(sentence)
    is_promise = any(cue.search(words) for cue in _PROMISES)
    return is_promise and not cues.QUESTION.search(words) and not cues.DOUBT.search(words)


def _deeds(material: Material) -> Iterator[tuple[float, Terms]]:
    """When each thing was reported as done, and its terms."""
    done = [(commit.time, commit.subject) for commit in material.commits]
    done += [(it.time, text) for it in material.records for text in (it.summary, *it.actions)]
    said = (mention for activity in material.activities for mention in activity.said)
    done += [(it.time, it.text) for it in said if _DONE.search(it.text.lower())]
    return (
        (when, gist_of(text).terms) for when, text in done if not _NOT_DONE.search(wording(text))
    )


def _subject(promise: str) -> Terms:
    gist = gist_of(promise)
    terms = (gist.telling - _OF_ANY_PROMISE) or (gist.terms - _OF_ANY_PROMISE)
    return frozenset(term for term in terms if not term[0].isdigit())


def _covers(terms: Terms, subject: Terms) -> bool:
    return len(terms & subject) >= min(_SAME_SUBJECT * len(subject), 3)
