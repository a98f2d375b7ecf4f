"""The day from which a "tomorrow" in an entry counts, as history tells it."""

import time
from datetime import date
from typing import TYPE_CHECKING

from memtend.base.characters import one_line
from memtend.folder.entry import Entry
from memtend.text.dates import RelativeDate, day_in, relative_dates

if TYPE_CHECKING:
    from memtend.store.store import Store

# This keeps a hook quick on an entry with a long history.
_MOST_VERSIONS = 50


def undated_in(store: "Store", entry: Entry) -> list[RelativeDate]:
    """An entry's relative dates. A record that is named for its day has none."""
    if entry.kind != "entry" or entry.problem or day_in(entry.path):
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
