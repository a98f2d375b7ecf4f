import shutil

import pytest

from tests.support import contents, write_sample
from tests.sync.machines import Machine, Remote, machines_in_step
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

DB = "feedback_real_db.md"


@pytest.fixture
def pair(tmp_path):
    with machines_in_step(tmp_path, 2) as (here, there), here.active():
        yield here, there


async def test_the_first_sync_asks_for_a_remote_and_later_ones_do_not(tmp_path):
    remote = Remote(tmp_path / "remote.git")
    here = Machine(tmp_path / "here", remote)
    write_sample(here.root)
    with here.active(), here.store:
        async with drive(here.store, (200, 24)) as ui:
            await ui.press(".", "=")
            await ui.sees("which git remote")
            await ui.paste(str(remote.path))
            await ui.press("enter")
            await ui.sees("Synced shop")
            assert remote.text(DB) == here.text(DB)
            here.replace(DB, "Postgres", "MySQL")
            await ui.press(".", "=")
            await ui.until(lambda: "MySQL" in remote.text(DB))
            await ui.sees("Synced shop")


async def test_what_comes_in_shows_in_live_and_can_be_reverted(pair):
    here, there = pair
    there.replace(DB, "Postgres", "MySQL")
    there.sync()
    async with drive(here.store) as ui:
        await ui.press(".", "=")
        await ui.sees("Synced shop")
        await ui.until(lambda: "MySQL" in ui.text_of("LivePane"))
        await ui.press("4", "r")
        assert "Postgres" in here.text(DB)


async def test_a_remote_out_of_reach_is_reported_and_nothing_changes(pair):
    here, _ = pair
    before = contents(here.root)
    shutil.rmtree(here.remote.path)
    async with drive(here.store) as ui:
        await ui.press(".", "=")
        await ui.until(lambda: [each for each in ui.app._notifications if each.severity == "error"])
        await ui.until(lambda: "Syncing…" not in ui.screen_text())
    assert contents(here.root) == before


@pytest.mark.parametrize(("answer", "is_kept"), [("enter", True), ("y", False)])
async def test_an_emptied_store_is_sent_only_on_a_yes(pair, answer, is_kept):
    here, _ = pair
    for path in here.root.iterdir():
        path.unlink()
    async with drive(here.store) as ui:
        await ui.press(".", "=")
        await ui.sees("Delete them on every machine?")
        await ui.press(answer)
        await ui.until(lambda: ui.app.screen._syncing.is_finished)
    assert (DB in here.remote.git("ls-tree", "-r", "memtend/shop")) == is_kept


@pytest.mark.parametrize(("key", "winner"), [("1", "MySQL"), ("2", "SQLite")])
async def test_a_conflict_becomes_a_card_and_either_text_keeps_the_entry_s_name(pair, key, winner):
    here, there = pair
    before = here.text(DB)
    there.replace(DB, "Postgres", "MySQL")
    there.sync()
    here.replace(DB, "Postgres", "SQLite")
    async with drive(here.store, (80, 24)) as ui:
        await ui.press(".", "=")
        await ui.sees(f"Conflict in {DB}")
        await ui.press("s")
        await ui.sees("1 keep the other machine's")
        await ui.sees("2 keep this machine's")
        both = contents(here.root)
        await ui.press(key)
        assert here.text(DB) == before.replace("Postgres", winner)
        assert "conflict" not in here.text("MEMORY.md")
        assert not here.conflicts()
        await ui.press("u")
        assert contents(here.root) == both
