"""A week's synthesis, put together from what history keeps."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from memtend.history.reports import report_file
from memtend.learning.observations import Gap, Pattern, Remark, sessions_in
from memtend.learning.recommendations import Recommendation, recommendations
from memtend.learning.topics import REMARK, Tally, Topics
from memtend.learning.trends import CHART_WEEKS, ENOUGH_SESSIONS, Series, Trend, trend_of
from memtend.learning.week import Week
from memtend.store.store import Store


@dataclass(frozen=True, kw_only=True)
class TrackedPattern(Pattern):
    """`id` is also its recommendation's. `series` counts its sessions, week by week."""

    id: int
    trend: Trend
    series: Series


@dataclass(frozen=True, kw_only=True)
class TrackedGap(Gap):
    id: int


@dataclass(frozen=True)
class Synthesis:
    """`receding` are earlier patterns, now fading or gone. `follow_ups` go by recommendation.

    Each series ends with this week, and holds None for a week that was not measured.
    """

    week: Week
    path: Path
    tally: Tally
    sessions: Series
    commits: Series
    patterns: list[TrackedPattern]
    receding: list[TrackedPattern]
    gaps: list[TrackedGap]
    remarks: list[Remark]
    recommendations: list[Recommendation]
    follow_ups: dict[int, str]

    @property
    def is_thin(self) -> bool:
        return self.tally.sessions < ENOUGH_SESSIONS


def load_synthesis(store: Store, week: Week) -> Synthesis:
    """Trends are worked out here, so that weeks can be synthesized in any order."""
    topics = Topics(store.history.database)
    tallies, known = topics.tallies(), topics.all()
    span = [week.shifted(-back) for back in reversed(range(CHART_WEEKS))]
    span = [each for each in span if each >= min(tallies)]
    sessions = [tallies[each].sessions if each in tallies else None for each in span]
    tracked = _track(topics, span, sessions)
    sighted = topics.sightings("week = ?", week.label)
    found = {seen.topic: seen for seen in sighted if seen.found}
    return Synthesis(
        week,
        report_file(store.home, week.label),
        tallies[week],
        sessions,
        [tallies[each].commits if each in tallies else None for each in span],
        [each for each in tracked if each.id in found],
        [
            each
            for each in tracked
            if each.id not in found
            and each.trend in ("fading", "gone")
            and known[each.id].state != "dismissed"
        ],
        [
            TrackedGap(**vars(topics.gap(known[id], seen)), id=id)
            for id, seen in found.items()
            if known[id].is_gap
        ],
        [
            Remark(seen.text, topics.evidence(seen))
            for id, seen in found.items()
            if known[id].kind == REMARK
        ],
        recommendations(store, week),
        {seen.topic: seen.follow_up for seen in sighted if seen.follow_up},
    )


def _track(topics: Topics, span: list[Week], sessions: Series) -> list[TrackedPattern]:
    """The patterns that were looked for in the span's last week, each with its series and trend."""
    label = span[-1].label
    counts: dict[int, dict[str, int]] = defaultdict(dict)
    for seen in topics.sightings("week BETWEEN ? AND ?", span[0].label, label):
        counts[seen.topic][seen.week] = seen.sessions
    earlier = {seen.topic for seen in topics.sightings("found AND week > '' AND week < ?", label)}
    known, tracked = topics.all(), []
    for id, seen in topics.latest(label).items():
        # What was not looked for in this week cannot be called gone.
        if label in counts[id] and known[id].is_pattern:
            pattern = topics.pattern(known[id], seen)
            series = [
                None if total is None else _count(pattern, each, counts[id])
                for each, total in zip(span, sessions, strict=True)
            ]
            if trend := trend_of(series, sessions, known=id in earlier):
                tracked.append(TrackedPattern(**vars(pattern), id=id, trend=trend, series=series))
    return sorted(tracked, key=lambda each: -each.confidence)


def _count(pattern: Pattern, week: Week, counted: dict[str, int]) -> int:
    """Its sessions in a week: as counted then or, before it was first found, by its evidence."""
    cited = sessions_in(each for each in pattern.evidence if week.holds(each.time))
    return counted.get(week.label, cited)
