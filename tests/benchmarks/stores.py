"""200 stores that hold 20,000 entries: listing them, the finder across them, and memory."""

import asyncio
import multiprocessing
import os
import statistics
import time
from functools import partial

import psutil

from memtend.machine.places import open_place
from memtend.machine.search import Jump
from memtend.machine.stores import find_places, summaries
from memtend.machine.stranded import matches_for
from memtend_tui.screens.store_picker import StorePicker
from memtend_tui.searches import Elsewhere
from tests.benchmarks.harness import Figure, cpu_ms, generate_files, report, scratch
from tests.benchmarks.tui import TimedApp
from tests.machine.support import client_folder, project_at, record_session
from tests.support import write_files

STORES = 200
ENTRIES = 100
_QUERIES = ("database migration", "checkout rollback", "staging timeout")
_OPENINGS = 5
# A fast typist's pace.
_KEY_SECONDS = 0.1


def measure():
    yield from _cold_figures()
    # A fresh process, so that the memory is that of the TUI alone.
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        yield from pool.apply(_warm_figures)


def _cold_figures():
    for number in range(STORES):
        project = project_at(f"code/project-{number}")
        record_session(project)
        write_files(client_folder(project) / "memory", dict(generate_files(ENTRIES, number)))
    yield Figure("Summaries, no store ever opened", cpu_ms(summaries), "ms")
    yield Figure("First jump, which takes in every store", cpu_ms(Jump, find_places()), "ms")
    yield Figure("Looking for stranded memory", cpu_ms(matches_for, project), "ms")


def _warm_figures():
    async def collect():
        with open_place(find_places()[0]) as store:
            app = TimedApp(store)
            async with app.run_test(size=(140, 40)):
                await app.caught_up.wait()
                while not app.screen.checker.idle:
                    await asyncio.sleep(0.1)
                return [figure async for figure in _use(app)]

    return asyncio.run(collect())


async def _use(app):
    sizes = []
    watch = asyncio.create_task(_watch_memory(sizes))
    openings = []
    for _ in range(_OPENINGS):
        app.send("escape")
        while not app.keyboard.idle or _rows(app):
            await asyncio.sleep(0.02)
        openings.append(await app.timed(partial(app.send, "O"), lambda: len(_rows(app)) == STORES))
    assert sum(row.entries for row in _rows(app)) == STORES * ENTRIES
    for figure in _summary("Switcher filled", openings, 500):
        yield figure

    app.send("escape")
    await app.shown(lambda: not _rows(app))
    for key in ("/", "ctrl+f"):
        app.send(key)
    finder, keystrokes = app.screen.index.finder, []
    for query in _QUERIES:
        app.send("ctrl+u")
        keystrokes += await _type(app, query)
        started = time.perf_counter()
        await _until(lambda: _elsewhere(app) or not finder.is_looking)
        assert _elsewhere(app), query
        first = (time.perf_counter() - started) * 1000
    await _until(lambda: not finder.is_looking)
    yield Figure("Finder, last key to another store's hits", first, "ms")
    yield Figure("To those of every store", (time.perf_counter() - started) * 1000, "ms")
    yield Figure(
        "Keystroke meanwhile, median", statistics.median(w for w, _ in keystrokes), "ms", 16
    )

    left, entry_list = app.store, app.screen.index.entry_list
    while not isinstance(entry_list.row, Elsewhere):
        app.send("down")
        await asyncio.sleep(_KEY_SECONDS)
    _, cpu = await app.timed(partial(app.send, "enter"), lambda: app.store is not left)
    yield Figure("Opening a hit in another store, processor time", cpu, "ms")
    await app.caught_up.wait()
    watch.cancel()
    yield Figure("Peak memory", max(sizes) / 1e6, "MB", 200)
    yield Figure("Files left open", len(os.listdir("/dev/fd")))


async def _watch_memory(sizes):
    """Not `ru_maxrss`, which a spawned process inherits from the one that made the stores."""
    process = psutil.Process()
    while True:
        sizes.append(process.memory_info().rss)
        await asyncio.sleep(0.05)


async def _type(app, query):
    times = []
    for length, letter in enumerate(query, 1):
        typed = query[:length].strip()
        is_shown = partial(lambda typed: app.screen.index.entry_list.lit == typed, typed)
        times.append(await app.timed(partial(app.send, letter), is_shown, pause=_KEY_SECONDS))
    return times


async def _until(condition):
    while not condition():
        await asyncio.sleep(0.02)


def _rows(app):
    return app.screen.listing.rows if isinstance(app.screen, StorePicker) else []


def _elsewhere(app):
    return any(isinstance(row, Elsewhere) for row in app.screen.index.entry_list.rows)


def _summary(name, times, target):
    wall, cpu = zip(*times, strict=True)
    yield Figure(f"{name}, median", statistics.median(wall), "ms", target)
    yield Figure(f"{name}, median processor time", statistics.median(cpu), "ms", target)
    yield Figure(f"{name}, most processor time", max(cpu), "ms", target)


if __name__ == "__main__":
    with scratch():
        report(measure())
