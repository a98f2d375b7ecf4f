import asyncio
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from textual.app import App
from textual.widget import Widget

from memtend.base.errors import MemtendError
from memtend_tui.jobs import job, run
from memtend_tui.panes.entry import EntryPane
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

HOLD = """import sqlite3, sys
lock = sqlite3.connect(sys.argv[1], timeout=30)
lock.execute("BEGIN IMMEDIATE")
print(flush=True)
sys.stdin.read()"""
WAITING = "waiting for another memtend"


@contextmanager
def locked_by_another_process(store):
    command = [sys.executable, "-c", HOLD, store.lock.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        yield


def paths(store):
    return [entry.path for entry in store.entries()]


async def test_keys_move_the_cursor_while_writes_wait_for_the_lock(store):
    first, second, third, *rest = paths(store)
    async with drive(store) as ui:
        with locked_by_another_process(store):
            await ui.press("p", "j", "p", "j", "u")
            await ui.sees(WAITING)
            assert ui.app.screen.index.current_path == third
            assert third in ui.text_of("EntryPane")
            assert (store.root / first).exists()
        await ui.sees("✓ undo")
        await ui.until(lambda: WAITING not in ui.screen_text())
    assert paths(store) == [second, third, *rest]


async def test_escape_calls_off_the_writes_that_wait(store):
    before = paths(store)
    async with drive(store) as ui:
        with locked_by_another_process(store):
            await ui.press("p", "j", "a", "escape")
            await ui.sees("was cancelled")
            assert WAITING not in ui.screen_text()
    assert paths(store) == before


async def test_quitting_does_not_wait_for_the_lock(store):
    before = paths(store)
    async with drive(store) as ui:
        with locked_by_another_process(store):
            await ui.press("p", "q")
            await ui.until(lambda: ui.app.return_code == 0)
    assert paths(store) == before


async def test_what_is_typed_while_a_save_waits_is_not_lost(store):
    first = store.root / paths(store)[0]
    async with drive(store) as ui:
        await ui.type("eOne. ")
        with locked_by_another_process(store):
            await ui.press("ctrl+s", *"Two. ")
            await ui.sees(WAITING)
        await ui.sees("✓ edit")
        assert "Two." not in first.read_text()
        await ui.press("ctrl+s")
    assert "One. Two. " in first.read_text()


async def test_a_slow_job_says_what_it_does_and_a_failed_one_why(store):
    go_on = threading.Event()

    @job("Counting sheep")
    async def count(_):
        await run(go_on.wait)
        raise MemtendError("One got away.")

    async with drive(store) as ui:
        count(ui.app.screen)
        await ui.sees("Counting sheep…")
        go_on.set()
        await ui.sees("One got away.")
        await ui.until(lambda: "Counting sheep" not in ui.screen_text())


async def test_the_driver_catches_a_database_on_the_event_loop(store, monkeypatch):
    monkeypatch.setattr(EntryPane, "redraw", lambda self: self.files.page("MEMORY.md"))
    with pytest.raises(AssertionError, match="on the event loop"):
        async with drive(store):
            pass


@pytest.mark.parametrize("closing", [False, True])
async def test_a_result_is_not_shown_in_a_widget_that_is_closing(closing):
    started, finished, shown = asyncio.Event(), threading.Event(), []

    @job()
    async def fetch(_):
        started.set()
        shown.append(await run(finished.wait))

    async def let_it_finish():
        finished.set()
        while not worker.is_finished:
            await asyncio.sleep(0)

    class Child(Widget):
        async def on_unmount(self):
            await let_it_finish()

    async with App().run_test() as pilot:
        await pilot.app.mount(parent := Widget(Child()))
        worker = fetch(parent)
        await started.wait()
        await (parent.remove() if closing else let_it_finish())
    assert shown == ([] if closing else [True])
