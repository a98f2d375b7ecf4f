"""Whether an entry still earns its place, as the checks and fitting the index both judge it."""

import re
from collections.abc import Mapping

from memtend.folder.entry import Entry
from memtend.folder.index_outline import Outline
from memtend.folder.status import says_superseded
from memtend.history.usage import Tally
from memtend.text.dates import day_in

_OPEN_ITEM = re.compile(r"(?m)^[ \t]*+(?:[-*+]|\d+\.) \[ \]")


def is_standing(entry: Entry) -> bool:
    """Whether it is a rule that applies without being opened, so that disuse says nothing."""
    return entry.type in ("user", "feedback") or is_pinned(entry)


def is_pinned(entry: Entry) -> bool:
    return entry.tier == 0


def is_finished(entry: Entry) -> bool:
    return entry.status == "COMPLETE" and entry.type != "reference" and not is_standing(entry)


def has_open_items(text: str) -> bool:
    return bool(_OPEN_ITEM.search(text))


def day_recorded(entry: Entry) -> str:
    """The day of a log or report, which was true then and claims no more. Else empty."""
    return "" if is_standing(entry) else day_in(entry.path) or day_in(entry.name)


def last_touched(entry: Entry, tallies: Mapping[str, Tally]) -> float:
    tally = tallies.get(entry.path)
    return max(entry.modified, tally.last_used) if tally else entry.modified


def retired_lines(outline: Outline) -> dict[str, str]:
    """The lines, by entry, that are struck through or say that their entry is superseded."""
    retired = {}
    for block in outline.blocks:
        line = outline.source(block).strip() if block.pointers else ""
        if "~~" not in line and "superseded" not in line.lower():
            continue
        for pointer in block.pointers:
            lead = outline.text[block.content : pointer.link.start]
            hook = outline.text[pointer.hook_start : pointer.hook_end]
            is_struck = lead.count("~~") % 2 or re.fullmatch("~~.+~~", pointer.link.label)
            labels = (lead if pointer is block.pointers[0] else "", pointer.link.label, hook)
            if pointer.path and (is_struck or any(map(says_superseded, labels))):
                retired[pointer.path] = line
    return retired
