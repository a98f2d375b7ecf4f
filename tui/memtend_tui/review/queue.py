"""Recommendations as rows, state by state."""

from collections.abc import Sequence
from itertools import groupby

from memtend.synthesis.recommendations import Recommendation
from memtend_tui.review.rows import MODEL_MARK, Row, cited, paragraphs, section
from memtend_tui.widgets.items import Item


def queue_items(advice: Sequence[Recommendation]) -> list[Item[Row]]:
    by_state = groupby(advice, lambda each: each.state)
    return [item for state, group in by_state for item in section(state, map(_item, group))]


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


def _item(advice: Recommendation) -> Item[Row]:
    detail = advice.follow_up or advice.procedure or advice.action
    return Item(
        advice, advice.subject, f"#{advice.id}" + f" {MODEL_MARK}" * advice.by_model, detail
    )
