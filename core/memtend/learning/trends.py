"""How a pattern stands against earlier weeks, and the small charts that show it."""

import math
from collections.abc import Sequence
from typing import Literal

Trend = Literal["new", "back", "growing", "steady", "fading", "gone"]
Series = Sequence[int | None]

CHART_WEEKS = 8
# A week with fewer is thin: that something did not happen in it says nothing.
ENOUGH_SESSIONS = 3

_BARS = "▁▂▃▄▅▆▇█"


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
