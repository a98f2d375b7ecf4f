"""Entries on their way to another store: moved, copied, promoted or adopted."""

import pytest

from memtend import Store
from tests.machine.support import client_folder, fill, memory_of, project_at, record_session
from tests.support import contents, write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

RULE = "feedback_no_force_push.md"


@pytest.mark.parametrize(("key", "stays"), [("M", False), ("Y", True)])
async def test_marked_entries_go_with_their_lines_and_one_undo_covers_both_stores(
    shop_store, blog, key, stays
):
    before = contents(shop_store.root), contents(blog)
    async with drive(shop_store) as ui:
        await ui.type(f"  .{key}blog\n")
        await ui.sees("2 entries to my_blog.site")
        for path in ("feedback_real_db.md", RULE):
            assert (blog / path).read_bytes() == before[0][path]
            assert path in (blog / "MEMORY.md").read_text()
            assert (shop_store.root / path).exists() == stays
            assert (path in (shop_store.root / "MEMORY.md").read_text()) == stays
        await ui.press("u")
        await ui.sees(f"undo {'copy' if stays else 'move'} 2 entries to my_blog.site")
    assert (contents(shop_store.root), contents(blog)) == before


async def test_the_global_store_is_started_only_when_it_is_chosen(shop_store, scratch_home):
    async with drive(shop_store) as ui:
        await ui.press(".", "M", "escape")
        assert not (scratch_home / ".claude-memory").exists()
        await ui.type(".M\n")
        await ui.sees("move feedback_real_db.md to global")
    assert (scratch_home / ".claude-memory/feedback_real_db.md").exists()


async def test_the_sweep_promotes_a_shared_rule_and_takes_that_back(shop_store, blog, scratch_home):
    write_files(blog, {RULE: (shop_store.root / RULE).read_text()})
    shop_store.add_to_index(["user_role.md"])
    before, promoted = contents(shop_store.root), scratch_home / ".claude-memory" / RULE
    async with drive(shop_store, (80, 24)) as ui:
        await ui.press("s")
        await ui.sees("my_blog.site")
        await ui.sees(f"{RULE} → the other store")
        assert not promoted.parent.exists()
        await ui.press("enter")
        assert promoted.read_bytes() == before[RULE]
        assert not (shop_store.root / RULE).exists()
        await ui.press("u")
    assert contents(shop_store.root) == before
    assert not promoted.exists()


def strand(path, **bodies):
    record_session(project := project_at(path))
    root = memory_of(project, **bodies)
    project.rmdir()
    return root


@pytest.fixture
def garden():
    """The empty memory of a project that has moved."""
    record_session(project := project_at("code/garden"))
    (root := client_folder(project) / "memory").mkdir()
    with Store.open(root, project=project) as store:
        yield store


async def test_an_empty_store_points_out_stranded_memory_and_previews_it(garden):
    old = strand("old/garden", soil="Loam.\n", roses="Prune in March.\n")
    before = contents(old)
    async with drive(garden, (80, 24)) as ui:
        await ui.sees("J previews a merge")
        await ui.press(".", "J")
        await ui.sees("roses.md")
        await ui.press("escape")
        assert contents(garden.root) == {}
        await ui.press(".", "J")
        await ui.sees("roses.md")
        await ui.press("enter")
        await ui.sees("✓ adopt old/garden")
        assert contents(garden.root)["roses.md"] == before["roses.md"]
        await ui.press("u")
        await ui.sees("J previews a merge")
    assert contents(old) == before


async def test_among_several_stranded_stores_the_likely_one_comes_first(garden):
    strand("old/garden", soil="Loam.\n")
    strand("elsewhere/attic", boxes="Twelve.\n")
    async with drive(garden) as ui:
        await ui.press(".", "J")
        await ui.sees("attic  stranded")
        await ui.press("enter")
        await ui.sees("soil.md")


async def test_with_nothing_stranded_nothing_is_pointed_out(garden, blog):
    async with drive(garden) as ui:
        await ui.press(".", "J")
        await ui.sees("No memory on this machine is stranded.")
        await ui.press("escape")
        await ui.sees("No memories yet.")


@pytest.fixture
def codex(scratch_home):
    root = fill(scratch_home / ".codex/memories", tea="Green, never black.\n")
    with Store.open(write_files(root, {"raw_memories.md": "In no index.\n"})) as store:
        yield store


@pytest.mark.parametrize("keys", ["e \n o n", "a p t .M .X .R", "s .% .= .J"])
async def test_codex_memory_refuses_every_key_that_writes(codex, keys):
    before = contents(codex.root)
    async with drive(codex) as ui:
        assert "read-only" in ui.text_of("TopBar")
        assert "prune" not in ui.text_of("KeyBar")
        assert "▲" not in ui.screen_text()
        for key in keys.split(" "):
            ui.app.clear_notifications()
            await ui.until(lambda: "read-only:" not in ui.screen_text())
            await ui.type(key)
            await ui.sees("read-only:")
            assert len(ui.app.screen_stack) == 1
    assert contents(codex.root) == before


async def test_an_entry_is_copied_out_of_codex_memory_and_that_is_undone(codex, blog):
    before = contents(codex.root), contents(blog)
    async with drive(codex) as ui:
        await ui.type(".Yblog\n")
        assert (blog / "tea.md").read_bytes() == before[0]["tea.md"]
        await ui.press("u")
    assert (contents(codex.root), contents(blog)) == before
