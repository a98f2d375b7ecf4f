"""The agent's notes on its own habits, in `self_observation.md`. Notes are only ever appended."""

import re
import time
from typing import TYPE_CHECKING, NamedTuple

from memtend.agent.handoff import check_length, document, is_ahead, stamp
from memtend.agent.unreadable import refusal_of, require_utf8
from memtend.base.characters import newline_of, one_line
from memtend.base.errors import MemtendError
from memtend.folder.handoff_notes import STAMP, read_stamp
from memtend.folder.layout import JOURNAL
from memtend.history.records import Operation
from memtend.text.secrets import masked_line

if TYPE_CHECKING:
    from memtend.store.draft import Draft
    from memtend.store.store import Store

# A list item, a heading or a paragraph: the agent may also write the file with its own tools.
_BOUNDARY = r"(?m)^[-*+] |^(?=#+ )|^[ \t]*+\r?\n"


class Observation(NamedTuple):
    """A journal note. If it gives no date, `time` is that of its heading, or else of the file."""

    time: float
    text: str


def observe(store: "Store", text: str) -> Operation:
    check_length(text)
    if not (line := masked_line(text)):
        raise MemtendError("A journal note needs some text: a habit, or a mistake not to repeat.")

    def plan(draft: "Draft") -> None:
        file = document(draft.catalog, "journal")
        path = file.path if file else JOURNAL
        earlier = require_utf8(path, draft.read(path) or "# Self-observation\n\n", "add to")
        newline = newline_of(earlier)
        gap = "" if earlier.endswith("\n") else newline
        draft.write(path, f"{earlier}{gap}- {stamp(time.time())} {line}{newline}")
        draft.summary = f"add a note to {path}"

    return store.perform("journal", plan)


def latest_observations(store: "Store", count: int) -> list[Observation]:
    """Newest first, as of the store's last catch-up."""
    file = document(store.catalog, "journal")
    if file is None:
        return []
    if refusal := refusal_of(file):
        return [Observation(file.modified, refusal)]
    found: list[Observation] = []
    misdated = []
    under_heading = None
    for block in re.split(_BOUNDARY, store.catalog.body(file.path)):
        if re.match("#+ ", block):
            heading, _, block = block.partition("\n")
            dated = re.search(STAMP, heading)
            under_heading = read_stamp(dated[0]) if dated else None
        dated = re.match(rf"[\[*]*({STAMP})[\]*]*[:\s]+", block)
        moment = read_stamp(dated[1]) if dated else None
        if text := one_line(block[dated.end() :] if dated and moment else block):
            moment = moment or under_heading or file.modified
            # A wrong clock must not keep a note ahead of all that follow it.
            if is_ahead(moment):
                misdated.append(len(found))
            found.append(Observation(moment, text))
    for place in reversed(misdated):
        following = found[place + 1].time if found[place + 1 : place + 2] else time.time()
        found[place] = found[place]._replace(time=following)
    return sorted(found, key=lambda observation: observation.time)[::-1][:count]
