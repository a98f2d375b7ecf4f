import asyncio
import time

import pytest

from memtend.agent.brief import compose_brief
from memtend.agent.tiers import set_tier
from memtend.base.characters import utf16_length
from memtend.base.settings import config_path
from memtend.history.agent_sessions import AgentSession
from tests.support import contents, entry_text, write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio


def configure(text):
    write_files(config_path().parent, {config_path().name: text})


def tiers(store):
    return {entry.name: entry.tier for entry in store.entries() if entry.tier is not None}


def end_without_handoff(store):
    now = time.time()
    visit = AgentSession("abc", now, now, ended=now, prompts=3, request="Speed up [/x] CI")
    store.history.agent_sessions.put(visit)


async def test_it_shows_the_brief_line_for_line_with_its_cost(store):
    store.add(type="feedback", name="pin", description="d", body="Be brief.", metadata={"tier": 0})
    async with drive(store, (2000, 60)) as ui:
        for key, quick in ((".B", False), (["tab"], True)):
            await ui.press(*key)
            brief = compose_brief(store, quick=quick)
            await ui.sees(f"total, of {brief.budget:,}")
            shown = [row.strip("│ ") for row in ui.text_of("Reader").splitlines()]
            written = [line.strip() for line in brief.text.splitlines()]
            # The first lines tell the time, which moves on.
            assert "\n".join(written[2:]) in "\n".join(shown)
            assert f"{utf16_length(brief.text):,}" in ui.text_of(".-snug")
            assert "tier 0" in ui.text_of(".-snug")
        await ui.press("c")
        await ui.sees("a subagent of Codex")
        await ui.press("escape")
        await ui.sees("Handoff")


async def test_it_follows_the_folder_and_names_what_was_left_out(store, folder):
    async with drive(store, (80, 24)) as ui:
        await ui.press(".", "B")
        await ui.sees("Nothing was left out")
        write_files(folder, {"long.md": entry_text("long", "Long", "user", "word " * 2000)})
        await ui.sees("Not yet reviewed by the user")
        await asyncio.to_thread(
            store.save, "long.md", entry_text("long", "Long", "user", "a " * 5000)
        )
        await ui.sees("Left out or cut short: long.md")


@pytest.mark.parametrize(
    ("budget", "explanation"), [("0", "Switched off by budget.brief"), ("'x'", "budget.brief")]
)
async def test_an_empty_brief_is_explained(store, budget, explanation):
    configure(f"[budget]\nbrief = {budget}\n")
    async with drive(store, (200, 24)) as ui:
        await ui.press(".", "B")
        await ui.sees(explanation)


async def test_pinning_is_marked_toggles_and_can_be_undone(store, folder):
    before = contents(folder)
    async with drive(store) as ui:
        await ui.press(".", "P")
        assert tiers(store) == {"real-db": 0}
        await ui.until(lambda: "PIN" in ui.text_of("EntryList"))
        await ui.press(".", "P")
        assert contents(folder) == before
        await ui.press("u")
        assert tiers(store) == {"real-db": 0}


async def test_marked_entries_are_all_pinned_if_one_is_not(store):
    set_tier(store, "real-db", 0)
    async with drive(store) as ui:
        await ui.press("space", "space", ".", "P")
        assert tiers(store) == {"real-db": 0, "no-force-push": 0}


async def test_any_tier_can_be_chosen(store):
    async with drive(store) as ui:
        for key, expected in (("3", {"real-db": 3}), ("escape", {"real-db": 3}), ("d", {})):
            await ui.press(".", "L", key)
            await ui.until(lambda expected=expected: tiers(store) == expected)


@pytest.mark.parametrize("handoff", ["", "Next: backfill\n"])
async def test_an_automatic_note_is_shown_but_never_saved_into_the_handoff(store, folder, handoff):
    if handoff:
        write_files(folder, {"message.md": handoff})
    store.catch_up()
    end_without_handoff(store)
    async with drive(store, (160, 40)) as ui:
        for text in ("Automatic note", "Speed up [/x] CI", "1 automatic note", handoff.strip()):
            await ui.sees(text)
        await ui.press("3", "e", "A", "ctrl+s")
        assert (folder / "message.md").read_text() == f"A{handoff}"
