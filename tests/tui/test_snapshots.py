"""Appearance only. Update with `pytest tests/tui/test_snapshots.py --snapshot-update`."""

import os
from datetime import UTC, datetime

import pytest
import time_machine

from memtend import Store
from memtend.agent.tiers import set_tier
from memtend.base.clock import DAY, HOUR, MINUTE
from memtend_tui.app import MemtendApp
from tests.machine.support import fill, memory_of, project_at, record_session
from tests.support import entry_text, write_files, write_sample
from tests.tui.driver import Driver

NOW = datetime(2026, 3, 2, 14, 5, tzinfo=UTC)


@pytest.fixture
def shop(tmp_path):
    folder = write_sample(tmp_path / "shop-api/memory")
    write_files(folder, {"message.md": "Did: moved checkout to v2\nNext: backfill old orders\n"})
    for number, path in enumerate(sorted(folder.iterdir())):
        moment = NOW.timestamp() - 2 * HOUR - number**2 * DAY
        os.utime(path, (moment, moment))
    with time_machine.travel(NOW, tick=False), Store.open(folder, project=folder.parent) as store:
        store.catch_up()
        importer = entry_text("old-importer", "CSV import", body="**Status:** ON HOLD\n")
        write_files(folder, {"project_importer.md": importer})
        os.utime(folder / "project_importer.md", (NOW.timestamp(), NOW.timestamp()))
        yield store


@pytest.fixture
def recalled(shop):
    shop.catch_up()
    set_tier(shop, "no-force-push", 0)
    reasons = {"feedback_real_db.md": "postgres tests", "project_checkout.md": "payment flow"}
    with time_machine.travel(NOW.timestamp() + MINUTE, tick=False):
        shop.history.usage.note_recalls("session", reasons)
        yield shop


@pytest.mark.parametrize(
    ("size", "theme", "keys"),
    [
        pytest.param((80, 24), "dark", "", id="80x24-dark"),
        pytest.param((80, 24), "light", "j ", id="80x24-light-marked"),
        pytest.param((140, 36), "dark", "", id="wide-dark"),
        pytest.param((140, 36), "light", "?", id="wide-light-help"),
        pytest.param((50, 20), "dark", "/re", id="narrow-dark-jump"),
    ],
)
def test_appearance(snap_compare, shop, size, theme, keys):
    assert looks_the_same(snap_compare, shop, size, theme, keys)


def test_a_recall_and_a_pin(snap_compare, recalled):
    assert looks_the_same(snap_compare, recalled, (80, 24), "dark", "4jx")


def looks_the_same(snap_compare, store, size, theme, keys):
    async def prepare(pilot):
        ui = Driver(pilot.app, pilot)
        await ui.until(pilot.app.caught_up.is_set)
        await ui.sees_flags()
        pilot.app.theme = theme
        await ui.type(keys)

    return snap_compare(MemtendApp(store), terminal_size=size, run_before=prepare)


def test_a_card_of_the_sweep(snap_compare, shop):
    async def prepare(pilot):
        ui = Driver(pilot.app, pilot)
        await ui.press("s")
        await ui.sees("+ - [")

    assert snap_compare(MemtendApp(shop), terminal_size=(80, 24), run_before=prepare)


@pytest.fixture
def machine(shop_store, blog, scratch_home):
    """Two projects, a role, the global store, Codex's memory and one that is stranded."""
    record_session(gone := project_at("old/shop"))
    roots = [
        shop_store.root,
        fill(scratch_home / ".claude-memory", tone="Be brief.\n"),
        fill(shop_store.project / ".claude/agent-memory/reviewer", style="Small diffs.\n"),
        blog,
        fill(scratch_home / ".codex/memories", tea="Green.\n"),
        memory_of(gone, refunds="Within 30 days.\n", user_role="A student.\n"),
    ]
    gone.rmdir()
    for number, root in enumerate(roots):
        for path in root.iterdir():
            os.utime(path, (NOW.timestamp() - HOUR - number**2 * DAY,) * 2)
    with time_machine.travel(NOW, tick=False):
        yield shop_store


@pytest.mark.parametrize(
    ("key", "sign"),
    [pytest.param("O", "6 stores", id="switcher"), pytest.param(".J", "refunds.md", id="adopt")],
)
def test_other_stores(snap_compare, machine, key, sign):
    async def prepare(pilot):
        ui = Driver(pilot.app, pilot)
        await ui.until(pilot.app.caught_up.is_set)
        await ui.sees_flags()
        await ui.press(*key)
        await ui.sees(sign)

    assert snap_compare(MemtendApp(machine), terminal_size=(80, 24), run_before=prepare)
