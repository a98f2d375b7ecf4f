import pytest

from memtend.folder.discovery import claude_config_dir
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio


async def test_keys_and_clicks_go_between_tabs_and_one_escape_leaves(shop_store, blog):
    async with drive(shop_store, (80, 24)) as ui:
        await ui.press("C", "tab")
        await ui.sees("No entities yet")
        await ui.click_on("Week")
        await ui.sees("no synthesis yet")
        await ui.press("4")
        await ui.sees("my_blog.site")
        await ui.press("escape")
        assert len(ui.app.screen_stack) == 1


async def test_hooks_are_offered_and_installed_only_after_a_yes(shop_store):
    settings = claude_config_dir() / "settings.json"
    async with drive(shop_store) as ui:
        await ui.sees("@ connect your agent")
        for answer in ("enter", "y"):
            assert not settings.exists()
            await ui.press("@", jobs=False)
            await ui.sees("Connect Claude Code?")
            await ui.press(answer)
        await ui.until(lambda: "connect" not in ui.text_of("TopBar"))
        assert "SessionStart" in settings.read_text()
