"""What enter does on a card that has no fix."""

import pytest

from tests.support import SAMPLE_INDEX, contents, entry_text, write_files
from tests.sweep.neglect import age
from tests.tui.test_sweep import TOPICS, list_in_index, plant_conflict, rules, sweeping

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def _tidy(folder):
    write_files(folder, {"MEMORY.md": SAMPLE_INDEX + "- [Role](user_role.md) — backend engineer\n"})


async def test_old_entries_get_no_card_but_an_offer_to_verify(store, folder):
    for name, topic in TOPICS.items():
        write_files(folder, {f"{name}.md": entry_text(name, topic, body=f"Pending: {topic}.\n")})
        list_in_index(folder, f"{name}.md")
        age(store, f"{name}.md", 200)
    async with sweeping(store) as ui:
        await ui.sees("nothing needs a decision")
        await ui.sees("v has your agent verify: 3 entries")


async def test_enter_picks_no_side_of_a_conflict(store, folder):
    plant_conflict(folder)
    before = contents(folder)
    async with sweeping(store) as ui:
        await ui.sees("Yours to judge")
        await ui.press("enter")
        await ui.sees("1 of 1")
    assert (contents(folder), rules(store)) == (before, ["conflict"])
