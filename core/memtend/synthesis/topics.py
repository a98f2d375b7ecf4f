"""How a pattern stands against earlier weeks, and the small charts that show it.

A topic is one pattern, gap, remark or piece of advice, however its wording drifts. A sighting is a
topic in a week.
"""

import math
import time
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, cast, get_args

from memtend.base.database import Database
from memtend.history.erasure import STILL_ADDED
from memtend.synthesis.observations import Evidence, Gap, GapKind, Pattern, PatternKind
from memtend.synthesis.week import Week

State = Literal["open", "accepted", "done", "dismissed"]
REMARK = "remark"
ADVICE = "advice"
# The `week` of a copy of each topic's first sighting, which no rerun replaces.
ORIGIN = ""


Trend = Literal["new", "back", "growing", "steady", "fading", "gone"]
Series = Sequence[int | None]

CHART_WEEKS = 8
# A week with fewer is thin: that something did not happen in it says nothing.
ENOUGH_SESSIONS = 3

_BARS = "▁▂▃▄▅▆▇█"


class Topic(NamedTuple):
    """It has been in its `state` since `decided`. `procedure` is the entry made of it, if any."""

    id: int
    kind: str
    entry: str
    state: State
    decided: float
    procedure: str

    @property
    def is_pattern(self) -> bool:
        return self.kind in get_args(PatternKind)

    @property
    def is_gap(self) -> bool:
        return self.kind in get_args(GapKind)


class Sighting(NamedTuple):
    """A topic in one week.

    If it was not `found`, it was only counted or followed up in that week. If it is `advised`, it
    gets a recommendation.
    """

    topic: int
    week: str
    sessions: int = 0
    found: bool = False
    advised: bool = False
    by_model: bool = False
    confidence: float = 0.0
    text: str = ""
    steps: str = ""
    follow_up: str = ""
    subject: str = ""


class Tally(NamedTuple):
    """What a week held. `commits` is None where git could not tell; `skipped` has a line each."""

    sessions: int
    records: int
    changes: int
    commits: int | None
    skipped: str = ""


_TOPICS = f"""
    SELECT topics.id, kind, entry,
        iif(made.time >= decided, 'done', state), max(decided, coalesce(made.time, 0)),
        coalesce(made.path, '')
    FROM topics LEFT JOIN changes AS made ON made.id = change AND {STILL_ADDED}
"""


