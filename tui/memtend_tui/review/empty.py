"""What each view of Review says while it has nothing to list."""

from typing import Any

from textual.app import App
from textual.content import Content

from memtend.synthesis.topics import ENOUGH_SESSIONS
from memtend_tui.bars.keys import offer
from memtend_tui.review.bar import View

_WORDS: dict[View, tuple[str, str]] = {
    "trail": (
        "No records in this week.",
        "Once `memtend setup` has connected your agent, each session that does real work leaves "
        "one: what happened, what was decided, and notes for other agents.",
    ),
    "synthesis": (
        "This week has no synthesis yet.",
        "A synthesis reads the week's records, sessions and commits, and finds what repeats "
        "and what memory lacks. It changes no memory.",
    ),
    "queue": (
        "Nothing is recommended.",
        f"When a synthesis finds the same correction, decision, routine or error in "
        f"{ENOUGH_SESSIONS} sessions, it is offered here, to become a standard procedure.",
    ),
}


def why_empty(app: App[Any], view: View) -> Content:
    headline, explanation = _WORDS[view]
    offers = [offer(app, "synthesize", "synthesizes this week.")] * (view != "trail")
    offers += [offer(app, "earlier_week", "goes to the week before.")] * (view != "queue")
    lead = Content.assemble((headline, "bold $foreground"), f"\n\n{explanation}\n")
    return Content("\n").join([lead, *offers])
