import pytest

from memtend_tui.screens.history import HistoryScreen
from tests.support import contents, write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

PATH = "feedback_real_db.md"


@pytest.fixture
def versions(store, folder):
    """The folder's contents as found, after an edit from outside, and after one by the person."""
    store.catch_up()
    states = [contents(folder)]
    write_files(folder, {PATH: store.read(PATH).replace("Postgres", "SQLite")})
    store.catch_up()
    states.append(contents(folder))
    store.save(PATH, store.read(PATH).replace("SQLite", "MySQL"))
    return [*states, contents(folder)]


async def open_history(ui):
    await ui.jump_to("real db")
    await ui.press("H")
    await ui.sees(f"History of {PATH}")


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_versions_show_as_diffs_or_as_text(store, versions, size):
    async with drive(store, size) as ui:
        await open_history(ui)
        for text in ("3 versions", "outside edited", "first seen", "+ Integration tests use"):
            await ui.sees(text)
        await ui.press("j")
        await ui.sees("- Integration tests use a real Postgres.")
        await ui.press("d")
        await ui.sees("name: real-db")
        assert "SQLite" in ui.screen_text()
        assert "Postgres" not in ui.screen_text()


async def test_an_old_version_is_restored_and_that_can_be_undone(store, folder, versions):
    async with drive(store) as ui:
        await open_history(ui)
        await ui.click_on("first seen")
        await ui.press("r")
        await ui.sees("4 versions")
        assert contents(folder) == versions[0]
        await ui.press("escape", "u")
        assert contents(folder) == versions[2]


async def test_a_draft_is_listed_and_restored(store, folder, versions):
    store.keep_draft(PATH, "Half a thought\n")
    async with drive(store) as ui:
        await open_history(ui)
        await ui.sees("drafted")
        await ui.press("r")
    assert (folder / PATH).read_text() == "Half a thought\n"


async def test_restoring_a_deletion_brings_back_what_it_removed(store, folder, versions):
    store.prune(PATH)
    async with drive(store) as ui:
        await ui.app.push_screen(HistoryScreen(store, PATH))
        await ui.sees("pruned")
        await ui.press("r")
    assert contents(folder) == versions[2]


async def test_a_rewind_shows_what_it_would_do_and_asks_first(store, folder, versions):
    write_files(folder, {"later.md": "Written later\n"})
    now = contents(folder)
    async with drive(store, (80, 24)) as ui:
        await open_history(ui)
        await ui.press("j", "R")
        await ui.sees("Put the whole folder back")
        await ui.sees("later.md")
        await ui.press("n")
        assert contents(folder) == now
        await ui.press("R")
        await ui.sees("Put the whole folder back")
        await ui.press("y")
        await ui.sees("Handoff")
    assert contents(folder) == versions[1]


async def test_a_version_that_lands_meanwhile_is_listed(store, folder, versions):
    async with drive(store) as ui:
        await open_history(ui)
        # By rename: a file rewritten in place may be seen while empty, which is a version too.
        write_files(folder, {"saving.tmp": "Rewritten\n"})
        (folder / "saving.tmp").replace(folder / PATH)
        await ui.sees("4 versions")
        await ui.sees("+ Integration tests use a real MySQL.")
