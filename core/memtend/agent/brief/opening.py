"""The top of a brief: where the memory is, what day it is, and how long the agent was away."""

import time

from memtend.agent.brief.occasion import Occasion
from memtend.base.clock import DAY, HOUR, WEEK, long_age
from memtend.base.settings import config_mistake

TITLE = "# Memory (memtend)"

_ADVICE = (
    (2 * WEEK, "Much may have moved: check the project's state before trusting what follows."),
    (DAY, "Open with a short recap of where things stand."),
    (HOUR, "Pick up where it left off."),
)
_CARRY_ON = "Carry on."
_MOST_PARTS = 2


def heading(occasion: Occasion) -> str:
    more = " and ".join(map(str, occasion.other_parts[:_MOST_PARTS]))
    elsewhere = f"\nThis role has more memory in {more}. Read that too." if more else ""
    return f"{TITLE}\nPaths are in {occasion.store.root}{elsewhere}"


def config_notice() -> str:
    mistake = config_mistake()
    return mistake and f"{mistake} Until it is mended, no session is kept, audited or synced."


def time_sense(occasion: Occasion, *, is_whole: bool) -> str:
    """Of a memory that is not whole, it would mislead to say that it is new, or to carry on."""
    now = time.strftime("It is %A %Y-%m-%d, %H:%M.")
    if not is_whole:
        return now
    if occasion.source == "compact":
        return f"{now} This session was just compacted. {_CARRY_ON}"
    visits = occasion.store.history.visits.recent(2)
    if visits and occasion.source == "resume" and visits[0].session == occasion.session:
        event, moment = "This session was last active", visits[0].active
    elif last := next((each for each in visits if each.session != occasion.session), None):
        event, moment = "The last session was", last.active
    elif files := occasion.entries + occasion.documents:
        event, moment = "Memory last changed", max(file.modified for file in files)
    else:
        return now if occasion.other_parts else f"{now} Nothing is saved yet."
    gap = time.time() - moment
    advice = next((advice for least, advice in _ADVICE if gap >= least), _CARRY_ON)
    return f"{now} {event} {long_age(moment)}. {advice}"
