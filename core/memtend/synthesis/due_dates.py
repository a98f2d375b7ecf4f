"""The day by which something was promised."""

import re
from datetime import date, timedelta

from memtend.sessions.search.dates import month_end, periods_in

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_FRIDAY = 4
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4}
_DEADLINE = re.compile(r"\b(?:by|before|until|due|no later than)\b")
# A date without a year that is further back than this is next year's.
_LATE_AT_MOST = timedelta(days=60)


def due_date(text: str, said: date) -> date | None:
    """The day that a promise is for, counted from the day it was `said`. If vague, the latest."""
    text = text.lower()
    deadline = _DEADLINE.search(text)
    return (deadline and _day_in(text[deadline.end() :], said)) or _day_in(text, said)


def _day_in(text: str, said: date) -> date | None:
    if written := _written(text, said):
        return written
    monday = said - timedelta(said.weekday())
    if day := re.search(rf"\b(?<!last )(next )?({'|'.join(_WEEKDAYS)})\b", text):
        number = _WEEKDAYS.index(day[2])
        if day[1] or "next week" in text:
            return monday + timedelta(number + 7)
        return said + timedelta((number - said.weekday()) % 7 or 7)
    if span := re.search(r"\b(?:in|within) (\d{1,3}|a|one|two|three|four) (day|week)s?\b", text):
        count = _COUNTS.get(span[1]) or int(span[1])
        return said + timedelta(count * (7 if span[2] == "week" else 1))
    if nth := re.search(r"\bthe (\d\d?)(?:st|nd|rd|th)\b", text):
        days = (said + timedelta(ahead) for ahead in range(62))
        return next((day for day in days if day.day == int(nth[1])), None)
    relative = {
        "tomorrow": said + timedelta(1),
        "next week": monday + timedelta(_FRIDAY + 7),
        "next month": month_end(month_end(said) + timedelta(1)),
        "eow|this week|end of (?:the )?week": max(said, monday + timedelta(_FRIDAY)),
        "eom|this month|end of (?:the )?month": month_end(said),
        "eod|today|tonight|end of (?:the )?day": said,
    }
    return next(
        (day for words, day in relative.items() if re.search(rf"\b(?:{words})\b", text)), None
    )


def _written(text: str, said: date) -> date | None:
    # `periods_in` looks backwards, so it is asked from a year ahead to find dates to come.
    dated = re.sub(r"\b(?:today|yesterday|(?:this|last) (?:week|month))\b", "", text)
    days = [period.last for period in periods_in(dated, said + timedelta(366))]
    return min((day for day in days if day >= said - _LATE_AT_MOST), default=None)
