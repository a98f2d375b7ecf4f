"""From starting `memtend` in a terminal to its first frame, beside an empty Textual app."""

import os
import re
import select
import sys
import termios
import time
from contextlib import closing, suppress
from functools import partial

import psutil

from tests.benchmarks.harness import Figure, report, scratch
from tests.benchmarks.processes import Cost, in_turns
from tests.benchmarks.workplace import MEMTEND, Workplace, index

TARGETS = {1_000: 1.4, 10_000: 1.4}
ROUNDS = 15
# A section's heading in the Index. With no cache, a frame has a notice and then a count instead.
ROW, NOTICE, PROGRESS = "▾".encode(), b"Reading the folder", b" reading "
_EMPTY_APP = """from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("Nothing here")
Empty().run()"""
_LINES_AND_COLUMNS = (40, 140)
_PATIENCE_SECONDS = 120


class Terminal:
    """A program on a pseudo-terminal."""

    def __init__(self, command):
        self._screen, own = os.openpty()
        termios.tcsetwinsize(own, _LINES_AND_COLUMNS)
        environment = os.environ | {"TERM": "xterm-256color"}
        self._output = b""
        self._started = time.perf_counter()
        self.process = psutil.Popen(command, stdin=own, stdout=own, stderr=own, env=environment)
        os.close(own)

    def seconds_until(self, condition):
        """Counted from the start of the program."""
        while not condition():
            assert self.process.poll() is None, self._output[-2000:]
            assert time.perf_counter() - self._started < _PATIENCE_SECONDS, self._output[-2000:]
            if select.select([self._screen], [], [], 0.02)[0]:
                self._output += os.read(self._screen, 1 << 16)
        return time.perf_counter() - self._started

    def seconds_until_shown(self, pattern):
        return self.seconds_until(lambda: re.search(pattern, self._output))

    def close(self):
        for process in [*self.process.children(), self.process]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        os.close(self._screen)


def measure():
    empty = partial(_seconds, [sys.executable, "-c", _EMPTY_APP], b"Nothing here")
    for count, target in TARGETS.items():
        with scratch():
            Workplace(count)
            index()
            floor, ours = in_turns(ROUNDS, empty, partial(_seconds, MEMTEND, ROW))
        yield Figure(f"First frame, {count:,} entries", ours * 1000, "ms")
        yield Figure(f"That over an empty app's {floor * 1000:.0f} ms", ours / floor, "×", target)


def before_an_index(count):
    """The indexing that this starts is killed, and leaves nothing behind."""
    with closing(Terminal(MEMTEND)) as terminal:
        frame, progress = map(terminal.seconds_until_shown, (NOTICE, PROGRESS))
    yield Figure(f"First frame before any index, {count:,} entries", frame * 1000, "ms")
    yield Figure(f"Progress shown before any index, {count:,} entries", progress * 1000, "ms")


def opening():
    """The seconds to the first frame, and the cost until the TUI has caught up with the folder."""
    with closing(Terminal(MEMTEND)) as terminal:
        frame, process = terminal.seconds_until_shown(ROW), terminal.process
        seconds = terminal.seconds_until(partial(_is_checking, process))
        return frame, Cost(seconds, sum(process.cpu_times()[:2]), process.memory_info().rss / 2**20)


def _is_checking(process):
    """The checks of a large store run in a child, which starts once all else is done."""
    with suppress(psutil.NoSuchProcess):
        return any("memtend.sweep.flags" in child.cmdline() for child in process.children())
    return False


def _seconds(command, text):
    with closing(Terminal(command)) as terminal:
        return terminal.seconds_until_shown(text)


if __name__ == "__main__":
    report(measure())
