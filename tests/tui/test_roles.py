import pytest

from tests.machine.support import fill
from tests.support import save_like_the_agent
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio


@pytest.fixture
def reviewer(shop_store):
    return fill(shop_store.project / ".claude/agent-memory/reviewer", style="Small diffs.\n")


async def write_as_role(ui, file):
    await ui.until(lambda: ui.app.workspace.roles.all)
    save_like_the_agent(file, file.read_text() + "Name the risk.\n")
    await ui.sees("+ Name the risk.")


async def test_a_role_s_write_shows_with_its_file_and_can_be_reverted_and_undone(
    shop_store, reviewer
):
    file = reviewer / "style.md"
    before = file.read_text()
    async with drive(shop_store, (80, 24)) as ui:
        await write_as_role(ui, file)
        assert "reviewer › edited style" in ui.text_of("LivePane")
        await ui.sees("● 1 new")
        await ui.press("4", "r")
        assert file.read_text() == before
        await ui.press("u")
        assert "Name the risk." in file.read_text()


async def test_enter_on_a_role_s_change_opens_its_store_there(shop_store, reviewer):
    async with drive(shop_store) as ui:
        await write_as_role(ui, reviewer / "style.md")
        await ui.press("4", "enter")
        await ui.sees("memtend  shop › reviewer")
        await ui.sees("─ style.md ─")


async def test_a_role_in_a_subfolder_is_named_once(shop_store):
    planner = fill(shop_store.root / "agents/planner", roadmap="By quarter.\n")
    async with drive(shop_store, (160, 36)) as ui:
        await write_as_role(ui, planner / "roadmap.md")
        assert ui.text_of("LivePane").count("planner") == 1
        assert "planner › outside edited roadmap" in ui.text_of("LivePane")
