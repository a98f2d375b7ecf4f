"""The TUI on 10,000 entries: keystrokes, outside writes, memory, idling and long jobs."""

import asyncio
import gc
import multiprocessing
import re
import statistics
import time
from functools import partial

import psutil
from textual import events

from memtend import Store
from memtend.base.errors import MemtendError
from memtend.search.finder import Wanted, parse
from memtend_tui.app import MemtendApp
from memtend_tui.keymap import key_name
from tests.benchmarks.harness import Figure, generate_folder, report, scratch

ENTRIES = 10_000
IDLE_SECONDS = 10
_PULSE_SECONDS = 0.01
# A fast typist's pace.
_KEY_SECONDS = 0.1


class TimedApp(MemtendApp):
    """Headless, but renders each frame to terminal codes as a real run does."""

    def __init__(self, store):
        # As the `memtend` command sets it.
        gc.set_threshold(20_000)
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
        finder = app.screen.index.finder
        wall, cpu = await app.timed(partial(app.send, "/"), lambda: finder.input.has_focus)
        yield Figure("First /", wall, "ms", 50)
        yield Figure("First /, processor time", cpu, "ms", "")
        for figure in _summary("Finder keystroke", await _find(app), 16, 50):
            yield figure
        yield Figure("Last key to body hits", await _body_hits(app), "ms", "")
        yield Figure("Longest stall while names are learned", await _relearn(app), "ms", 50)
        entries = store.catalog.entries()
        for number, pane in enumerate(["Live", "the Index, marked", "the Index, row read anew"]):
            some = entries[number + 1 : 34 : 3]
            for figure in _summary(f"Outside write in {pane}", await _write(app, some, pane), 60):
                yield figure
        await asyncio.sleep(2)
        before = time.process_time()
        await asyncio.sleep(IDLE_SECONDS)
        yield Figure("Idle processor", (time.process_time() - before) / IDLE_SECONDS * 100, "%", 1)
        yield Figure("Memory", psutil.Process().memory_info().rss / 1e6, "MB", 100)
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
    from memtend_tui.screens.sweep.fit import FitScreen

    main = app.screen
    app.send(".")
    app.send("%")
    planning = await _longest_stall(
        lambda: isinstance(app.screen, FitScreen) and app.screen.check_action("apply_fit", ())
    )
    app.send("enter")
    applying = await _longest_stall(
        lambda: app.screen is main and app.store.catalog.index_state(with_cut=False).fraction < 1
    )
    shown_by = time.monotonic() + 1
    return max(planning, applying, await _longest_stall(lambda: time.monotonic() > shown_by))


async def _find(app):
    """Names, a filter and a phrase from a body, each typed before the last key's hits are in."""
    finder, times = app.screen.index.finder, []
    entries = app.store.catalog.entries()[:: ENTRIES // 4]
    for query in [*(entry.name[:8] for entry in entries), "type:user a", _phrase(app)]:
        for length, letter in enumerate(query, 1):
            is_shown = partial(_is_listed, app, query[:length])
            times.append(await app.timed(partial(app.send, letter), is_shown, _KEY_SECONDS))
        app.send("ctrl+u")
        await app.shown(lambda: not finder.is_asking)
    return times


def _is_listed(app, typed):
    index = app.screen.index
    try:
        wanted, mistake = parse(typed, ()), ""
    except MemtendError as error:
        wanted, mistake = Wanted(), str(error)
    state = index.finder.input.value, index.finder.mistake, index.entry_list.lit
    return state == (typed, mistake, wanted.words)


def _phrase(app):
    path = app.store.catalog.entries()[ENTRIES // 2].path
    return " ".join(re.findall(r"\w{5,}", app.store.catalog.body(path))[:2])


async def _body_hits(app):
    finder = app.screen.index.finder
    paste = partial(app.post_message, events.Paste(_phrase(app)))
    wall, _ = await app.timed(paste, lambda: finder.in_texts)
    app.send("escape")
    return wall


async def _relearn(app):
    """A new entry makes the finder build its index anew, in a thread."""
    index = app.screen.index
    (app.store.root / "kumquat.md").write_text("A new entry.")
    await app.shown(lambda: "kumquat.md" in app.workspace.snapshot.contents.by_path)
    await asyncio.sleep(0.2)
    return await _longest_stall(
        lambda: index.finder.searches.knows(app.workspace.snapshot.contents, archived=False)
    )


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


def _summary(name, times, target, worst=""):
    wall, cpu = zip(*times, strict=True)
    yield Figure(f"{name}, median", statistics.median(wall), "ms", target)
    yield Figure(f"{name}, slowest", max(wall), "ms", worst)
    yield Figure(f"{name}, median processor time", statistics.median(cpu), "ms", "")


if __name__ == "__main__":
    report(measure())
