"""The days that a question names, such as `on 8 May`, `in March 2025` or `last week`."""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

_MONTHS = "january february march april may june july august september october november december"
_NAMES = _MONTHS.split()
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _NAMES)
_DAY = r"[0-3]?\d(?=(?:st|nd|rd|th)?\b)"
_YEAR = r"(?:19|20)\d\d"
_WRITTEN = (
    rf"\b(?:(?P<before>{_DAY})\w* (?:of )?|(?P<lead>in|of|during|early|late|mid|last) )?"
    rf"(?P<month>{_MONTH})\b\.?(?: (?P<after>{_DAY})\w*)?(?:,? ?(?P<year>{_YEAR})\b)?"
)
_ISO = rf"\b({_YEAR})-(\d\d)(?:-(\d\d))?\b"
# From how many days ago, to how many.
_RECENT = {
    "today": (0, 0),
    "yesterday": (1, 1),
    "this week": (6, 0),
    "last week": (13, 3),
    "this month": (30, 0),
    "last month": (60, 14),
}
_YEARS_BACK = 5
# People tell of a thing for some days after it, and misremember a date by a few.
_HALVED_AFTER = 7
_HALVED_BEFORE = 2


class Period(NamedTuple):
    first: date
    last: date

    def nearness(self, started: date, ended: date) -> float:
        """1 for a session within the period, and towards 0 the further outside it is."""
        late, early = (started - self.last).days, (self.first - ended).days
        return float(0.5 ** max(late / _HALVED_AFTER, early / _HALVED_BEFORE, 0))


def periods_in(text: str, today: date) -> list[Period]:
    """A date without a year stands for that date in each of the last few years."""
    text = text.lower()
    periods = [
        Period(today - timedelta(first), today - timedelta(last))
        for words, (first, last) in _RECENT.items()
        if re.search(rf"\b{words}\b", text)
    ]
    for year, month, day in _named(text, today):
        with suppress(ValueError):  # Such as 31 June.
            first = date(year, month, day or 1)
            periods.append(Period(first, first if day else month_end(first)))
    if not periods:
        years = map(int, re.findall(rf"\b(?:in|of|during) ({_YEAR})\b", text))
        periods = [Period(date(year, 1, 1), date(year, 12, 31)) for year in years]
    return list(dict.fromkeys(periods))


def month_end(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def _named(text: str, today: date) -> Iterator[tuple[int, int, int]]:
    for year, month, day in re.findall(_ISO, text):
        yield int(year), int(month), int(day or 0)
    for found in re.finditer(_WRITTEN, text):
        day = found["before"] or found["after"]
        # On its own, "may" or "march" is as likely a verb.
        if day or found["year"] or found["lead"]:
            month = [name[:3] for name in _NAMES].index(found["month"][:3]) + 1
            recent = range(today.year - _YEARS_BACK, today.year + 1)
            for year in [found["year"]] if found["year"] else recent:
                yield int(year), month, int(day or 0)
