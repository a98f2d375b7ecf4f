"""Notes that other agents left in the audit trail, and when to add to it."""

from functools import partial

from memtend.agent.brief.fitting import MAX_ITEMS, Item, Part, whole_items
from memtend.agent.brief.occasion import Occasion
from memtend.agent.tiers import AT_START
from memtend.audit.delivery import waiting_notes
from memtend.audit.files import is_on
from memtend.base.characters import shortened
from memtend.base.clock import long_age
from memtend.base.settings import config_mistake

NOTES = "Notes for you"
_GIST = 120


def notes(occasion: Occasion) -> Part:
    items = []
    for key, record, text in waiting_notes(occasion.store, occasion.agent) if _is_on() else ():
        top = f"- From {shortened(record.agent, 40)}, {long_age(record.time)}:"
        gist = f"{top} {shortened(text, _GIST)} [`memtend audit show {record.reference}`]"
        items.append(Item(key, f"{top} {text}", gist))
    return Part(AT_START, NOTES, 4, partial(whole_items, items[:MAX_ITEMS]))


def reminder(occasion: Occasion) -> Part:
    name = f", as agent {shortened(occasion.agent, 40)}" if occasion.agent else ""
    text = (
        "When you choose between options or have a note for another agent, "
        f"call `audit` (or `memtend audit add`){name}."
    )
    items = [Item("`memtend audit add`", text)] if _is_on() else []
    return Part(AT_START, "Audit trail", 5, partial(whole_items, items))


def _is_on() -> bool:
    return not config_mistake() and is_on()
