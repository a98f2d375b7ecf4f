"""Moments and ages, as people write them. A moment is seconds since the epoch."""

import re
import time
from datetime import UTC, datetime

from memtend.base.errors import MemtendError

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY
MONTH = 30 * DAY
YEAR = 365 * DAY

_UNITS = {"y": YEAR, "mo": MONTH, "w": WEEK, "d": DAY, "h": HOUR, "m": MINUTE, "s": 1}
_AGE_UNITS = [
    (YEAR, "y", "year"),
    (MONTH, "mo", "month"),
    (DAY, "d", "day"),
    (HOUR, "h", "hour"),
    (MINUTE, "m", "minute"),
]


def short_age(moment: float) -> str:
    """Such as `now`, `5m`, `2d` or `3mo`."""
    elapsed = time.time() - moment
    for length, letter, _ in _AGE_UNITS:
        if elapsed >= length:
            return f"{int(elapsed // length)}{letter}"
    return "now"


def long_age(moment: float) -> str:
    """Such as `just now` or `2 days ago`."""
    elapsed = time.time() - moment
    for length, _, word in _AGE_UNITS:
        if count := int(max(elapsed, 0) // length):
            return f"{count} {word}{'s' * (count > 1)} ago"
    return "just now"


def iso(moment: float) -> str:
    """ISO 8601 in local time, with its offset."""
    # By way of UTC, since Windows cannot place a local time that is near 1970.
    return datetime.fromtimestamp(moment, UTC).astimezone().isoformat(timespec="milliseconds")


def local_time(moment: float) -> str:
    """Such as `2026-01-31 14:00`."""
    return iso(moment)[:16].replace("T", " ")


def parse_moment(text: str) -> float:
    """Read an ISO date or time, or an age such as `90m`, `2d` or `3mo ago`."""
    if age := re.fullmatch(r"(\d{1,9}) ?(mo|[ywdhms])( ago)?", text.strip().lower()):
        return time.time() - int(age[1]) * _UNITS[age[2]]
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except ValueError:
        raise MemtendError(
            f"'{text}' is not a time. Write an age (30m, 2h, 3d, 2w, 6mo) or 2026-01-31T14:00."
        ) from None
