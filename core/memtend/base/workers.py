"""Spreading a pure function over the cores.

Not with `multiprocessing`: its fork is unsafe beside threads, its spawn runs the caller's script
again, and its workers outlive a killed parent. These are new interpreters that end with their pipe.
"""

import pickle
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from itertools import chain, cycle, islice
from typing import Generic, TypeVar

from memtend.base.cores import cores

T = TypeVar("T")
R = TypeVar("R")

BATCH_BYTES = 250_000
# With fewer batches than this, starting the workers takes longer than they save.
FEWEST_BATCHES = 8
# One process stores all the results, and cannot keep up with more.
_MOST_WORKERS = 4
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def spread(
    function: Callable[[T], R], items: Iterable[T], size: Callable[[T], int]
) -> Generator[R, None, None]:
    """As `map`, and read on the calling thread alone. Closing it ends the workers.

    `size` is about how many bytes an item has for `function` to work through.
    """
    rest = _batches(items, size)
    first = list(islice(rest, FEWEST_BATCHES))
    batches, count = chain(first, rest), min(cores(), _MOST_WORKERS)
    if len(first) < FEWEST_BATCHES or count == 1:
        yield from map(function, chain.from_iterable(batches))
        return
    with ExitStack() as stack:
        workers = cycle([stack.enter_context(closing(_Worker(function))) for _ in range(count)])
        for batch in chain(batches, [[]] * count):
            yield from next(workers).exchange(batch)


def serve() -> None:
    """A worker's whole life. It ends, by an error, when either pipe is closed."""
    while True:
        function, batch = pickle.load(sys.stdin.buffer)
        sys.stdout.buffer.write(pickle.dumps(list(map(function, batch))))
        sys.stdout.buffer.flush()


class _Worker(Generic[T, R]):
    """It has one batch at a time, so that neither side writes while the other does.

    If it fails in any way, its batches are done here. So an error is raised as `map` would.
    """

    def __init__(self, function: Callable[[T], R]) -> None:
        import subprocess

        self._function = function
        self._batch: list[T] = []
        self._process = None
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW
        with suppress(OSError):
            self._process = subprocess.Popen(
                [sys.executable or "", "-P", "-c", _START, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=flags,
            )

    def exchange(self, batch: list[T]) -> Iterable[R]:
        """Hand over the next batch, and return the results of the last."""
        last, self._batch = self._batch, batch
        if (process := self._process) and process.stdin and process.stdout:
            try:
                results: list[R] = pickle.load(process.stdout) if last else []
                process.stdin.write(pickle.dumps((self._function, batch)))
                process.stdin.flush()
            except Exception:
                self.close()
            else:
                return results
        return map(self._function, last)

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


def _batches(items: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + size(item)) >= BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
