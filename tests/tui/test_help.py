import pytest

from tests.tui.driver import drive

pytestmark = pytest.mark.anyio


async def test_the_first_page_of_help_leads_to_the_other_screens(store):
    async with drive(store, (80, 24)) as ui:
        await ui.press("?")
        for hint in ("O stores", "C sessions", "V week", "N inbox", "= sync"):
            await ui.sees(hint)


async def test_every_screen_lists_its_own_keys_and_closes_alike(store):
    own_keys = {
        "H": "Bring this version back",
        ".B": "Show it for the next client",
        ".#": "Go back",
        ".%": "Scroll down a page",
        "C": "Import new transcripts",
        ".V": "Show the audit trail",
    }
    async with drive(store, (80, 50)) as ui:
        panes = ui.app.screen
        for key, text in own_keys.items():
            await ui.press(*key, "?")
            await ui.sees(text)
            assert "Prune:" not in ui.screen_text()
            await ui.press("escape", "q")
            assert ui.app.screen is panes


async def test_a_narrow_footer_points_to_the_panes_out_of_sight(store):
    async with drive(store, (50, 20)) as ui:
        await ui.sees("tab pane  . more  ? help")
