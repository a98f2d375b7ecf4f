"""Draws the manual's pictures from the demo: `python -m tests.screenshot`."""

import asyncio

from memtend.demo.stage import demo_store
from tests.benchmarks.harness import scratch
from tests.support import REPOSITORY
from tests.tui.driver import drive

FOLDER = REPOSITORY / "docs/pictures"

# The tutorial, step by step: the picture to draw, if any, the keys, and the text to wait for.
STEPS = [
    ("panes", [], "+ Mock the database"),
    (None, ["4"], "r revert"),
    (None, ["r"], "you reverted"),
    (None, ["space"], "1 unseen"),
    (None, ["space"], "Nothing new"),
    ("find", ["1", *"/real db"], "real db"),
    (None, ["enter", "e", *"Team rule. ", "ctrl+s", "escape"], "you edited"),
    ("history", ["H"], "4 versions"),
    (None, ["escape", "p"], "you pruned"),
    (None, ["u"], "you undid"),
    ("sweep", ["s"], "feedback_use_poetry.md"),
    (None, ["2"], "2 of "),
]


async def draw():
    FOLDER.mkdir(exist_ok=True)
    with scratch(), demo_store() as store:
        async with drive(store, size=(124, 30)) as ui:
            for name, keys, text in STEPS:
                await ui.press(*keys)
                await ui.sees(text)
                ui.app.clear_notifications()
                await ui.settle()
                if name:
                    picture = ui.app.export_screenshot(title="memtend", simplify=True)
                    (FOLDER / f"{name}.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(draw())
