"""Live and the menu, on what the person has decided."""

from asyncio import to_thread

import pytest

from memtend.store.locks import lock
from tests.agent.hooks.conftest import Session
from tests.support import contents, save_like_the_agent
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

DB = "feedback_real_db.md"


async def live_shows(ui, text):
    await ui.until(lambda: text in ui.text_of("LivePane"), f"Live never showed {text!r}")


async def test_live_says_when_the_agent_is_told_and_when_it_writes_back(store):
    rule, session = store.read(DB), Session(store.root, "s1")
    async with drive(store, (80, 24)) as ui:
        await ui.jump_to("real-db")
        await ui.press("p")
        await live_shows(ui, "waiting")
        await to_thread(session.prompt)
        await live_shows(ui, "told")
        await to_thread(session.write, "testing.md", rule)
        await live_shows(ui, "! w")
        assert "back" in ui.text_of("LivePane")


async def test_a_lock_is_set_from_the_menu_and_one_key_mends_a_breach(store, folder):
    before = contents(folder)
    async with drive(store) as ui:
        await ui.jump_to("real-db")
        await ui.press(".", "K")
        await ui.sees("feedback · locked")
        await live_shows(ui, "you locked")
        for path in (DB, "MEMORY.md"):
            text = (folder / path).read_text()
            save_like_the_agent(folder / path, text.replace("Postgres", "mock").replace(DB, "x.md"))
        await live_shows(ui, "edited MEMORY.md")
        await live_shows(ui, "! lock broken")
        await ui.press("4", "R")
        await ui.until(lambda: "lock broken" not in ui.text_of("LivePane"))
    assert contents(folder)[DB] == before[DB]
    assert not lock(store, [DB]).paths
