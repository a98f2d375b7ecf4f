"""The dates on which a text says that something ends or is due."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_SPELLED = (rf"(?i)\b{_DAY} {_MONTH},? \Z", rf"(?i)\b{_MONTH} {_DAY},? \Z")
_CUE = r"""(?ix) (?:
    \b(?: deadline | due(?:[ _]date)? | expir(?:es?|y|ation) | ends | (?:end|target)[ _]date
      | until | till | valid\ (?:through|to) | no\ later\ than | (?:frozen|freeze)\ through
      | (?:must|needs?\ to|has\ to|have\ to|should|will)\ (?:[\w-]+\ ){1,6}(?:by|before) )
    | 截止(?:日期)? | 有效期至 | 期限
) [*_:：\s]* (?:(?:is|on|by|of|at|after)\ )? (?:(?:mon|tues|wednes|thurs|fri|satur|sun)day,?\ )?
[*_`"'(]* \Z"""
# A sentence in the past tense records what happened. "Is blocked until" is not one.
_PAST = r"(?i)\b(?:went|ran|took|met|said|held|stood|kept|made|told|gave|got|\w+[^e\W]ed)\b"
_PRESENT = r"(?i)\b(?:is|are|be|stays?|remains?|keep|do not|don't|never|must)\b"
_WAS = r"(?i)\b(?:was|were|had|did|used to)(?:n't)?\b"
_REACH = 160


class EndDate(NamedTuple):
    day: date
    sentence: str


def end_dates(text: str) -> Iterator[EndDate]:
    for year in re.finditer(r"20\d\d(?:[-/](\d\d)[-/](\d\d))?(?!\d)", text):
        before = re.split(
            r"\n\n|[.;。] |\n *[-*] ", text[max(0, year.start() - _REACH) : year.start()]
        )
        day, lead = _read(year, before[-1])
        if day and re.search(_CUE, lead[-80:]):
            rest = re.split(r"\n|[.;。](?:\s|\Z)", text[year.end() : year.end() + _REACH])[0]
            sentence = before[-1] + year[0] + rest
            if not _is_a_record(lead, sentence):
                yield EndDate(day, sentence.rpartition("\n")[2].strip())


def _read(year: re.Match[str], lead: str) -> tuple[date | None, str]:
    """The date that this year is part of, and the words before that date."""
    if year[1]:
        month, day = int(year[1]), int(year[2])
    elif spelled := next(filter(None, (re.search(form, lead[-24:]) for form in _SPELLED)), None):
        month, day = _MONTHS.index(spelled["month"].lower()) + 1, int(spelled["day"])
        lead = lead.removesuffix(spelled[0])
    else:
        return None, lead
    try:
        return date(int(year[0][:4]), month, day), lead
    except ValueError:
        return None, lead


def _is_a_record(lead: str, sentence: str) -> bool:
    """Whether the sentence tells of the past, and so sets no deadline."""
    # "Until X, it did Y" tells its tense after the date.
    clause = sentence if len(lead.split()) <= 2 and "until" in lead.lower() else lead
    if re.search(_WAS, clause):
        return True
    return bool(re.search(_PAST, clause)) and not re.search(_PRESENT, clause)
