"""A synthesis as Markdown, to be read in a minute. What to do comes first, then why."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from memtend.base.characters import counted
from memtend.history.reports import FORMAT, literal, report_file
from memtend.store.store import Store
from memtend.synthesis.observations import (
    FOUND_BY_RULES,
    Evidence,
    Gap,
    Pattern,
    Remark,
    sessions_in,
)
from memtend.synthesis.recommendations import Recommendation, recommendations
from memtend.synthesis.topics import (
    CHART_WEEKS,
    ENOUGH_SESSIONS,
    REMARK,
    Series,
    Tally,
    Topics,
    Trend,
    chart,
    trend_of,
)
from memtend.synthesis.week import Week

_MOST_ITEMS = 8
_MOST_EVIDENCE = 3
_MOST_SKIPPED = 5
_WORTH_A_CHART = 3
_OPENERS = {
    "session": "memtend sessions show",
    "audit": "memtend audit show",
    "entry": "memtend show",
    "commit": "git show",
}
_KINDS = {"correction": "You said", "decision": "Decided", "commands": "Ran", "error": "Ran into"}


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
        is_counted = known[id].kind in FOUND_BY_RULES or seen.week == label
        if is_counted and label in counts[id] and known[id].is_pattern:
            pattern = topics.pattern(known[id], seen)
            series = [
                None if total is None else _count(pattern, each, counts[id])
                for each, total in zip(span, sessions, strict=True)
            ]
            if trend := trend_of(series, sessions, known=id in earlier):
                tracked.append(TrackedPattern(**vars(pattern), id=id, trend=trend, series=series))
    return sorted(tracked, key=lambda each: (each.kind != "error", -each.confidence))


def _count(pattern: Pattern, week: Week, counted: dict[str, int]) -> int:
    """Its sessions in a week: as counted then or, before it was first found, by its evidence."""
    cited = sessions_in(each for each in pattern.evidence if week.holds(each.time))
    return counted.get(week.label, cited)


def render(synthesis: Synthesis) -> str:
    header = f"---\nformat: {FORMAT}\nweek: {synthesis.week.label}\n---"
    return f"{header}\n\n{render_body(synthesis)}\n\n"


def render_body(synthesis: Synthesis) -> str:
    week = synthesis.week
    sections = {
        "Recommendations": list(_recommendations(synthesis)),
        "Since you decided": list(_follow_ups(synthesis)),
        "Patterns": list(_patterns(synthesis)),
        "Gaps": list(_gaps(synthesis)),
        "Across weeks": list(_across_weeks(synthesis)),
        "A model's remarks": [
            line
            for remark in synthesis.remarks
            for line in (f"- {literal(remark.text)}", *_evidence(remark.evidence))
        ],
        "Not read": list(_skipped(synthesis.tally.skipped.splitlines())),
    }
    parts = [
        f"# {week.label}: {_day(week.start)} to {_day(week.end - 1)}",
        _summary(synthesis),
        *(f"## {title}\n\n" + "\n".join(lines) for title, lines in sections.items() if lines),
    ]
    return "\n\n".join(parts)


def opener(evidence: Evidence) -> str:
    """The shell command that shows this evidence in full."""
    return f"{_OPENERS[evidence.source]} {evidence.reference}"


def _summary(synthesis: Synthesis) -> str:
    tally = synthesis.tally
    counts = {
        "session": tally.sessions,
        "audit record": tally.records,
        "memory change": tally.changes,
        "commit": tally.commits,
    }
    held = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    if synthesis.is_thin:
        return f"A thin week, with too little to show a trend: {held or 'nothing was recorded'}."
    return f"{held}." if synthesis.patterns else f"{held}. Nothing repeated often enough to report."


def _recommendations(synthesis: Synthesis) -> Iterator[str]:
    waiting = [each for each in synthesis.recommendations if each.state == "open"]
    for each in waiting[:_MOST_ITEMS]:
        older = f"; last found in {each.week}" if each.week != synthesis.week.label else ""
        yield f"- {_headline(each)}"
        yield f"  (readiness {each.readiness}, impact {each.impact}, risk {each.risk}{older})"
    yield from _rest(waiting, "`memtend recommendations`")
    if waiting:
        verbs = (
            "accept|dismiss|procedure" if any(r.is_pattern for r in waiting) else "accept|dismiss"
        )
        yield f"\nDecide with `memtend recommendations {verbs} ID`."


def _follow_ups(synthesis: Synthesis) -> Iterator[str]:
    for each in synthesis.recommendations:
        if each.state in ("accepted", "done") and (seen := synthesis.follow_ups.get(each.id)):
            yield f"- {_headline(each)}"
            yield f"  ({literal(seen)})"


def _headline(each: Recommendation) -> str:
    return f"**#{each.id} {each.action}:** {literal(each.subject)}{_mark(each.by_model)}"


def _patterns(synthesis: Synthesis) -> Iterator[str]:
    advised = {each.id for each in synthesis.recommendations}
    shown = [each for each in synthesis.patterns if each.id not in _dismissed(synthesis)]
    for each in shown[:_MOST_ITEMS]:
        total, now = sessions_in(each.evidence), each.series[-1]
        part = "" if now == total else f", {now} this week"
        facts = f"{counted(total, 'session')}{part}, confidence {each.confidence:.0%}"
        yield f"- **#{each.id} {_KINDS[each.kind]}:** {literal(each.text)}{_mark(each.by_model)}"
        held = "" if each.id in advised else "; memory has it already"
        yield f"  ({facts}, {_course(each)}{held})"
        yield from _evidence(each.evidence, already_said=None if each.steps else each.text)
    yield from _rest(shown, "`memtend synthesize --json`")


def _gaps(synthesis: Synthesis) -> Iterator[str]:
    shown = [each for each in synthesis.gaps if each.id not in _dismissed(synthesis)]
    for each in shown[:_MOST_ITEMS]:
        yield f"- **#{each.id}** {literal(each.text)}"
        yield from _evidence(each.evidence, already_said=each.text)
    yield from _rest(shown, "`memtend synthesize --json`")


def _across_weeks(synthesis: Synthesis) -> Iterator[str]:
    for each in synthesis.receding[:_MOST_ITEMS]:
        yield f"- **#{each.id}** {literal(each.text)} ({_course(each)})"
    for name, series in (("Sessions", synthesis.sessions), ("Commits", synthesis.commits)):
        if _is_chartable(series):
            figures = ", ".join("?" if value is None else f"{value}" for value in series)
            yield f"- {name} a week: {chart(series)} ({figures})"


def _skipped(reasons: Sequence[str]) -> Iterator[str]:
    yield from (f"- {literal(reason)}" for reason in reasons[:_MOST_SKIPPED])
    yield from _rest(reasons, "`memtend synthesize --json`", _MOST_SKIPPED)


def _evidence(evidence: Sequence[Evidence], already_said: str | None = "") -> Iterator[str]:
    """List the latest pieces. A quote is left out if `already_said` holds it, or is None."""
    for each in evidence[-_MOST_EVIDENCE:]:
        words = each.quote.casefold().rstrip(".!")
        is_news = already_said is not None and words not in already_said.casefold()
        quote = f" “{literal(each.quote)}”" if is_news else ""
        day = f"{_day(each.time)}{quote}: " if each.time else ""
        yield f"  - {day}{literal(f'`{opener(each)}`')}"


def _rest(items: Sequence[object], where: str, shown: int = _MOST_ITEMS) -> Iterator[str]:
    if len(items) > shown:
        yield f"- and {len(items) - shown} more, in {where}"


def _dismissed(synthesis: Synthesis) -> set[int]:
    return {each.id for each in synthesis.recommendations if each.state == "dismissed"}


def _course(pattern: TrackedPattern) -> str:
    has_past = any(pattern.series[:-1])
    return f"{pattern.trend} {chart(pattern.series)}" if has_past else pattern.trend


def _is_chartable(series: Series) -> bool:
    measured = [value for value in series if value is not None]
    return len(measured) > 1 and max(measured) >= _WORTH_A_CHART


def _mark(by_model: bool) -> str:
    return " *(a model's claim)*" if by_model else ""


def _day(moment: float) -> str:
    day = datetime.fromtimestamp(moment)
    return f"{day:%a} {day.day} {day:%b}"
