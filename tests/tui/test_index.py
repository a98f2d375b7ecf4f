import os
import time

import pytest

from memtend import Store
from memtend.base.clock import DAY
from tests.support import contents, entry_text, save_like_the_agent, write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

NAMES = ["Use a real DB", "No force push", "Checkout v2", "Latency board", "Role"]


def listed(ui):
    return [name for row in rows(ui) for name in NAMES if name in row]


def rows(ui):
    return [" ".join(row.split()) for row in ui.text_of("EntryList").splitlines() if row.strip()]


def current(ui):
    return ui.app.screen.index.current_path


async def test_entries_are_listed_in_index_order_with_the_unindexed_apart(store):
    async with drive(store) as ui:
        assert listed(ui) == NAMES
        assert rows(ui)[:2] == ["▾ Feedback 2", "Use a real DB f now"]
        assert "not in the index" in rows(ui)[7]


async def test_sections_fold_by_key_and_by_click(store):
    async with drive(store) as ui:
        await ui.press("j", "left")
        assert (rows(ui)[0], listed(ui)) == ("▸ Feedback 2", NAMES[2:])
        await ui.press("right")
        assert (current(ui), listed(ui)) == ("feedback_real_db.md", NAMES)
        await ui.click_on("Projects")
        assert current(ui) == "feedback_real_db.md"
        assert "Checkout v2" not in listed(ui)
        await ui.press("-")
        assert listed(ui) == ["Role"]
        await ui.type("/laten\n")
        assert listed(ui) == ["Latency board", "Role"]
        await ui.type("Sa")
        assert len(rows(ui)) == len(NAMES)


async def test_no_key_on_a_heading_touches_the_entries_under_it(store, folder):
    before = contents(folder)
    async with drive(store) as ui:
        await ui.press("space", "left", *"apPe+!Ht", "escape")
        assert rows(ui)[0] == "▸ Feedback 2"
    assert contents(folder) == before


async def test_subfolders_are_sections_too(store, folder):
    write_files(folder, {"people/ann_lee.md": "Likes tea.", "zoo.md": "Closed."})
    async with drive(store) as ui:
        assert [row.split()[0] for row in rows(ui)[-3:]] == ["Zoo", "▾", "Ann"]
        assert rows(ui)[-2] == "▾ people/ 1"


async def test_the_cursor_passes_dividers_and_the_entry_follows(store):
    async with drive(store) as ui:
        await ui.type("jjjj")
        await ui.sees("Explain frontend ideas")
        await ui.type("k")
        assert current(ui) == "reference_latency.md"
        await ui.type("gk")
        assert current(ui) == "feedback_real_db.md"
        await ui.type("Gj")
        assert current(ui) == "user_role.md"


async def test_a_line_shows_where_the_agent_stops_reading(store, folder):
    index = (folder / "MEMORY.md").read_text()
    (folder / "MEMORY.md").write_text(index.replace("## Projects", "note\n" * 200 + "## Projects"))
    async with drive(store) as ui:
        assert "the agent stops here" in rows(ui)[3]
        assert "Checkout v2" in rows(ui)[5]
        assert "2 not loaded" in ui.text_of("TopBar")
        assert "106%" in ui.text_of("TopBar")


async def test_jump_narrows_lights_the_letters_and_selects(store):
    async with drive(store) as ui:
        await ui.type("/laten")
        await ui.until(lambda: listed(ui)[:1] == ["Latency board"])
        row = ui.app.screen.index.entry_list.render_line(0)
        assert "".join(part.text for part in row if part.style.underline).startswith("Laten")
        await ui.press("enter")
        assert current(ui) == "reference_latency.md"
        assert listed(ui) == NAMES


async def test_escape_cancels_a_jump(store):
    async with drive(store) as ui:
        await ui.press("j", "/", *"laten", "escape")
        assert current(ui) == "feedback_no_force_push.md"
        assert listed(ui) == NAMES


async def test_a_jump_that_finds_nothing_lets_no_key_act_on_another_entry(store, folder):
    before = contents(folder)
    async with drive(store) as ui:
        await ui.type("/zzzzqqq\np")
        await ui.sees("Nothing matches")
    assert contents(folder) == before


