import asyncio
import threading

import pytest
from textual.app import App
from textual.widget import Widget

from memtend_tui.jobs import in_background

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("closing", [False, True])
async def test_a_result_is_not_shown_in_a_widget_that_is_closing(closing):
    finished, shown = threading.Event(), []

    async def fetch():
        shown.append(await in_background(finished.wait))

    async def let_it_finish():
        finished.set()
        while not worker.is_finished:
            await asyncio.sleep(0)

    class Child(Widget):
        async def on_unmount(self):
            await let_it_finish()

    async with App().run_test() as pilot:
        await pilot.app.mount(parent := Widget(Child()))
        worker = parent.run_worker(fetch())
        await (parent.remove() if closing else let_it_finish())
    assert shown == ([] if closing else [True])
