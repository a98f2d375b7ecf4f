"""The TUI on 10,000 entries: keystrokes, outside writes, memory, idling and long jobs."""

import asyncio
import multiprocessing
import statistics
import time
from functools import partial

import psutil
from textual import events

from memtend import Store
from memtend_tui.app import MemtendApp
from memtend_tui.keymap import key_name
from tests.benchmarks.harness import Figure, generate_folder, report, scratch

ENTRIES = 10_000
IDLE_SECONDS = 10
_PULSE_SECONDS = 0.01


class TimedApp(MemtendApp):
    """Headless, but renders each frame to terminal codes as a real run does."""

    def __init__(self, store):
        super().__init__(store)
        self.painted = asyncio.Event()

    def _display(self, screen, renderable):
        if renderable is not None:
            renderable.render_segments(self.console)
            self.painted.set()
        super()._display(screen, renderable)

    async def shown(self, condition):
        """Wait for the first frame that is painted while `condition` holds."""
        while True:
            self.painted.clear()
            await self.painted.wait()
            if condition():
                return

    async def timed(self, act, condition, pause=0.4):
        """Wall and processor milliseconds from `act` until its result is painted."""
        await asyncio.sleep(pause)
        wall, cpu = time.perf_counter(), time.process_time()
        act()
        await self.shown(condition)
        return (time.perf_counter() - wall) * 1000, (time.process_time() - cpu) * 1000

    def send(self, key):
        self.post_message(events.Key(key_name(key), key if len(key) == 1 else None))


def measure():
    with scratch() as root:
        folder = generate_folder(root / "memory", ENTRIES)
        with Store.open(folder) as store:
            store.catch_up()
        # A fresh process, so that the memory is that of the TUI alone.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            yield from pool.apply(_figures, (folder,))


def _figures(folder):
    async def collect():
        with Store.open(folder) as store:
            return [figure async for figure in _use(store)]

    return asyncio.run(collect())


async def _use(store):
    app = TimedApp(store)
    async with app.run_test(size=(140, 40)):
        await app.caught_up.wait()
        await asyncio.sleep(1)
        checking = await _longest_stall(lambda: app.screen.checker.idle)
        yield Figure("Longest stall during a check", checking, "ms", "")
        # Or the next check would share the processors with the figures below.
        app.screen.checker.pause()
        first = await app.timed(lambda: [app.send(key) for key in "/a"], lambda: _query(app) == "a")
        yield Figure("First jump, which builds its index", first[0], "ms", "")
        app.send("escape")
        for figure in _summary("Jump keystroke", await _jump(app), 16):
            yield figure
        entries = store.catalog.entries()
        for number, pane in enumerate(["Live", "the Index, marked", "the Index, row read anew"]):
            some = entries[number + 1 : 34 : 3]
            for figure in _summary(f"Outside write in {pane}", await _write(app, some, pane), 100):
                yield figure
        await asyncio.sleep(2)
        before = time.process_time()
        await asyncio.sleep(IDLE_SECONDS)
        yield Figure("Idle processor", (time.process_time() - before) / IDLE_SECONDS * 100, "%", 1)
        yield Figure("Memory", psutil.Process().memory_info().rss / 1e6, "MB", 120)
        yield Figure("Longest stall while fitting the index", await _fit(app), "ms", "")


async def _longest_stall(is_over):
    """The most milliseconds for which a key would have had to wait."""
    longest = 0
    while not is_over():
        start = time.perf_counter()
        await asyncio.sleep(_PULSE_SECONDS)
        longest = max(longest, time.perf_counter() - start - _PULSE_SECONDS)
    return longest * 1000


async def _fit(app):
    main = app.screen
    app.send(".")
    app.send("%")
    planning = await _longest_stall(
        lambda: app.screen is not main and app.screen.check_action("apply_fit", ())
    )
    app.send("enter")
    applying = await _longest_stall(
        lambda: app.screen is main and app.store.catalog.index_state(with_cut=False).fraction < 1
    )
    shown_by = time.monotonic() + 1
    return max(planning, applying, await _longest_stall(lambda: time.monotonic() > shown_by))


def _query(app):
    return app.screen.index.entry_list.lit


async def _jump(app):
    times = []
    for entry in app.store.catalog.entries()[:: ENTRIES // 5]:
        app.send("/")
        query = entry.name[:8]
        for length, letter in enumerate(query, 1):
            typed = query[:length].strip()
            times.append(
                await app.timed(lambda k=letter: app.send(k), lambda t=typed: _query(app) == t)
            )
        app.send("escape")
    return times


async def _write(app, entries, pane):
    def is_shown(entry, position, line):
        if pane == "Live":
            return line in app.screen.live.render().plain
        listing = app.screen.index.entry_list.listing
        if pane.endswith("marked"):
            return entry.path in listing.unseen
        return listing.entries[position] != entry

    times = []
    for entry in entries:
        file = app.store.root / entry.path
        line = f"\nAdded {len(times)} for {pane}.\n"
        write = partial(file.write_bytes, file.read_bytes() + line.encode())
        position = app.screen.index.entry_list.listing.entries.index(entry)
        times.append(await app.timed(write, partial(is_shown, entry, position, line.strip())))
    return times


def _summary(name, times, target):
    wall, cpu = zip(*times, strict=True)
    yield Figure(f"{name}, median", statistics.median(wall), "ms", target)
    yield Figure(f"{name}, slowest", max(wall), "ms", "")
    yield Figure(f"{name}, median processor time", statistics.median(cpu), "ms", "")


if __name__ == "__main__":
    report(measure())
