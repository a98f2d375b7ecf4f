"""A week of the audit trail as rows: day by day, newest first, and in each agent by agent."""

from datetime import date
from itertools import groupby

from memtend.audit.record import Record
from memtend.audit.trail import Trail
from memtend.base.characters import counted
from memtend_tui.review.rows import Claim, Row, section
from memtend_tui.widgets.items import Item


def trail_items(trail: Trail) -> list[Item[Row]]:
    ordered = sorted(trail.records, key=lambda each: (-_day(each).toordinal(), each.agent))
    items: list[Item[Row]] = []
    for day, records in groupby(ordered, _day):
        items += section(f"{day:%A} {day.day} {day:%B}", map(_item, records))
    skipped: list[Item[Row]] = [
        Item(Claim(reference, f"{cause}\n\n`memtend audit validate` says more."), reference)
        for reference, cause in trail.problems
    ]
    return items + section("could not be read", skipped)


def _day(record: Record) -> date:
    return date.fromtimestamp(record.time)


def _item(record: Record) -> Item[Row]:
    parts = {"decision": record.decisions, "note": record.notes, "error": record.errors}
    counts = [counted(len(found), name) for name, found in parts.items() if found]
    # An automatic summary begins with the activity.
    summary = record.summary.removeprefix(f"{record.activity}: ")
    detail = " · ".join(filter(None, [*counts, summary]))
    return Item(record, record.activity, record.agent, detail, record.time)
