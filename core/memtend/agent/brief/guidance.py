"""How the agent is to keep its memory, and what it has noticed about itself."""

from functools import partial

from memtend.agent.brief.fitting import Item, Part, excerpts
from memtend.agent.brief.occasion import Occasion
from memtend.agent.instructions import is_plain_layout, standing_instructions
from memtend.agent.journal import latest_observations
from memtend.agent.tiers import ALWAYS, AT_START
from memtend.base.clock import long_age
from memtend.folder.layout import JOURNAL

_OBSERVATIONS = 3


def instructions(occasion: Occasion) -> Part:
    plain = is_plain_layout(occasion.index.path if occasion.index else None)
    text = standing_instructions(plain=plain, taught=occasion.client_loads_index)
    items = [Item("`memtend prompt`", text)] if text else []
    return Part(ALWAYS, "Keeping this memory", 4, partial(excerpts, items))


def journal(occasion: Occasion) -> Part:
    items = [
        Item(JOURNAL, f"- {long_age(moment)}: {text}")
        for moment, text in latest_observations(occasion.store, _OBSERVATIONS)
    ]
    return Part(AT_START, f"Your notes on yourself ({JOURNAL})", 2, partial(excerpts, items))
