import pytest

from tests.support import contents
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio


def index_of(folder):
    return (folder / "MEMORY.md").read_text()


async def test_prune_undo_redo(store, folder):
    before = contents(folder)
    async with drive(store) as ui:
        await ui.type("p")
        assert not (folder / "feedback_real_db.md").exists()
        await ui.sees("Do not force push")
        await ui.type("u")
        assert contents(folder) == before
        await ui.sees("real Postgres")
        await ui.press("ctrl+r")
        assert not (folder / "feedback_real_db.md").exists()


async def test_archive_and_restore_from_the_archive(store, folder):
    before = index_of(folder)
    async with drive(store) as ui:
        await ui.type("/checkout\na")
        assert "project_checkout.md" not in index_of(folder)
        await ui.type("A")
        await ui.sees("U restore")
        await ui.type("U")
        await ui.sees("The archive is empty")
    assert index_of(folder) == before
    assert (folder / "project_checkout.md").exists()


async def test_marked_entries_go_together_and_come_back_together(store, folder):
    before = contents(folder)
    async with drive(store) as ui:
        await ui.type("  p")
        assert not list(folder.glob("feedback*"))
        await ui.type("u")
    assert contents(folder) == before


async def test_retype_then_undo_at_full_speed(store, folder):
    before = contents(folder)
    async with drive(store) as ui:
        await ui.type("Gtfu")
        assert contents(folder) == before
        await ui.press("ctrl+r")
        assert store.entry("user_role.md").type == "feedback"


async def test_retype_offers_to_follow_even_after_the_cursor_moved_on(store, folder):
    async with drive(store) as ui:
        await ui.type("tp")
        await ui.sees("T makes the file name")
        assert (folder / "feedback_real_db.md").exists()
        await ui.type("jT")
    assert (folder / "project_real_db.md").exists()
    assert index_of(folder).index("project_real_db.md") > index_of(folder).index("## Projects")


@pytest.mark.parametrize("key", ["escape", "a", "1"])
async def test_any_other_key_cancels_a_retype(store, folder, key):
    before = contents(folder)
    async with drive(store) as ui:
        await ui.press("t")
        await ui.sees("retype to")
        await ui.press(key)
        assert "retype to" not in ui.screen_text()
        assert ui.app.screen.index.has_focus
    assert contents(folder) == before


async def test_rename_keeps_the_cursor_on_the_entry(store, folder):
    async with drive(store) as ui:
        await ui.type("G.Ra_profile\n")
        assert ui.app.screen.index.current_path.endswith("a_profile.md")
    assert not (folder / "user_role.md").exists()


@pytest.mark.parametrize(("answer", "in_index"), [("y", True), ("n", False)])
async def test_a_new_description_is_offered_to_the_index(store, folder, answer, in_index):
    async with drive(store) as ui:
        await ui.type(f".DUse Postgres in tests\n{answer}")
    assert store.entry("real-db").description == "Use Postgres in tests"
    assert ("Use Postgres in tests" in index_of(folder)) == in_index


async def test_add_to_index(store, folder):
    async with drive(store) as ui:
        await ui.type("G.+")
        assert "not in the index" not in ui.screen_text()
    assert "user_role.md" in index_of(folder)


async def test_forget_asks_first_and_enter_declines(store, folder):
    async with drive(store) as ui:
        await ui.type(".X\n")
        assert (folder / "feedback_real_db.md").exists()
        await ui.type(".Xy")
        await ui.sees("Forgot 1 entry")
        await ui.until(lambda: "Use a real DB" not in ui.text_of("EntryList"))
    assert not (folder / "feedback_real_db.md").exists()


async def test_entries_cannot_be_pruned_from_live(store, folder):
    before = contents(folder)
    async with drive(store) as ui:
        await ui.type("4p")
    assert contents(folder) == before
