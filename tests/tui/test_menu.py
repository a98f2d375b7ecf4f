import pytest

from tests.support import contents
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio


async def test_a_rare_action_has_its_key_in_the_menu_alone(store, folder):
    before = contents(folder)
    async with drive(store) as ui:
        await ui.press("P", "escape")
        assert contents(folder) == before
        await ui.press(".", "R", "ctrl+u", *"postgres", "enter")
    assert (folder / "postgres.md").exists()
