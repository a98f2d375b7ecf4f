"""The top of a card in words: what is wrong, and the evidence."""

from itertools import islice

from textual.content import Content

from memtend.sweep.findings import Finding, Severity
from memtend_tui.showing import plain
from memtend_tui.sweep.hand import Hand
from memtend_tui.widgets.changes import PAST_TENSES
from memtend_tui.widgets.cursor_list import on_cursor
from memtend_tui.widgets.wrapping import wrap

SEVERITY_COLORS: dict[Severity, str] = {
    "error": "$error",
    "warning": "$warning",
    "hint": "$primary",
}


def outcome_label(outcome: str) -> str:
    return "changed meanwhile" if outcome == "changed" else PAST_TENSES.get(outcome, outcome)


def case_text(hand: Hand, width: int, rows: int) -> Content:
    """`rows` is about how many the list of a group may take, and the evidence too."""
    finding = hand.shown
    lines = [*_group(hand, width, rows), Content()] if hand.is_group else []
    lines.append(Content.styled(plain(finding.message), "bold"))
    room = rows - 2 if hand.is_group else rows + 1
    shown = finding.evidence if len(finding.evidence) <= room else finding.evidence[: room - 1]
    for text in shown:
        lines += _quoted(plain(text), width, room // len(shown))
    if more := len(finding.evidence) - len(shown):
        lines.append(Content.styled(f"│ and {more:,} more", "$text-muted"))
    return Content("\n").join(lines)


def _quoted(text: str, width: int, height: int) -> list[Content]:
    *rows, last = islice(wrap(0, text, max(width - 2, 2)), height)
    parts = [*(text[row.start : row.end] for row in rows), text[last.start :]]
    return [
        Content.assemble(("│ ", "$text-muted"), part).truncate(width, ellipsis=True)
        for part in parts
    ]


def _group(hand: Hand, width: int, rows: int) -> list[Content]:
    findings = hand.card.findings
    waiting = len(hand.sweep.open_findings(hand.card))
    whole = (
        f"All {waiting}" if waiting == len(findings) else f"The {waiting} left of {len(findings)}"
    )
    first = max(min((hand.row or 0) - (rows - 1) // 2, len(findings) - rows + 1), 0)
    window = findings[first : first + rows - 1]
    below = len(findings) - first - len(window)
    hidden = f"  ↑ {first} more" * bool(first) + f"  ↓ {below} more" * bool(below)
    lines = [Content.assemble((whole, "bold"), (hidden, "$text-muted"))]
    lines += [_row(hand, finding).truncate(width, ellipsis=True) for finding in window]
    cursor = 0 if hand.row is None else hand.row - first + 1
    lines[cursor] = on_cursor(lines[cursor], width, plain=True)
    return lines


def _row(hand: Hand, finding: Finding) -> Content:
    if (outcome := hand.sweep.outcome_of(finding)) not in ("", "skipped"):
        return Content.styled(f"✓ {plain(finding.path)}  {outcome_label(outcome)}", "$text-muted")
    if all(each.path == finding.path for each in hand.card.findings):
        return Content(f"  {plain(finding.message)}")
    return Content.assemble(
        "  ", plain(finding.path), "  ", (plain(finding.message), "$text-muted")
    )
