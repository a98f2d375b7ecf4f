"""Use the app as a person does: press keys, read the screen."""

import asyncio
import threading
import time
import traceback
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from unittest.mock import patch

from textual import events

from memtend.base.database import Database
from memtend_tui.app import MemtendApp
from memtend_tui.jobs import jobs_of
from memtend_tui.keymap import key_name

PATIENCE = 20
# In a longer turn of the loop the app was at work, or had no processor. It was not stuck.
LONGEST_TURN = 0.05


class Driver:
    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot

    async def press(self, *keys, jobs=True):
        """Send the keys all at once, as tmux does, and wait until they have had their effect."""
        for key in (" " if key == "space" else key for key in keys):
            self.app.post_message(events.Key(key_name(key), key if len(key) == 1 else None))
        await self.settle(jobs=jobs)

    async def type(self, text):
        await self.press(*("enter" if key == "\n" else key for key in text))

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def jump_to(self, text):
        await self.type(f"/{text}\n")

    async def click_on(self, text, within=None, **options):
        """Name the widget that it is `within` if another pane may come to show the same text."""
        shown = partial(self.text_of, within) if within else self.screen_text
        await self.until(lambda: text in shown(), f"{text!r} never appeared")
        rows = enumerate(shown().splitlines())
        x, y = next((line.index(text), y) for y, line in rows if text in line)
        await self.pilot.click(within, offset=(x, y), **options)
        await self.settle()

    async def settle(self, jobs=True):
        """Wait for the keys and, unless a test is keeping one from ending, for the jobs."""

        def is_quiet():
            idle = self.app.keyboard.idle and (not jobs or jobs_of(self.app).idle)
            return idle or not self.app.is_running

        await self.pilot.pause(0)
        while True:
            await self.until(is_quiet)
            await self.pilot.pause(0)
            if is_quiet():
                return

    def screen_text(self):
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text for strip in strips)

    def text_of(self, selector):
        """What one widget shows, border included."""
        widget = self.app.screen.query_one(selector)
        return "\n".join(line.text for line in widget.render_lines(widget.region.reset_offset))

    async def sees(self, text):
        await self.until(lambda: text in self.screen_text(), f"{text!r} never appeared")

    async def sees_flags(self):
        await self.until(lambda: self.app.workspace.checker.idle)

    async def until(self, condition, complaint="the condition never came true"):
        waited = 0
        while not (result := condition()):
            assert waited < PATIENCE, f"{complaint}:\n{self.screen_text()}"
            start = time.monotonic()
            await asyncio.sleep(0.005)
            waited += min(time.monotonic() - start, LONGEST_TURN)
        return result


@contextmanager
def no_database_on_the_event_loop():
    """Fails if the app uses one on this thread. The test itself may."""
    loop_thread, connection, offences = threading.get_ident(), Database._connection, set()

    def watched(database):
        if threading.get_ident() == loop_thread:
            callers = (
                f"{frame.f_globals.get('__name__')}:{line}"
                for frame, line in traceback.walk_stack(None)
            )
            if caller := next((each for each in callers if each.startswith("memtend_tui")), ""):
                offences.add(caller)
        return connection.fget(database)

    with patch.object(Database, "_connection", property(watched)):
        yield
    assert not offences, f"a database was used on the event loop, by {sorted(offences)}"


@asynccontextmanager
async def drive(store, size=(120, 36), **options):
    """The app on `store`, once it has caught up with the folder and checked it."""
    app = MemtendApp(store, **options)
    # On a busy machine, a toast could come and go between two looks at the screen.
    app.NOTIFICATION_TIMEOUT = 10 * PATIENCE
    with no_database_on_the_event_loop():
        async with app.run_test(size=size, notifications=True) as pilot:
            ui = Driver(app, pilot)
            await ui.until(app.caught_up.is_set)
            # Or its flags and warnings would move the screen at some moment of the test.
            await ui.sees_flags()
            await ui.settle()
            yield ui
