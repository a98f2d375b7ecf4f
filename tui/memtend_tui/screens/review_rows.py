"""What the three views of Review list."""

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from memtend.audit.record import Record
from memtend.audit.trail import Trail
from memtend.base.characters import counted
from memtend.base.clock import long_age
from memtend.store.store import Store
from memtend.synthesis.observations import Evidence, Remark
from memtend.synthesis.recommendations import Recommendation
from memtend.synthesis.report import TrackedGap, TrackedPattern, load_synthesis
from memtend.synthesis.synthesis import read_synthesis, weeks
from memtend.synthesis.topics import chart
from memtend.synthesis.week import Week
from memtend_tui.untrusted import plain
from memtend_tui.widgets.highlighting import header_length
from memtend_tui.widgets.lists import Item

MODEL_MARK = "a model's claim"


class Claim(NamedTuple):
    title: str
    text: str
    evidence: tuple[Evidence, ...] = ()


Row = Record | Claim | Recommendation


def section(heading: str, rows: Iterable[Item[Row]]) -> list[Item[Row]]:
    """Nothing, if there are no rows."""
    items = list(rows)
    return [Item(first.value, heading, heading=True) for first in items[:1]] + items


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def cited(evidence: Sequence[Evidence], claim: str) -> str:
    lines = [_citation(each, claim) for each in evidence]
    return "\n".join(["## Evidence", *lines]) if lines else ""


def without_header(text: str) -> str:
    """Its fields are on the screen already, and would fill a small pane."""
    lines = text.splitlines()
    return "\n".join(lines[header_length(lines) :]).strip()


def place_of(piece: Evidence) -> str:
    if piece.source == "audit":
        return piece.reference.rpartition("/")[2].removesuffix(".md")
    return piece.reference if piece.source == "entry" else f"{piece.source} {piece.reference[:8]}"


def _citation(piece: Evidence, claim: str) -> str:
    age = f", {long_age(piece.time)}" if piece.time else ""
    quote = "" if piece.quote in claim else f"\n  “{plain(piece.quote)}”"
    return f"- {place_of(piece)}{age}{quote}"


def synthesis_items(store: Store, week: Week) -> list[Item[Row]]:
    if week not in weeks(store):
        return []
    found = load_synthesis(store, week)
    report = Claim("Report", without_header(read_synthesis(store, week)))
    pace = {"session": found.sessions, "commit": found.commits}
    charts = [
        f"{chart(series)} {counted(series[-1] or 0, noun)}"
        for noun, series in pace.items()
        if any(series)
    ]
    title = "The whole report" + ": a thin week" * found.is_thin
    dismissed = {each.id for each in found.recommendations if each.state == "dismissed"}
    return [
        Item(report, title, detail=" · ".join(charts)),
        *section("patterns", (_pattern(e) for e in found.patterns if e.id not in dismissed)),
        *section("gaps", (_gap(each) for each in found.gaps if each.id not in dismissed)),
        *section("fading or gone", map(_pattern, found.receding)),
        *section("a model's remarks", map(_remark, found.remarks)),
    ]


def _pattern(pattern: TrackedPattern) -> Item[Row]:
    course = f"{chart(pattern.series)} {pattern.trend}"
    facts = [MODEL_MARK] * pattern.by_model + [
        counted(pattern.series[-1] or 0, "session"),
        pattern.kind,
    ]
    counts = ", ".join("?" if count is None else str(count) for count in pattern.series)
    text = paragraphs(
        pattern.text,
        f"This is {MODEL_MARK}." * pattern.by_model,
        f"{course} · confidence {pattern.confidence:.0%}\nSessions, week by week: {counts}",
        cited(pattern.evidence, pattern.text),
    )
    claim = Claim(f"#{pattern.id} {pattern.kind}", text, pattern.evidence)
    return Item(claim, pattern.text, course, " · ".join(facts))


def _gap(gap: TrackedGap) -> Item[Row]:
    kind = gap.kind.replace("-", " ")
    claim = Claim(
        f"#{gap.id} {kind}", paragraphs(gap.text, cited(gap.evidence, gap.text)), gap.evidence
    )
    return Item(claim, gap.text, kind, gap.entry)


def _remark(remark: Remark) -> Item[Row]:
    claim = Claim(
        MODEL_MARK, paragraphs(remark.text, cited(remark.evidence, remark.text)), remark.evidence
    )
    return Item(claim, remark.text, MODEL_MARK)


def queue_items(advice: Sequence[Recommendation]) -> list[Item[Row]]:
    by_state = groupby(advice, lambda each: each.state)
    return [item for state, group in by_state for item in section(state, map(_advice_item, group))]


def advice_text(advice: Recommendation) -> str:
    levels = f"Readiness {advice.readiness} · impact {advice.impact} · risk {advice.risk}"
    facts = [
        f"Since you decided: {advice.follow_up}" if advice.follow_up else "",
        f"Its procedure is {advice.procedure}" if advice.procedure else "",
        f"This is {MODEL_MARK}." if advice.by_model else "",
        f"{levels} · last found in {advice.week}",
    ]
    return paragraphs(
        f"# {advice.action}\n{advice.subject}",
        "\n".join(filter(None, facts)),
        cited(advice.evidence, advice.subject),
    )


def _advice_item(advice: Recommendation) -> Item[Row]:
    detail = advice.follow_up or advice.procedure or advice.action
    return Item(
        advice, advice.subject, f"#{advice.id}" + f" {MODEL_MARK}" * advice.by_model, detail
    )


def trail_items(trail: Trail) -> list[Item[Row]]:
    ordered = sorted(trail.records, key=lambda each: (-_day(each).toordinal(), each.agent))
    items: list[Item[Row]] = []
    for day, records in groupby(ordered, _day):
        items += section(f"{day:%A} {day.day} {day:%B}", map(_record_item, records))
    skipped: list[Item[Row]] = [
        Item(Claim(reference, f"{cause}\n\n`memtend audit validate` says more."), reference)
        for reference, cause in trail.problems
    ]
    return items + section("could not be read", skipped)


def _day(record: Record) -> date:
    return date.fromtimestamp(record.time)


def _record_item(record: Record) -> Item[Row]:
    parts = {"decision": record.decisions, "note": record.notes, "error": record.errors}
    counts = [counted(len(found), name) for name, found in parts.items() if found]
    # An automatic summary begins with the activity.
    summary = record.summary.removeprefix(f"{record.activity}: ")
    detail = " · ".join(filter(None, [*counts, summary]))
    return Item(record, record.activity, record.agent, detail, record.time)
