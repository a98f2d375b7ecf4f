import os
from pathlib import Path

import pytest

from memtend import Sessions
from memtend.machine.places import Place
from tests.sessions.transcripts import person, write_transcript
from tests.support import contents, entry_text, save_like_the_agent, write_files
from tests.tui.driver import drive
from tests.tui.test_index import NAMES, current, listed, rows

pytestmark = pytest.mark.anyio


async def found(ui, text):
    await ui.type(text)
    await ui.until(lambda: not ui.app.screen.index.finder.is_looking)
    await ui.settle()


async def test_bodies_come_behind_names_with_their_line(store, folder):
    write_files(folder, {"containers.md": entry_text("containers", "How they are built")})
    async with drive(store) as ui:
        await found(ui, "/container")
        assert [row.split()[0] for row in rows(ui)] == ["Containers", "Use", "…start"]
        assert current(ui) == "containers.md"
        assert ui.text_of("#count").strip() == "2"


async def test_later_rows_leave_the_cursor_where_it_was_put(store, folder):
    async with drive(store) as ui:
        await found(ui, "/apply")
        await ui.press("down")
        chosen = current(ui)
        save_like_the_agent(folder / "apply.md", entry_text("apply", "Just learned"))
        await ui.until(lambda: ui.text_of("#count").strip() == "3")
        assert current(ui) == chosen


async def test_a_step_typed_ahead_reaches_a_body_hit(store, folder):
    write_files(folder, {"containers.md": entry_text("containers", "How they are built")})
    async with drive(store) as ui:
        await ui.press("/", *"container", "down", "enter")
        assert current(ui) == "feedback_real_db.md"


async def test_enter_typed_ahead_lands_on_the_matching_line(store, folder):
    body = "".join(f"Filler {number}.\n\n" for number in range(200)) + "The kiln cracked.\n"
    write_files(folder, {"long.md": entry_text("long", "A diary", body=body)})
    async with drive(store) as ui:
        await ui.type("/kiln crack\n")
        assert current(ui) == "long.md"
        await ui.until(lambda: "The kiln cracked." in ui.text_of("EntryPane Reader"))


async def test_an_unknown_filter_is_said_and_selects_nothing(store, folder):
    before = contents(folder)
    async with drive(store) as ui:
        await ui.type("/kind:user\np")
        await ui.sees("There is no filter kind:")
        await ui.press("escape", "F")
        await ui.sees("is: archived new")
        await ui.press("escape")
        assert listed(ui) == NAMES
    assert contents(folder) == before


async def test_a_query_longer_than_its_line_stays_in_sight(store):
    async with drive(store, (80, 24)) as ui:
        await found(ui, "/is:new " + "word " * 8 + "last")
        await ui.sees("word last")


async def test_the_archive_is_a_filter(store):
    store.archive("project_checkout.md")
    async with drive(store) as ui:
        await ui.type("/is:archived rollout\n")
        await ui.sees("Index · archive")
        await ui.press("U", "escape")
        assert "Checkout v2" in listed(ui)


async def test_widened_it_reaches_the_text_of_another_store(shop_store, blog):
    async with drive(shop_store) as ui:
        await ui.type("/garamo")
        await ui.sees("ctrl+f looks in all")
        await ui.press("ctrl+f")
        await ui.sees("── my_blog.site")
        await ui.until(lambda: "The font is Garamond." in ui.text_of("EntryPane Reader"))
        await ui.press("enter")
        await ui.until(lambda: ui.app.store.root == blog and current(ui) == "theme.md")


async def test_widened_it_reaches_what_was_said_in_a_session(store, tmp_path):
    place = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", "pots")
    write_transcript(place, "firing", tmp_path, [person("Why did the kiln overheat last night?")])
    with Sessions.open() as sessions:
        sessions.import_files()
    async with drive(store) as ui:
        await ui.press("/", "ctrl+f", *"overheat")
        await ui.sees("── past sessions")
        await ui.until(lambda: "last night" in ui.text_of("EntryPane Reader"))
        await ui.press("enter")
        await ui.until(lambda: ui.app.screen.query("Transcript"))
        await ui.press("escape")
        await ui.sees("── past sessions")


async def test_the_demo_finds_nothing_in_other_stores(shop_store, blog):
    async with drive(shop_store, places=[Place(shop_store.root, "shop", "project")]) as ui:
        await ui.press("/", "ctrl+f", *"garamond")
        await ui.sees("Nothing matches in any store")
