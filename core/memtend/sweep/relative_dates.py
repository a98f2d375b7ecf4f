"""Words such as "tomorrow", which name a day only for someone who knows when they were written."""

import re
import time
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from memtend.base.characters import one_line
from memtend.folder.entry import Entry

if TYPE_CHECKING:
    from memtend.store.store import Store

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAY = "|".join(_WEEKDAYS)
_NEAR_DAYS = {"yesterday": -1, "tonight": 0, "tomorrow": 1, "day after tomorrow": 2}
# Every phrase has one of these, which are far quicker to find.
_SIGNS = ("tomorrow", "tonight", "yesterday", "next ", "this ", "last ", " from now")
_PHRASE = rf"""(?ix) (?<![\w/.\\=-]) (?<!\bthe\ (?=next|last)) (?<!\bof\ (?=tomorrow|yesterday))
(?: (?:day\ after\ )?tomorrow | tonight | yesterday
  | (?:next|last|this(?:\ coming)?)\ (?:{_WEEKDAY}) | next\ (?:week(?:end)?|month) | this\ weekend
  | \d{{1,3}}\ (?:day|week)s?\ from\ now
) (?![\w/(=-]|['\u2019]s|\.\w)"""
_QUOTED = (
    r"(?m)^ {0,3}(```|~~~)(?s:.*?)(?:^ {0,3}\1|\Z)|<!--(?s:.*?)(?:-->|\Z)|^ {0,3}>.*|`[^`\n]*`"
    r"|\"[^\"]{0,200}\"|“[^”]{0,200}”|(?<!\w)['\u2018][^\n]{0,80}?['\u2019](?!\w)"
)
_SENTENCE_ENDS = r"\n\s*\n|(?<!e\.g)[.!?;。](?:\s|\Z)|\n *(?:[-*+|#]|\d+\.)"
# A saying or an example is about no one day.
_GENERAL = (
    r"(?i)\b(?:always|never|every|whenever|often|usually|might|could|would|e\.g|such as|like"
    r"|for example|relative|future|someone|whoever|what you|if|when"
    r"|today\b.*\b(?:tomorrow|yesterday))\b"
)
_HAS_DATE = (
    r"(?i)\d{4}[-/]\d\d[-/]\d\d|\b\d\d?(?:st|nd|rd|th)? (?:of )?MONTH\b|\bMONTH\.? \d\d?(?![\d:])"
).replace(
    "MONTH",
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)",
)
_DATED_NAME = r"20\d\d[-_]?[01]\d[-_]?[0-3]\d"
_REACH = 160
_LEAD = 30
# These keep a hook quick on a huge entry with a long history.
_MOST_DATES = 50
_LONGEST_TEXT = 100_000
_MOST_VERSIONS = 50


class RelativeDate(NamedTuple):
    """`phrase` ends at offset `end`. `anchor` adds the words before it, to know it again by."""

    phrase: str
    end: int
    anchor: str
    sentence: str

    def last_day(self, written: date) -> date:
        """The latest day that it can mean: people differ on which Tuesday is next."""
        phrase = self.phrase.lower()
        first, *_, last = phrase.split() * 2
        if phrase in _NEAR_DAYS:
            days = _NEAR_DAYS[phrase]
        elif first.isdigit():
            days = int(first) * (7 if "week" in phrase else 1)
        elif last == "month":
            after_next = (written.replace(day=1) + timedelta(63)).replace(day=1)
            days = (after_next - written).days - 1
        else:
            days = _WEEKDAYS.index(last if last in _WEEKDAYS else "sunday") - written.weekday()
            days = {"next": days + 7, "last": days % 7 - 7}.get(first, days % 7)
        return written + timedelta(days)

    def meaning(self, written: date) -> str:
        if self.phrase.lower() in _NEAR_DAYS:
            return f"meaning {self.last_day(written)}"
        return f"counted from {written}"


def relative_dates(text: str) -> Iterator[RelativeDate]:
    """Those that speak of one occasion, and have no date beside them."""
    text = text[:_LONGEST_TEXT]
    lowered = text.lower()
    if not any(sign in lowered for sign in _SIGNS) or not re.search(_PHRASE, text):
        return
    prose = re.sub(_QUOTED, lambda quoted: " " * len(quoted[0]), text)
    for match in islice(re.finditer(_PHRASE, prose), _MOST_DATES):
        start, end = match.span()
        before = re.split(_SENTENCE_ENDS, text[max(0, start - _REACH) : start])[-1]
        sentence = before + re.split(_SENTENCE_ENDS, text[start : end + _REACH])[0]
        if not re.search(_GENERAL, sentence) and not re.search(_HAS_DATE, sentence):
            anchor = one_line(before.rpartition("\n")[2][-_LEAD:] + match[0])
            yield RelativeDate(match[0], end, anchor, one_line(sentence))


def undated_in(store: "Store", entry: Entry) -> list[RelativeDate]:
    """An entry's relative dates. A record that is named for its day has none."""
    if entry.kind != "entry" or entry.problem or re.search(_DATED_NAME, entry.path):
        return []
    return list(relative_dates(f"{entry.description}\n\n{store.catalog.body(entry.path)}"))


def written_at(store: "Store", entry: Entry, found: RelativeDate) -> float:
    """When these words came into the entry. Later edits to the rest do not move it."""
    moment = min(entry.modified, time.time())
    for change in store.history.of_entry(entry.path, _MOST_VERSIONS):
        if change.action != "draft" and change.after:
            if found.anchor not in one_line(store.history.text(change.after)):
                break
            moment = min(moment, change.after_modified_ns / 1e9 or moment)
    return moment


def passed_in(store: "Store", entry: Entry, today: date) -> tuple[RelativeDate, date] | None:
    """The first relative date that lay ahead and is now past, and the day it was written."""
    for found in undated_in(store, entry):
        written = date.fromtimestamp(written_at(store, entry, found))
        if written <= found.last_day(written) < today:
            return found, written
    return None


def dated_passage(store: "Store", entry: Entry, passage: str) -> str:
    """A passage of the entry, in which each relative date says what day it counts from."""
    if not any(relative_dates(passage)):
        return passage
    # A passage may have lost the fence or the quotation marks around its words.
    own = undated_in(store, entry)
    for shown in reversed(list(relative_dates(passage))):
        alike = [each for each in own if each.phrase == shown.phrase]
        for source in sorted(alike, key=lambda each: each.anchor != shown.anchor)[:1]:
            passage = _explained(passage, shown, written_at(store, entry, source))
    return passage


def dated_text(text: str, moment: float) -> str:
    """The same for a text that was all written at one moment."""
    for found in reversed(list(relative_dates(text))):
        text = _explained(text, found, moment)
    return text


def _explained(text: str, found: RelativeDate, moment: float) -> str:
    today = date.today()
    if (written := date.fromtimestamp(min(moment, time.time()))) == today:
        return text
    past = ", now past" if written <= found.last_day(written) < today else ""
    return f"{text[: found.end]} [{found.meaning(written)}{past}]{text[found.end :]}"
