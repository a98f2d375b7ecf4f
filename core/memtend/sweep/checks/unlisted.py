"""Entries that no index names. Only the index loads by itself, so the agent never finds them."""

import posixpath
from collections.abc import Iterator
from functools import partial

from memtend.base.characters import counted, newline_of, shortened, split_lines
from memtend.base.clock import long_age
from memtend.folder.entry import TYPES, Entry
from memtend.folder.index import measure, mentions
from memtend.folder.index_outline import Outline
from memtend.folder.index_style import new_line
from memtend.folder.layout import INDEX, kind_of, logs_among, main_index
from memtend.folder.links import Resolver
from memtend.history.records import Change
from memtend.store import index_lines
from memtend.store.draft import Draft
from memtend.sweep import overflow
from memtend.sweep.findings import Finding, Fix, Rule, quote_lines
from memtend.sweep.relevance import is_finished, is_standing
from memtend.sweep.survey import Survey

LOST = Rule(
    "lost-line",
    "warning",
    "An entry lost its index line",
    "Someone else's write took an entry's line out of the index and left its file.",
)
UNLISTED = Rule(
    "not-indexed",
    "warning",
    "An entry is not in the index",
    "No index names the entry. Where that is the folder's habit, it is one hint for them all.",
)
RULES = (LOST, UNLISTED)

# More than this in one folder is a habit, not an oversight.
_MOST_OVERSIGHTS = 10
_VERSIONS_SEARCHED = 100


def check(survey: Survey) -> Iterator[Finding]:
    unlisted = {entry.path: entry for entry in survey.entries if _needs_a_line(entry)}
    if not unlisted:
        return
    indexes = [entry.path for entry in survey.store.catalog.documents() if entry.kind == "index"]
    for path, change, hook in _lost_lines(survey, indexes):
        if (entry := unlisted.pop(path, None)) and change.actor != "you":
            yield _lost(entry, change, hook)
    catalog = survey.store.catalog
    by_folder: dict[str, list[Entry]] = {}
    for entry in index_lines.lacking_a_line(catalog, unlisted.values()):
        by_folder.setdefault(posixpath.dirname(entry.path), []).append(entry)
    for folder, entries in by_folder.items():
        index = main_index(indexes, folder) or main_index(indexes)
        is_series = len(entries) == len(logs_among(entry.path for entry in entries)) > 1
        if index and len(entries) <= _MOST_OVERSIGHTS and not is_series:
            yield from map(_overlooked, entries)
        elif index:
            where = f"{folder}/" if folder else "the folder"
            message = f"{len(entries):,} entries in {where} have no line in the index."
            yield _habit(index, message, entries, folder)
    if (
        not main_index(indexes)
        and (top := by_folder.get(""))
        and _is_meant_to_have_an_index(survey)
    ):
        message = f"There is no index to name its {counted(len(top), 'entry', 'entries')}."
        yield _habit(INDEX, message, top, "")


def _needs_a_line(entry: Entry) -> bool:
    is_retired = entry.superseded or is_finished(entry) or (entry.tier or 0) > 2
    return not (entry.indexed or entry.problem or is_retired)


def _is_meant_to_have_an_index(survey: Survey) -> bool:
    """Some clients list the files themselves. Those that load an index also give entries types."""
    was_there = any(kind_of(gone.path) == "index" for gone in survey.store.history.deleted())
    typed = sum(entry.type in TYPES for entry in survey.all_entries)
    return was_there or 2 * typed >= len(survey.all_entries)


def _lost_lines(survey: Survey, indexes: list[str]) -> Iterator[tuple[str, Change, str]]:
    """(entry, change, hook) for each line that a change took out, newest first."""
    history = survey.store.history
    for index in indexes:
        after = set(split_lines(survey.text(index)))
        for change in survey.edits(index, _VERSIONS_SEARCHED):
            before = split_lines(history.text(change.before))
            removed = "".join(line for line in before if line not in after)
            for mention in mentions(removed, index, survey.resolver):
                # Undoing the addition of a line is no decision to do without one.
                if mention.own and change.action != "undo":
                    yield mention.path, change, mention.hook
            after = set(before)


def _lost(entry: Entry, change: Change, hook: str) -> Finding:
    message = f"Its line was taken out of {change.path} {long_age(change.time)}."
    fix = Fix(
        "Put the line back", partial(_put_back, path=entry.path, change=change), action="index"
    )
    evidence, weight = quote_lines([hook]), 0.9 if is_standing(entry) else 0.8
    return LOST.finding(entry.path, message, evidence, fix, key=str(change.id), weight=weight)


def _overlooked(entry: Entry) -> Finding:
    message = "No index names it, so the agent does not know that it exists."
    fix = Fix("Add a line", partial(_add_lines, paths=[entry.path]), action="index")
    weight = 0.5 if is_standing(entry) else 0.3
    return UNLISTED.finding(entry.path, message, fix=fix, weight=weight)


def _habit(index: str, message: str, entries: list[Entry], folder: str) -> Finding:
    """One finding for all the entries of a folder where few have a line."""
    paths = [entry.path for entry in sorted(entries, key=lambda entry: not is_standing(entry))]
    fix = Fix("Add their lines", partial(_add_lines, paths=paths), action="index")
    return UNLISTED.finding(
        index, message, tuple(paths), fix, severity="hint", key=folder, weight=0.4
    )


def _put_back(draft: Draft, path: str, change: Change) -> None:
    index_lines.relist_from(draft, change.path, draft.history.text(change.before), {path: path})


def _add_lines(draft: Draft, paths: list[str]) -> None:
    """In the index while it has room, and after that in its overflow."""
    found = filter(None, map(draft.catalog.entry, paths))
    waiting = [
        entry._replace(description=shortened(entry.description, overflow.HOOK_LENGTH))
        for entry in found
        if not entry.indexed and draft.is_taken(entry.path)
    ]
    if not waiting:
        return
    draft.describe("index", [entry.path for entry in waiting])
    index = index_lines.index_for(draft, waiting[0].path) or INDEX
    for number, entry in enumerate(waiting):
        if _is_full(draft.read(index) or ""):
            style = Outline(newline_of(draft.text(index)), index, Resolver(()))
            rest = (new_line(style, (), e.path, e.name, e.description) for e in waiting[number:])
            overflow.append(draft, index, "".join(rest))
            return
        index_lines.list_entries(draft, [entry])


def _is_full(text: str) -> bool:
    """Whether one more line, with a new heading and the overflow's signpost, might not fit."""
    extent = measure(text)
    return not overflow.has_room(extent._replace(lines=extent.lines + 6, units=extent.units + 400))
