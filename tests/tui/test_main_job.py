"""A day's use from start to end: watch, jump, edit, retype, archive, prune, undo and sweep."""

import re

import pytest

from memtend import Store
from memtend.sweep.cards import MAX_CARDS
from memtend.sweep.schedule import last_sweep
from tests.support import (
    REAL_FOLDERS,
    contents,
    copy_real_folder,
    entry_text,
    save_like_the_agent,
    write_sample,
)
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

PATH = "zebra_quota.md"


@pytest.mark.parametrize("name", ["sample", *REAL_FOLDERS])
async def test_the_main_job(tmp_path, name):
    folder = tmp_path / name
    write_sample(folder) if name == "sample" else copy_real_folder(name, folder)
    with Store.open(folder) as store:
        async with drive(store, size=(80, 24)) as ui:
            text = entry_text("zebra-quota", "Quota of the zebra service", body="Nine calls.\n")
            save_like_the_agent(folder / PATH, text)
            await ui.sees("+ Quota of the zebra service")
            written = contents(folder)

            await ui.jump_to("zebra quota")
            await ui.type("eHourly: ")
            await ui.press("ctrl+s", "escape")
            await ui.until(lambda: "Hourly: Nine calls." in store.read(PATH))
            assert not store.entry(PATH).problem

            await ui.type("tr")
            await ui.until(lambda: store.entry(PATH).type == "reference")
            for removal in "ap":
                await ui.press(removal)
                await ui.until(lambda: not (folder / PATH).exists())
                await ui.press("u")
                await ui.until((folder / PATH).exists)
            await ui.type("uu")
            await ui.until(lambda: contents(folder) == written)

            await ui.press("s")
            await ui.until(lambda: re.search(" skip|enter done", ui.screen_text()))
            for _ in range(MAX_CARDS):
                if "enter done" not in ui.screen_text():
                    await ui.press("right")
            await ui.sees("enter done")
            await ui.press("enter")
            await ui.until(lambda: last_sweep(store))
    assert contents(folder) == written
