import pytest

from memtend_tui.screens.sweep import all_stores
from tests.support import entry_text, write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio


@pytest.fixture
def untidy_blog(blog):
    """Like the sample, it has one entry that its index does not name, and no other finding."""
    for path in blog.iterdir():
        path.unlink()
    text = entry_text("fonts", "Headings are set in Garamond", "reference")
    return write_files(blog, {"MEMORY.md": "# Memory\n", "fonts.md": text})


async def start(ui):
    await ui.sees_flags()
    await ui.press(".", "Z")
    await ui.sees("sweep  shop  1 of 1")


async def test_each_store_gets_its_cards_and_undo_follows_the_last_decision(
    shop_store, untidy_blog
):
    async with drive(shop_store, (80, 24)) as ui:
        await start(ui)
        for onward in ("sweep  my_blog.site  1 of 1", "✓ Sweep done."):
            await ui.press("enter")
            await ui.sees("goes on to the next store")
            await ui.press("enter")
            await ui.sees(onward)
        assert "fonts.md" in (untidy_blog / "MEMORY.md").read_text()
        await ui.press("enter", "u")
        assert "fonts.md" not in (untidy_blog / "MEMORY.md").read_text()
        assert "user_role.md" in (shop_store.root / "MEMORY.md").read_text()


async def test_leaving_a_card_leaves_the_whole_round(shop_store, untidy_blog):
    async with drive(shop_store) as ui:
        await start(ui)
        await ui.press("q")
        await ui.sees("─ Handoff")


async def test_all_stores_together_get_no_more_cards_than_one(shop_store, untidy_blog, monkeypatch):
    monkeypatch.setattr(all_stores, "MAX_CARDS", 1)
    async with drive(shop_store) as ui:
        await start(ui)
        await ui.press("enter")
        await ui.sees("goes on to the next store")
        await ui.press("enter")
        await ui.sees("1 more store can wait.")
