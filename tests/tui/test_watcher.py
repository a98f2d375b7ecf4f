import threading
from functools import partial
from types import SimpleNamespace

import pytest

from memtend import Store
from memtend_tui import roles, watcher
from memtend_tui.watcher import Progressed, keep_watching, store_changes
from tests.support import entry_text, write_files, write_sample
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio


class Panic(BaseException):
    """What a Rust extension raises."""


def test_stopping_cuts_a_first_reading_short_and_loses_nothing(tmp_path):
    stop = threading.Event()
    app = SimpleNamespace(post_message=lambda sent: isinstance(sent, Progressed) and stop.set())
    with Store.open(write_sample(tmp_path / "memory")) as store:
        keep_watching("the folder", partial(store_changes, store, app, stop), app, stop)
        assert store.catalog.count() == 0
        assert len(store.entries()) == 5


@pytest.mark.parametrize("error", [OSError("inodes"), KeyError("odd"), Panic("bang")])
async def test_a_dead_watcher_says_so_and_comes_back(store, folder, monkeypatch, error):
    def die(*_, **__):
        raise error

    monkeypatch.setattr(watcher, "_RETRY_SECONDS", 0.05)
    async with drive(store) as ui:
        with monkeypatch.context() as patch:
            patch.setattr(store, "catch_up", die)
            write_files(folder, {"tax.md": entry_text("tax", "Rounding of sales tax")})
            await ui.sees("Watching the folder has stopped")
            await ui.sees(error.args[0])
        await ui.sees("Watching the folder again")
        await ui.until(lambda: "Tax" in ui.text_of("EntryList"))


async def test_so_does_the_watcher_of_the_roles(shop_store, monkeypatch):
    def die(_):
        raise KeyError

    monkeypatch.setattr(watcher, "_RETRY_SECONDS", 0.05)
    write_files(shop_store.project / ".claude/agent-memory/reviewer", {"a.md": "Small diffs.\n"})
    async with drive(shop_store) as ui:
        with monkeypatch.context() as patch:
            patch.setattr(roles, "_pulse", die)
            await ui.sees("Watching the roles has stopped")
        await ui.sees("Watching the roles again")
