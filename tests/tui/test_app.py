import pytest

from memtend import Store
from tests.support import (
    REAL_FOLDERS,
    contents,
    copy_real_folder,
    needs_real_data,
    save_like_the_agent,
)
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

TITLES = ["Index", "feedback_real_db.md", "Handoff", "Live"]


def title_rows(ui):
    rows = list(enumerate(ui.screen_text().splitlines()))
    return {title: y for title in TITLES for y, row in rows if f"─ {title} " in row}


async def test_three_columns_when_wide_and_else_a_stack_beside_the_entry(store):
    async with drive(store, size=(120, 30)) as ui:
        index, entry, handoff, live = title_rows(ui).values()
        assert index == entry == handoff < live
        await ui.pilot.resize_terminal(80, 24)
        await ui.until(lambda: title_rows(ui)["Handoff"] > index)
        index, entry, handoff, live = title_rows(ui).values()
        assert index == entry < handoff < live


async def test_any_pane_zooms(store):
    async with drive(store, size=(80, 24)) as ui:
        for key, title in zip("1234", TITLES, strict=True):
            await ui.press(key, "z")
            await ui.until(lambda title=title: list(title_rows(ui)) == [title])
            await ui.press("z" if key == "1" else "escape")
            await ui.until(lambda: len(title_rows(ui)) == len(TITLES))


async def test_handoff_takes_the_rows_that_it_needs(store, folder):
    async with drive(store) as ui:
        for rows in (1, 5):
            save_like_the_agent(folder / "message.md", "- **ship** it\n" * rows)
            await ui.until(lambda rows=rows: ui.screen_text().count("• ship it") == rows)
            await ui.until(lambda rows=rows: title_rows(ui)["Live"] == 1 + rows + 2)


async def test_one_pane_at_a_time_under_60(store):
    async with drive(store, size=(50, 20)) as ui:
        for key, title in [*zip("2341", [*TITLES[1:], "Index"], strict=True), ("tab", TITLES[1])]:
            await ui.press(key)
            await ui.until(lambda title=title: list(title_rows(ui)) == [title])
        await ui.press("escape", "n")
        await ui.sees("New entry")


async def test_keys_sent_at_once_land_in_the_editor_and_quitting_keeps_them(store, folder):
    async with drive(store) as ui:
        await ui.press("e", *"papa", "ctrl+s", *"quux")
        assert "papa" in (folder / "feedback_real_db.md").read_text()
        await ui.press("ctrl+q")
    draft = store.log("feedback_real_db.md")[0]
    assert "quux" in store.history.text(draft.after)


async def test_the_footer_fits_and_always_offers_help(store):
    async with drive(store, size=(40, 20)) as ui:
        assert ui.text_of("KeyBar").strip() == "/ find  tab pane  . more  ? help"
        await ui.click_on("? help")
        await ui.sees("Keys")


async def test_at_80_columns_each_pane_offers_its_own_keys_and_zoom(store):
    async with drive(store, size=(80, 24)) as ui:
        for key, first in {"2": "] link", "3": "e edit", "1": "/ find  e edit  a archive"}.items():
            await ui.press(key)
            await ui.sees(first)
            assert ui.text_of("KeyBar").strip().endswith("z zoom  . more  ? help")


async def test_a_tip_names_the_key_of_an_action(store):
    async with drive(store, tip=(0.01, "Now press {sweep}.")) as ui:
        await ui.sees("Now press s.")


async def test_the_palette_runs_an_action(store, folder):
    async with drive(store) as ui:
        await ui.press("ctrl+p", *"Prune")
        await ui.until(lambda: "Prune: out of" in ui.screen_text())
        await ui.until(lambda: "Find by name" not in ui.screen_text())
        await ui.press("enter")
        await ui.until(lambda: not (folder / "feedback_real_db.md").exists())


async def test_control_characters_never_reach_the_terminal(store):
    async with drive(store) as ui:
        ui.app.notify("before\x1b]0;title\x07after", markup=False)
        await ui.sees("before]0;titleafter")


@needs_real_data
@pytest.mark.parametrize("name", REAL_FOLDERS)
async def test_a_real_folder_survives_a_sweep_and_its_undoing(tmp_path, name):
    folder = copy_real_folder(name, tmp_path / name)
    before = contents(folder)
    with Store.open(folder) as store:
        async with drive(store, size=(80, 24)) as ui:
            await ui.type("paGtu")
            assert contents(folder) != before
            await ui.type("uuu")
    assert contents(folder) == before
