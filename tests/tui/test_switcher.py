import os
import re
import shutil
import time

import pytest

from memtend.base.clock import DAY
from memtend.machine.places import Place
from tests.machine.support import fill, memory_of, project_at, record_session
from tests.support import contents, write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio


def age(root, days):
    for path in root.rglob("*.md"):
        os.utime(path, (time.time() - days * DAY,) * 2)


def listed(ui):
    return [row.title for row in ui.app.screen.items.rows]


async def test_stores_are_listed_by_project_name_with_their_figures(shop_store, blog):
    age(blog, 3.5)
    async with drive(shop_store, (80, 24)) as ui:
        await ui.press("O")
        await ui.sees("my_blog.site")
        assert re.search(r"open now  5 entries · index \d+% · 1 to review", ui.screen_text())
        assert re.search(r"my_blog\.site +3d .*\n│ +2 entries", ui.screen_text())


async def test_roles_stay_with_their_project_and_stores_out_of_use_come_last(
    shop_store, blog, scratch_home
):
    age(shop_store.root, 9)
    age(blog, 3)
    fill(shop_store.project / ".claude/agent-memory/reviewer", style="Small diffs.\n")
    fill(scratch_home / ".codex/memories", tea="Green.\n")
    record_session(gone := project_at("code/attic"))
    memory_of(gone, boxes="Twelve.\n")
    gone.rmdir()
    async with drive(shop_store) as ui:
        await ui.press("O")
        await ui.sees("stranded")
        assert listed(ui) == ["shop", "shop › reviewer", "my_blog.site", "Codex", "attic"]


async def test_keys_typed_ahead_switch_and_then_act_in_the_new_store(shop_store, blog):
    before = contents(shop_store.root)
    async with drive(shop_store) as ui:
        await ui.type("O/blg\np")
        await ui.until(lambda: not (blog / "drafts.md").exists())
        assert "my_blog.site" in ui.text_of("TopBar")
        fill(blog, comments="They are off.\n")
        await ui.until(lambda: "comments" in ui.text_of("LivePane"))
        await ui.type("O\n")
        await ui.sees("feedback_real_db.md")
    assert contents(shop_store.root) == before


async def test_unsaved_text_is_kept_when_a_store_is_left(shop_store, blog):
    async with drive(shop_store) as ui:
        await ui.press("e", *"quux")
        await ui.click_on("Watching the folder.")
        await ui.press("O")
        await ui.sees("my_blog.site")
        await ui.type("/blog\n")
        await ui.sees("In the store you left")
    assert "quux" in shop_store.history.text(shop_store.log("feedback_real_db.md")[0].after)


async def test_a_store_that_went_away_meanwhile_is_not_made_anew(shop_store, blog):
    async with drive(shop_store) as ui:
        await ui.press("O")
        await ui.sees("my_blog.site")
        shutil.rmtree(blog)
        await ui.press("enter")
        await ui.sees("is gone")
    assert not blog.exists()


async def test_a_name_is_shown_as_it_is(shop_store):
    write_files(shop_store.project / ".claude/agent-memory/[b]x\x1b[2J", {"MEMORY.md": "- a\n"})
    async with drive(shop_store) as ui:
        await ui.press("O")
        await ui.sees("shop › [b]x")
        assert "\x1b" not in ui.screen_text()


async def test_the_demo_sees_no_other_store(shop_store, blog):
    async with drive(shop_store, places=[Place(shop_store.root, "shop", "project")]) as ui:
        await ui.press("O")
        await ui.until(lambda: listed(ui) == ["shop"])
        await ui.press("escape", ".", "M")
        await ui.sees("There is no other store.")
