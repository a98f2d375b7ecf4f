"""Draws the README's picture from the demo: `python -m tests.screenshot`."""

import asyncio

from memtend.demo.stage import demo_store
from tests.benchmarks.harness import scratch
from tests.support import REPOSITORY
from tests.tui.driver import drive


async def draw():
    with scratch(), demo_store() as store:
        async with drive(store, size=(140, 34)) as ui:
            await ui.sees("+ Mock the database")
            await ui.settle()
            picture = ui.app.export_screenshot(title="memtend", simplify=True)
    (REPOSITORY / "docs/screenshot.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(draw())
