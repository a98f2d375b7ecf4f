"""Entries whose time has passed. Each gets one finding, for the surest reason."""

import re
from collections.abc import Iterator
from datetime import date

from memtend.base.clock import DAY, long_age
from memtend.folder.entry import Entry
from memtend.sweep.findings import Finding, Rule, Severity, archive_fix, line_at, quote, quote_lines
from memtend.sweep.relative_dates import passed_in
from memtend.sweep.relevance import (
    has_open_items,
    is_finished,
    is_standing,
    last_touched,
    retired_lines,
)
from memtend.sweep.survey import Survey
from memtend.text.dates import end_dates, relative_dates

SUPERSEDED = Rule(
    "superseded",
    "warning",
    "Superseded, but still in the index",
    "The entry or its index line says that it is superseded, and the main index still lists it.",
    disputes=True,
)
EXPIRED = Rule(
    "expired",
    "warning",
    "A deadline or end date has passed",
    "Every deadline or end date in the entry is past. A hint if it is far down in the text.",
    disputes=True,
)
COMPLETE = Rule(
    "complete",
    "warning",
    "Complete, but still loaded",
    "The entry is marked COMPLETE and its line still loads in every session.",
)
STALE = Rule(
    "stale",
    "hint",
    "Is this still under way?",
    "A project entry tells of work in progress, and has not been changed, used or confirmed for "
    "this many `days`.",
    {"days": 90},
    only_asks=True,
)
UNUSED = Rule(
    "never-used",
    "hint",
    "Never used",
    "In this many `days` of recorded use, the agent has neither read it nor been given it.",
    {"days": 60},
    only_asks=True,
)
RULES = (SUPERSEDED, EXPIRED, COMPLETE, STALE, UNUSED)

# A date this near the top is about the whole entry.
_OPENING = 400
_DATE_KEYS = ("deadline", "due", "expires", "until", "valid_until", "end_date")
_UNDER_WAY = re.compile(
    r"(?i)(?<![\w`/-])(?:in[ -](?:progress|flight)|under ?way|ongoing|wip|pending|queued"
    r"|(?:blocked|waiting) on|not yet|still to do|next steps?|currently \w+ing|running now"
    r"|this (?:week|sprint|month)|(?:is|are) being \w+ed)(?![\w`/-])|进行中|進行中|待办|下一步"
)
# Further down such words come up in passing, and only a label counts.
_WORK_LEFT = re.compile(
    r"(?im)^[ \t#*-]{0,8}+(?:to-?do|next(?: steps?| up)?|pending|remaining(?: work)?|in progress"
    r"|still to do)\**(?::|\s*$)"
)


def check(survey: Survey) -> Iterator[Finding]:
    judge = _Judge(survey)
    for entry in survey.entries:
        if not entry.problem and (finding := judge.verdict(entry)):
            yield finding


class _Judge:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        history = survey.store.history
        index = survey.main_index
        outline = survey.outline(index) if index else None
        self._retired = retired_lines(outline) if outline else {}
        self._listed = {p for block in outline.blocks for p in block.owners} if outline else set()
        self._confirmed = history.decisions.confirmed()
        self._recorded_since = history.usage.recorded_since or survey.now
        self._stale_before = survey.now - DAY * STALE.threshold("days")
        self._unused_before = survey.now - DAY * UNUSED.threshold("days")

    def verdict(self, entry: Entry) -> Finding | None:
        if entry.superseded or entry.path in self._retired:
            return self._superseded(entry) if entry.path in self._listed else None
        if is_finished(entry):
            if entry.placement != "loaded" or entry.path not in self._listed:
                return None
            if has_open_items(self._survey.text(entry.path)):
                return None
            message = "It is marked COMPLETE, and its line still loads in every session."
            evidence, fix = quote_lines([entry.description]), archive_fix(entry.path)
            return COMPLETE.finding(entry.path, message, evidence, fix, weight=0.3)
        return self._expired(entry) or (None if is_standing(entry) else self._idle(entry))

    def _superseded(self, entry: Entry) -> Finding:
        by = f" by {quote(entry.superseded_by)}" if entry.superseded_by else ""
        message = f"It is superseded{by}, but the index still lists it."
        evidence = quote_lines([self._retired.get(entry.path, entry.description)])
        return SUPERSEDED.finding(
            entry.path, message, evidence, archive_fix(entry.path), weight=0.6
        )

    def _expired(self, entry: Entry) -> Finding | None:
        header = self._survey.header(entry.path)
        fields = [f"{key}: {value}" for key in _DATE_KEYS if (value := header.get(key))]
        top = "\n\n".join([*fields, entry.description, ""])
        dates = list(end_dates(top + header.body))
        if not dates or (last := max(dates)).day >= date.fromtimestamp(self._survey.now):
            return self._overtaken(entry)
        is_main = any(end_dates(top + header.body[:_OPENING]))
        message = f"The date that it gives, {last.day}, has passed."
        evidence = quote_lines([last.sentence])
        severity: Severity = "warning" if is_main else "hint"
        # No fix: the work may be late rather than over, and the rest of the entry may hold.
        return EXPIRED.finding(entry.path, message, evidence, severity=severity, weight=0.6)

    def _overtaken(self, entry: Entry) -> Finding | None:
        """For a word such as tomorrow, counted from the day on which it was written."""
        store = self._survey.store
        # The text is at hand, and spares nearly every entry a query.
        if not any(
            relative_dates(f"{entry.description}\n\n{self._survey.header(entry.path).body}")
        ):
            return None
        if not (passed := passed_in(store, entry, date.fromtimestamp(self._survey.now))):
            return None
        found, written = passed
        message = f'It says "{found.phrase}", {found.meaning(written)}, which has passed.'
        top = f"{entry.description} {store.catalog.body(entry.path)[:_OPENING]}"
        severity: Severity = "warning" if found.end <= len(top) else "hint"
        return EXPIRED.finding(
            entry.path, message, quote_lines([found.sentence]), severity=severity
        )

    def _idle(self, entry: Entry) -> Finding | None:
        tallies = self._survey.tallies
        touched = max(last_touched(entry, tallies), self._confirmed.get(entry.path, 0))
        if entry.is_project and touched < self._stale_before and (sign := self._under_way(entry)):
            message = f"It tells of work in progress, and was last touched {long_age(touched)}."
            weight = 0.5 if entry.placement == "loaded" else 0.3
            return STALE.finding(entry.path, message, (quote(sign),), weight=weight)
        since = max(touched, self._recorded_since)
        # An entry with no type may well be a rule.
        is_unused = (entry.type or entry.is_project) and entry.path not in tallies
        if is_unused and since < self._unused_before:
            message = (
                f"It has never been used since records began {long_age(self._recorded_since)}."
            )
            return UNUSED.finding(entry.path, message, weight=0.2)
        return None

    def _under_way(self, entry: Entry) -> str:
        """The line that promises change, if any. A trap, policy or decision does not age."""
        body = self._survey.header(entry.path).body
        text = f"{entry.description}\n{body}"
        top = len(entry.description) + _OPENING
        if sign := _UNDER_WAY.search(text, 0, top) or _WORK_LEFT.search(text):
            return line_at(text, sign.start())
        return f"Status: {entry.status}" if entry.status in ("HIGH PRIORITY", "ON HOLD") else ""
