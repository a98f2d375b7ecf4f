"""What to do about patterns and gaps, and what the person decided."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

from memtend.base.errors import MemtendError
from memtend.store.store import Store
from memtend.synthesis.observations import Evidence, sessions_in
from memtend.synthesis.topics import ADVICE, ORIGIN, Sighting, State, Topic, Topics
from memtend.synthesis.week import Week

Level = Literal["low", "medium", "high"]
STATES: tuple[State, ...] = get_args(State)
# For how many weeks a topic that is no longer found stays on offer, and is looked for.
WATCHED_WEEKS = 4
NOT_YET = "Not carried out yet."

_LEVELS: tuple[Level, ...] = get_args(Level)
_CONFIDENT = 0.6
_MANY_SESSIONS = 5
# The action, then readiness, impact and risk before the evidence is weighed.
_ADVICE: dict[str, tuple[str, Level, Level, Level]] = {
    "correction": ("Make it a rule", "high", "high", "low"),
    "decision": ("Make it the default", "high", "medium", "medium"),
    "commands": ("Make it a procedure", "high", "medium", "medium"),
    "error": ("Fix the cause, or write down the way round", "high", "high", "low"),
    "ignored-rule": ("Reword or pin the rule", "high", "high", "low"),
    ADVICE: ("Consider", "medium", "medium", "low"),
    "overdue": ("Finish it, or move its date", "high", "medium", "low"),
    "missing-entry": ("Write an entry", "medium", "low", "low"),
    "missing-notes": ("Have them leave each other notes", "medium", "medium", "low"),
}


@dataclass(frozen=True)
class Recommendation:
    """An `action` about a `subject`, the pattern or gap of that `kind` last found in `week`.

    `follow_up` is what a later synthesis saw. `procedure` is the path of the entry made of it.
    """

    id: int
    kind: str
    action: str
    subject: str
    state: State
    readiness: Level
    impact: Level
    risk: Level
    evidence: tuple[Evidence, ...]
    follow_up: str
    week: str
    is_pattern: bool
    by_model: bool
    procedure: str

    @property
    def text(self) -> str:
        return f"{self.action}: {self.subject}"


def recommendations(store: Store, week: Week | None = None) -> list[Recommendation]:
    """Those of the latest synthesis, or as of `week`, and all that were decided on.

    By state, then errors, the readiest, the greatest impact and the least risk first.
    """
    topics = Topics(store.history.database)
    if not (week := week or max(topics.tallies(), default=None)):
        return []
    known = topics.all()
    followed = topics.sightings("follow_up != '' AND week <= ?", week.label)
    follow_ups = {each.topic: each for each in followed}
    listed = [
        (known[id], seen)
        for id, seen in topics.latest(week.label).items()
        if known[id].state != "open" or _is_on_offer(seen, week)
    ]
    made = (_advise(topics, topic, seen, follow_ups.get(topic.id)) for topic, seen in listed)
    return sorted(made, key=_rank)


def recommendation(store: Store, id: int) -> Recommendation:
    topics = Topics(store.history.database)
    topic, seen = topics.all().get(id), topics.latest().get(id)
    if not topic or not seen or topic.kind not in _ADVICE:
        raise MemtendError(
            f"There is no recommendation {id}. `memtend recommendations` lists them."
        )
    followed = topics.sightings("follow_up != '' AND topic = ?", id)
    return _advise(topics, topic, seen, followed[-1] if followed else None)


def set_state(store: Store, id: int, state: State) -> None:
    if state not in STATES:
        raise MemtendError(f"'{state}' is not a state. Give one of {', '.join(STATES)}.")
    with store.history.database.transaction():
        if recommendation(store, id).state != state:
            Topics(store.history.database).decide(id, state)


def state_restorer(store: Store, id: int) -> Callable[[], None]:
    """A function that undoes a later `set_state`, and so keeps the date that follow-ups go by."""
    topics = Topics(store.history.database)
    return partial(topics.decide, id, *topics.decision(id))


def _is_on_offer(seen: Sighting, week: Week) -> bool:
    since = week.shifted(1 - WATCHED_WEEKS)
    return bool(seen.advised) and seen.week != ORIGIN and seen.week >= since.label


def _advise(topics: Topics, topic: Topic, seen: Sighting, later: Sighting | None) -> Recommendation:
    action, readiness, impact, risk = _ADVICE[topic.kind]
    evidence = topics.evidence(seen)
    is_doubtful = topic.is_pattern and (seen.confidence < _CONFIDENT or bool(seen.by_model))
    follow_up = later.follow_up if later and topic.state in ("accepted", "done") else ""
    return Recommendation(
        topic.id,
        topic.kind,
        action,
        seen.text,
        topic.state,
        _moved(readiness, -is_doubtful),
        _moved(impact, sessions_in(evidence) >= _MANY_SESSIONS),
        _moved(risk, seen.by_model),
        evidence,
        follow_up.removeprefix(NOT_YET).lstrip() if topic.state == "done" else follow_up,
        seen.week,
        topic.is_pattern,
        bool(seen.by_model),
        topic.procedure,
    )


def _moved(level: Level, steps: int) -> Level:
    return _LEVELS[min(max(_LEVELS.index(level) + steps, 0), len(_LEVELS) - 1)]


def _rank(each: Recommendation) -> tuple[int, ...]:
    readiness, impact, risk = map(_LEVELS.index, (each.readiness, each.impact, each.risk))
    is_other = each.kind != "error"
    return STATES.index(each.state), is_other, -readiness, -impact, risk, -len(each.evidence)