class Topics:
    """The tables of topics, sightings, their evidence and each week's tally."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> dict[int, Topic]:
        return {row[0]: Topic._make(row) for row in self._database.rows(_TOPICS)}

    def add(self, kind: str, entry: str, first: Sighting, evidence: Iterable[Evidence]) -> int:
        id = self._database.run("INSERT INTO topics (kind, entry) VALUES (?, ?)", kind, entry)
        self.put(first._replace(topic=id, week=ORIGIN), evidence)
        return id

    def decide(self, id: int, state: State, moment: float | None = None) -> None:
        sql = "UPDATE topics SET state = ?, decided = ? WHERE id = ?"
        self._database.run(sql, state, time.time() if moment is None else moment, id)

    def decision(self, id: int) -> tuple[State, float]:
        """What `decide` was last given, whether or not a procedure was made since."""
        [(state, moment)] = self._database.rows(
            "SELECT state, decided FROM topics WHERE id = ?", id
        )
        return state, moment

    def link_procedure(self, id: int, operation: int, path: str) -> None:
        change = "SELECT id FROM changes WHERE operation = ? AND path = ?"
        sql = f"UPDATE topics SET change = ({change}) WHERE id = ?"
        self._database.run(sql, operation, path, id)

    def sightings(self, condition: str, *parameters: object) -> list[Sighting]:
        """Those that meet an SQL condition, oldest first."""
        sql = f"SELECT * FROM sightings WHERE {condition} ORDER BY week, topic"
        return list(map(Sighting._make, self._database.rows(sql, *parameters)))

    def latest(self, until: str = "9999") -> dict[int, Sighting]:
        """Each topic as it was last found, up to that week, or else as it was first worded."""
        return {each.topic: each for each in self.sightings("found AND week <= ?", until)}

    def put(self, sighting: Sighting, evidence: Iterable[Evidence]) -> None:
        key, slots = (sighting.topic, sighting.week), ", ".join("?" * len(sighting))
        self._database.run(f"INSERT OR REPLACE INTO sightings VALUES ({slots})", *sighting)
        self._database.run("DELETE FROM citations WHERE topic = ? AND week = ?", *key)
        self._database.run_many(
            "INSERT INTO citations VALUES (?, ?, ?, ?, ?, ?, ?)",
            ((*key, *vars(each).values()) for each in evidence),
        )

    def set_follow_up(self, id: int, week: str, text: str) -> None:
        self._database.run(
            """INSERT INTO sightings VALUES (?, ?, 0, 0, 0, 0, 0, '', '', ?, '')
            ON CONFLICT (topic, week) DO UPDATE SET follow_up = excluded.follow_up""",
            id,
            week,
            text,
        )

    def clear(self, week: str) -> None:
        """Drop a week's sightings before a rerun, except a model's, which may not come again."""
        self._database.run(
            "DELETE FROM sightings WHERE week = ? AND NOT (by_model AND found)", week
        )
        self._database.run("UPDATE sightings SET follow_up = '' WHERE week = ?", week)
        kept = "SELECT topic FROM sightings WHERE week = ?1"
        self._database.run(f"DELETE FROM citations WHERE week = ?1 AND topic NOT IN ({kept})", week)

    def evidence(self, sighting: Sighting) -> tuple[Evidence, ...]:
        rows = self._database.rows(
            """SELECT source, reference, time, quote, session FROM citations
            WHERE topic = ? AND week = ? ORDER BY rowid""",
            sighting.topic,
            sighting.week,
        )
        return tuple(Evidence(*row) for row in rows)

    def pattern(self, topic: Topic, seen: Sighting) -> Pattern:
        kind, steps = cast("PatternKind", topic.kind), tuple(seen.steps.splitlines())
        evidence = self.evidence(seen)
        return Pattern(kind, seen.text, seen.confidence, evidence, steps, bool(seen.by_model))

    def gap(self, topic: Topic, seen: Sighting) -> Gap:
        kind = cast("GapKind", topic.kind)
        return Gap(kind, seen.text, self.evidence(seen), topic.entry, seen.subject)

    def tallies(self) -> dict[Week, Tally]:
        """The tally of each week that has a synthesis, oldest first."""
        rows = self._database.rows("SELECT * FROM syntheses ORDER BY week")
        return {Week.parse(week): Tally(*figures) for week, *figures in rows}

    def set_tally(self, week: Week, tally: Tally) -> None:
        sql = "INSERT OR REPLACE INTO syntheses VALUES (?, ?, ?, ?, ?, ?)"
        self._database.run(sql, week.label, *tally)


def trend_of(counts: Series, sessions: Series, *, known: bool) -> Trend | None:
    """How a pattern's last week compares with the one before. None if there is nothing to say.

    Week by week, `counts` has the sessions that showed it and `sessions` has all. `known` is
    whether any earlier week found it. Both the count and the share must move, so a busy or a quiet
    week is not a trend, and a thin week is no proof of absence.
    """
    now, total = counts[-1] or 0, sessions[-1] or 0
    pairs = zip(counts[:-1], sessions[:-1], strict=True)
    earlier = [(n or 0, of) for n, of in pairs if of and (n or of >= ENOUGH_SESSIONS)]
    before, of = earlier[-1] if earlier else (0, 0)
    if not now:
        return "gone" if before and total >= ENOUGH_SESSIONS else None
    if not known or not before:
        return "back" if known else "new"
    if now > before and now * of > before * total:
        return "growing"
    return "fading" if now < before and now * of < before * total else "steady"


def chart(series: Series) -> str:
    """A bar for each week, the lowest for none, and a dot for a week that was not measured."""
    top = max(filter(None, series), default=1)
    return "".join(
        "·" if value is None else _BARS[math.ceil(value / top * (len(_BARS) - 1))]
        for value in series
    )