async def test_what_the_agent_writes_appears_marked_and_the_cursor_stays(store, folder):
    async with drive(store) as ui:
        await ui.type("G")
        save_like_the_agent(folder / "fresh.md", entry_text("fresh", "Just learned"))
        await ui.until(lambda: "● Fresh p now" in rows(ui))
        assert "1 new" in ui.text_of("TopBar")
        assert current(ui) == "user_role.md"
        await ui.type("4M")
        assert "●" not in ui.text_of("EntryList")


async def test_filters_combine_and_escape_drops_them(store, folder):
    long_ago = time.time() - 100 * DAY
    os.utime(folder / "feedback_no_force_push.md", (long_ago, long_ago))
    async with drive(store) as ui:
        await ui.type("/type:feedback\n")
        assert listed(ui) == ["Use a real DB", "No force push"]
        await ui.type("Folder:1mo\n")
        assert listed(ui) == ["No force push"]
        await ui.press("escape")
        assert listed(ui) == NAMES


async def test_a_badge_shows_and_can_be_filtered_on(store, folder):
    write_files(folder, {"old.md": "# Importer\n\n**Status:** ON HOLD\n"})
    async with drive(store) as ui:
        assert "ON HOLD" in ui.text_of("EntryList")
        await ui.type("/status:on-hold\n")
        assert (listed(ui), current(ui)) == ([], "old.md")


async def test_a_jump_looks_past_the_filter(store):
    async with drive(store) as ui:
        await ui.type("Ftype:feedback\n/checkout\n")
        assert current(ui) == "project_checkout.md"


async def test_sorting_by_name(store):
    async with drive(store) as ui:
        await ui.type("Sa")
        assert listed(ui) == sorted(NAMES)


async def test_a_filter_unmarks_what_it_hides(store, folder):
    async with drive(store) as ui:
        await ui.type("*Ftype:project\np")
    assert [path.name for path in folder.glob("feedback*")]
    assert not (folder / "project_checkout.md").exists()


async def test_the_index_file_opens_but_cannot_be_pruned(store, folder):
    async with drive(store) as ui:
        await ui.type("jI")
        await ui.sees("─ MEMORY.md ─")
        await ui.press("p", "escape")
        assert current(ui) == "feedback_no_force_push.md"
    assert (folder / "MEMORY.md").exists()


async def test_bad_files_are_flagged_and_hostile_text_is_shown_literally(store, folder):
    hostile = entry_text('"[/x][@click=app.quit]a\\e]0;t\\a"', "b", "'[b]'")
    write_files(folder, {"hostile.md": hostile, "binary.md": b"\xff\xfe\x00\x80"})
    async with drive(store, size=(160, 36)) as ui:
        assert "[/x][@click=app.quit]a" in ui.text_of("EntryList")
        await ui.type("/is:broken\n")
        assert current(ui) == "binary.md"
        assert ui.text_of("EntryList").splitlines()[0].split()[0] == "!"


async def test_an_empty_folder_says_what_to_do(tmp_path):
    with Store.open(tmp_path) as store:
        async with drive(store) as ui:
            await ui.sees("No memories yet")
            await ui.type("jkG* eHpat")
            await ui.sees("No entry is selected")


async def test_the_mouse_selects_marks_and_opens(store):
    async with drive(store) as ui:
        await ui.click_on("Checkout v2")
        assert current(ui) == "project_checkout.md"
        await ui.click_on("Latency board", control=True)
        await ui.sees("1 marked")
        await ui.click_on("No force push", times=2)
        assert ui.app.screen.entry.editing


async def test_a_click_picks_a_match(store):
    async with drive(store) as ui:
        await ui.type("/o")
        await ui.click_on("Latency board", "EntryList")
        assert current(ui) == "reference_latency.md"
        assert listed(ui) == NAMES


async def test_a_jump_sees_what_changed_since_the_last_one(store, folder):
    async with drive(store) as ui:
        await ui.type("/laten\np/budget")
        await ui.sees("Nothing matches")
        save_like_the_agent(folder / "fresh.md", entry_text("latency-budget", "Just learned"))
        await ui.until(lambda: current(ui) == "fresh.md")


async def test_a_write_changes_its_own_row_and_no_other(store, folder):
    async with drive(store) as ui:
        before = rows(ui)
        file = folder / "reference_latency.md"
        save_like_the_agent(file, file.read_text().replace("type: reference", "type: user"))
        await ui.until(lambda: "● Latency board u now" in rows(ui))
        assert sum(old != new for old, new in zip(before, rows(ui), strict=True)) == 1
