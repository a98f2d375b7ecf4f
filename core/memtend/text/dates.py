"""Dates in prose: written out, relative to the day of writing, and as deadlines.

A library such as dateparser takes far longer to load than a hook may run, and finds a date in
"it may fail". Patterns stay uncompiled until used, for the same reason of time.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple

from memtend.base.characters import one_line
from memtend.text.common_words import may_hold_relative_date
from memtend.text.markdown import Edit, regions, splice
from memtend.text.sentences import sentence_around

MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
)
WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SUNDAY = 6
_YEAR = r"(?:19|20)[0-9][0-9]"
_DAY = r"([0-3]?[0-9])(?:st|nd|rd|th)?\b"
_FIGURES = rf"(?<!\d)({_YEAR})([-_./]?)(0[1-9]|1[0-2])\2(0[1-9]|[12][0-9]|3[01])(?!\d)"
_WRITTEN = (
    rf"(?ai){_FIGURES}|\b({_YEAR})-(0[1-9]|1[0-2])\b(?!-\d)"
    rf"|\b(?:{_DAY} (?:of )?|(in|of|during|early|late|mid|last) (?!{MONTH}\.? {_DAY}))?"
    rf"({MONTH})\b\.?(?: {_DAY}(?!:\d))?(?:,? ?({_YEAR})\b(?!-\d))?"
)

_NEAR_DAYS = {"yesterday": -1, "tonight": 0, "tomorrow": 1, "day after tomorrow": 2}
_RELATIVE = rf"""(?ix) (?<![\w/.\\=-]) (?<!\bthe\ (?=next|last)) (?<!\bof\ (?=tomorrow|yesterday))
(?a: (?:day\ after\ )?tomorrow | tonight | yesterday
  | (?:next|last|this(?:\ coming)?)\ {WEEKDAY} | next\ (?:week(?:end)?|month) | this\ weekend
  | \d{{1,3}}\ (?:day|week)s?\ from\ now
) (?![\w/(=-]|['\u2019]s|\.\w)"""
_QUOTED = (
    r"(?m)<!--(?s:.*?)(?:-->|\Z)|^ {0,3}>.*|`[^`\n]*`"
    r"|\"[^\"]{0,200}\"|“[^”]{0,200}”|(?<!\w)['\u2018][^\n]{0,80}?['\u2019](?!\w)"
)
# A saying or an example is about no one day.
_GENERAL = (
    r"(?i)\b(?:always|never|every|whenever|often|usually|might|could|would|e\.g|such as|like"
    r"|for example|relative|future|someone|whoever|what you|if|when"
    r"|today\b.*\b(?:tomorrow|yesterday))\b"
)
_ANCHOR_LENGTH = 30
# These keep a hook quick on a huge entry.
_MOST_RELATIVE = 50
_LONGEST_TEXT = 100_000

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

_ENDS = rf"""(?ix) (?:
    \b(?: deadline | due(?:[ _]date)? | expir(?:es?|y|ation) | ends | (?:end|target)[ _]date
      | until | till | valid\ (?:through|to) | no\ later\ than | (?:frozen|freeze)\ through
      | (?:must|needs?\ to|has\ to|have\ to|should|will)\ (?:[\w-]+\ ){{1,6}}(?:by|before) )
    | 截止(?:日期)? | 有效期至 | 期限
) [*_:：\s]* (?:(?:is|on|by|of|at|after)\ )? (?:{WEEKDAY},?\ )? [*_`"'(]* \Z"""
# A sentence in the past tense records what happened. "Is blocked until" is not one.
_PAST = r"(?i)\b(?:went|ran|took|met|said|held|stood|kept|made|told|gave|got|\w+[^e\W]ed)\b"
_PRESENT = r"(?i)\b(?:is|are|be|stays?|remains?|keep|do not|don't|never|must)\b"
_WAS = r"(?i)\b(?:was|were|had|did|used to)(?:n't)?\b"


class Period(NamedTuple):
    first: date
    last: date

    def nearness(self, started: date, ended: date) -> float:
        """1 for days within the period, and towards 0 the further outside it they are."""
        late, early = (started - self.last).days, (self.first - ended).days
        return float(0.5 ** max(late / _HALVED_AFTER, early / _HALVED_BEFORE, 0))


class WrittenDate(NamedTuple):
    """It stands at `text[start:end]`. A `year` or `day` that is not given is 0."""

    start: int
    end: int
    year: int
    month: int
    day: int

    def periods(self, years: range) -> Iterator[Period]:
        """Its day or month, in its own year or else in each of `years`."""
        for year in [self.year] if self.year else years:
            with suppress(ValueError):  # Such as 31 June.
                first = date(year, self.month, self.day or 1)
                yield Period(first, first if self.day else _month_end(first))


class RelativeDate(NamedTuple):
    """`phrase` ends at offset `end`. `anchor` adds the words before it, to know it again by."""

    phrase: str
    end: int
    anchor: str
    sentence: str

    def last_day(self, written: date) -> date:
        return _last_day(self.phrase.lower(), written)

    def meaning(self, written: date) -> str:
        if self.phrase.lower() in _NEAR_DAYS:
            return f"meaning {self.last_day(written)}"
        return f"counted from {written}"


class EndDate(NamedTuple):
    day: date
    sentence: str


def written_dates(text: str) -> Iterator[WrittenDate]:
    """Such as `2026-03-02`, `2026-03`, `8 May`, `March 3rd, 2025` and `in June`."""
    for found in re.finditer(_WRITTEN, text):
        year, _, month, day, of_year, whole, before, lead, _, name, after, named = found.groups()
        if not name:
            yield WrittenDate(
                *found.span(), int(year or of_year), int(month or whole), int(day or 0)
            )
        # On its own, "may" or "march" is as likely a verb.
        elif before or after or named or lead:
            number = _MONTHS.index(name[:3].lower()) + 1
            yield WrittenDate(*found.span(), int(named or 0), number, int(before or after or 0))


def day_in(text: str) -> str:
    """The first date in figures, as 2026-03-02. Empty if there is none."""
    day = re.search(_FIGURES, text)
    return f"{day[1]}-{day[3]}-{day[4]}" if day else ""


def periods_in(text: str, today: date) -> list[Period]:
    """The past days that a question names. A date without a year is any of the last few."""
    text = text.lower()
    periods = [
        Period(today - timedelta(first), today - timedelta(last))
        for words, (first, last) in _RECENT.items()
        if re.search(rf"\b{words}\b", text)
    ]
    recent = range(today.year - _YEARS_BACK, today.year + 1)
    periods += [period for written in written_dates(text) for period in written.periods(recent)]
    if not periods:
        years = map(int, re.findall(rf"\b(?:in|of|during) ({_YEAR})\b", text))
        periods = [Period(date(year, 1, 1), date(year, 12, 31)) for year in years]
    return list(dict.fromkeys(periods))


def relative_dates(text: str) -> Iterator[RelativeDate]:
    """Words such as "tomorrow" that speak of one occasion, and have no date beside them."""
    text = text[:_LONGEST_TEXT]
    if not may_hold_relative_date(text) or not re.search(_RELATIVE, text):
        return
    prose = splice(
        text, (Edit(start, end, "\n" * (end - start)) for _, start, end in regions(text))
    )
    prose = re.sub(_QUOTED, lambda quoted: " " * len(quoted[0]), prose)
    for match in islice(re.finditer(_RELATIVE, prose), _MOST_RELATIVE):
        before, after = _clause_around(text, *match.span())
        clause = before + match[0] + after
        if not re.search(_GENERAL, clause) and not any(each.day for each in written_dates(clause)):
            anchor = one_line(before.rpartition("\n")[2][-_ANCHOR_LENGTH:] + match[0])
            yield RelativeDate(match[0], match.end(), anchor, one_line(clause))


def end_dates(text: str) -> Iterator[EndDate]:
    """The full dates on which a text says that something ends or is due."""
    # A year is far quicker to find than a date.
    for year in re.finditer(r"20\d\d(?:[-/]\d\d[-/]\d\d)?(?!\d)", text):
        offset = max(year.start() - len("30th of September, "), 0)
        *_, last = None, *written_dates(text[offset : year.end()])
        if not (last and last.year and last.day and offset + last.end == year.end()):
            continue
        before, after = _clause_around(text, offset + last.start, year.end())
        if re.search(_ENDS, before[-80:]):
            clause = before + text[offset + last.start : year.end()] + after.partition("\n")[0]
            if not _tells_of_the_past(before, clause):
                line = clause.rpartition("\n")[2].strip()
                yield from (EndDate(day, line) for day, _ in last.periods(range(0)))


def _clause_around(text: str, start: int, end: int) -> tuple[str, str]:
    before, after = sentence_around(text, start, end)
    return before.rpartition("; ")[2], re.split(r";(?!\S)", after)[0]


def _tells_of_the_past(before: str, clause: str) -> bool:
    # "Until X, it did Y" tells its tense after the date.
    words = clause if len(before.split()) <= 2 and "until" in before.lower() else before
    if re.search(_WAS, words):
        return True
    return bool(re.search(_PAST, words)) and not re.search(_PRESENT, words)


def _last_day(phrase: str, said: date) -> date:
    """The latest day that a phrase can mean: people differ on which Tuesday is next."""
    first, last = phrase.split()[0], phrase.split()[-1]
    if phrase in _NEAR_DAYS:
        days = _NEAR_DAYS[phrase]
    elif first.isdigit():
        days = int(first) * (7 if "week" in phrase else 1)
    elif last == "month":
        return _month_end(_month_end(said) + timedelta(1))
    elif last in ("week", "weekend"):
        days = _SUNDAY - said.weekday() + 7 * (first == "next")
    else:
        days = _WEEKDAYS.index(last[:3]) - said.weekday()
        days = {"next": days + 7, "last": days % 7 - 7, "this": days % 7}[first]
    return said + timedelta(days)


def _month_end(day: date) -> date:
    return (day.replace(day=1) + timedelta(31)).replace(day=1) - timedelta(1)
