"""A week's synthesis as rows: the whole report, then each thing that it found."""

from memtend.base.characters import counted
from memtend.store.store import Store
from memtend.synthesis.observations import Remark
from memtend.synthesis.report import TrackedGap, TrackedPattern, load_synthesis
from memtend.synthesis.synthesis import read_synthesis, weeks
from memtend.synthesis.topics import chart
from memtend.synthesis.week import Week
from memtend_tui.review.rows import (
    MODEL_MARK,
    Claim,
    Row,
    cited,
    paragraphs,
    section,
    without_header,
)
from memtend_tui.widgets.items import Item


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
