"""What is known about an entry besides its text."""

from datetime import datetime

from memtend.agent.tiers import tier_of
from memtend.base.clock import short_age
from memtend.folder.entry import Entry
from memtend.history.usage import Tally
from memtend_tui.tier_labels import TIER_LABELS

_TIMES = "\N{MULTIPLICATION SIGN}"


def bottom_line(entry: Entry, backlinks: int, use: Tally, width: int) -> str:
    """As much as fits. Reads go first, then links: the facts below the text have both."""
    links = f"linked from {backlinks}" if backlinks else ""
    recalls, reads = _counts(use)
    for facts in ((links, recalls, reads), (links, recalls), (recalls,), ()):
        line = " · ".join(filter(None, [*facts, short_age(entry.modified)]))
        if len(line) <= width:
            break
    return line


def facts_below(entry: Entry, use: Tally) -> tuple[str, ...]:
    if entry.kind != "entry":
        return ()
    tier = tier_of(entry, use.last_used)
    counts = " · ".join(filter(None, _counts(use)))
    return (
        f"tier {tier}, {TIER_LABELS[tier]}",
        f"created {datetime.fromtimestamp(entry.created):%Y-%m-%d}",
        *(
            [f"last used {datetime.fromtimestamp(use.last_used):%Y-%m-%d %H:%M}", counts]
            if use.last_used
            else ["no use recorded"]
        ),
    )


def _counts(use: Tally) -> tuple[str, str]:
    return (
        f"recalled {use.recalls:,}{_TIMES}" if use.recalls else "",
        f"read {use.reads:,}{_TIMES}" if use.reads else "",
    )
