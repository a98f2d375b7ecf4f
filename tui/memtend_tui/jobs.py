"""The one way to run work: a method marked `@job`, which awaits `run` or `write`.

    @job("Archiving", writes=True)
    async def action_archive(self) -> None:
        await write(partial(self.store.archive, self.path))
        self.unmark()

Calling the method starts the job. A refusal or a failing disk ends it, and is shown. So does the
closing of its widget or screen, in silence: the lines after an `await` can rely on both.
"""

import asyncio
import sys
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import Context, ContextVar, copy_context
from dataclasses import dataclass
from functools import partial, wraps
from subprocess import DEVNULL, PIPE, Popen
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from textual.app import App
from textual.dom import DOMNode
from textual.widget import Widget
from textual.widgets import Static
from textual.worker import NoActiveWorker, Worker, get_current_worker

from memtend.base.database import on_lock_wait
from memtend.base.errors import BusyError, MemtendError
from memtend.history.records import Operation
from memtend.store.store import Store
from memtend_tui.messages import StoreWritten
from memtend_tui.untrusted import show_error

T = TypeVar("T")
P = ParamSpec("P")
Owner = TypeVar("Owner", bound=DOMNode)

# Work that has started cannot be stopped, so it waits for a held key or a burst of typing to end.
DEBOUNCE_SECONDS = 0.04
_UNNOTICED_SECONDS = 0.2


@dataclass(eq=False)
class _Job:
    name: str
    writes: bool
    holds_keys: bool
    worker: Worker[None]
    # False while it awaits something other than its work, such as an answer in a dialog.
    working: bool = True
    slow: bool = False
    locked_out: bool = False
    called_off: bool = False

    @property
    def is_over(self) -> bool:
        return self.worker.is_finished or self.worker.is_cancelled

    @property
    def status(self) -> str:
        if self.locked_out:
            return f"{self.name}: waiting for another memtend." + " esc cancels." * self.holds_keys
        return f"{self.name}…"


class WaitingLine(Static):
    DEFAULT_CSS = """
    WaitingLine {
        layer: _toastrack; dock: bottom; offset: 2 -1; width: auto; height: 1; padding: 0 1;
        color: $text-warning; background: $background;
    }
    """


class Jobs:
    """The jobs of one app. Get it from `jobs_of`."""

    def __init__(self) -> None:
        self._all: list[_Job] = []
        self._line: WaitingLine | None = None
        self.turn_to_write = asyncio.Lock()
        # Python waits for this thread as it exits, so quitting never cuts a write short.
        self.writer = ThreadPoolExecutor(1, "memtend-writer")

    @property
    def hold_keys(self) -> bool:
        """Whether the next key would act on a screen that is about to change."""
        return any(each.holds_keys for each in self._moving())

    @property
    def idle(self) -> bool:
        """Whether all that is left waits for the user or another process, or has no name."""
        return not any(each.holds_keys or (each.name and each.working) for each in self._moving())

    def add(self, new: _Job) -> None:
        self._all = [*self._live(), new]

    def call_off(self) -> bool:
        """Drop what a key began and another process holds up, with the writes behind it."""
        begun = [each for each in self._live() if each.holds_keys]
        if not any(each.locked_out for each in begun):
            return False
        for each in begun:
            each.called_off = each.locked_out or each.writes
        return True

    def show(self, app: App[Any]) -> None:
        """Say what is taking long: a write before all else."""
        slow = [each for each in self._live() if each.slow and each.name]
        if self._line:
            self._line.remove()
            self._line = None
        if slow and app.is_running and app.screen_stack and app.screen.is_attached:
            self._line = WaitingLine(max(slow, key=lambda each: each.writes).status, markup=False)
            app.screen.mount(self._line)

    def _live(self) -> list[_Job]:
        return [each for each in self._all if not each.is_over]

    def _moving(self) -> list[_Job]:
        live = self._live()
        stuck = any(each.writes and each.locked_out and not each.called_off for each in live)
        return [each for each in live if not (stuck if each.writes else each.locked_out)]


_JOBS: WeakKeyDictionary[App[Any], Jobs] = WeakKeyDictionary()
_current: ContextVar[_Job] = ContextVar("job")


def jobs_of(app: App[Any]) -> Jobs:
    if app not in _JOBS:
        _JOBS[app] = Jobs()
    return _JOBS[app]


def job(
    name: str = "",
    *,
    replaces: bool = False,
    delay: float = 0,
    writes: bool = False,
    holds_keys: bool = False,
) -> Callable[
    [Callable[Concatenate[Owner, P], Awaitable[None]]],
    Callable[Concatenate[Owner, P], Any],
]:
    """Make a job of an async method, or of a function whose first argument is a widget or the app.

    `name`, such as "Reading the sessions", shows when the work takes long. Upkeep has none.
    `replaces` cancels the same widget's earlier call, and `delay` gives a later one time to do so.
    `holds_keys` keeps the next key back until the job is over, so it must not await a dialog.
    `writes` does too, and makes such jobs run one after another, in the order of their calls.
    A call returns its Textual worker, typed as Any so that a job can be a dialog's callback.
    """

    def decorate(
        method: Callable[Concatenate[Owner, P], Awaitable[None]],
    ) -> Callable[Concatenate[Owner, P], Any]:
        @wraps(method)
        def start(owner: Owner, /, *args: P.args, **kwargs: P.kwargs) -> Worker[None]:
            async def work() -> None:
                await _perform(new, delay, partial(method, owner, *args, **kwargs))

            # Typed as any callable, because a coroutine that is cancelled unstarted would warn.
            begin: Callable[[], Any] = work
            worker = owner.run_worker(begin, name, method.__qualname__, exclusive=replaces)
            new = _Job(name, writes, writes or holds_keys, worker)
            jobs_of(owner.app).add(new)
            return worker

        return start

    return decorate


async def run(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Call `work` off the event loop. Quitting waits for it only in a job that writes."""
    current, loop = _current.get(), asyncio.get_running_loop()
    app = current.worker.node.app
    jobs = jobs_of(app)

    def show_as_slow() -> None:
        current.slow = current.working
        jobs.show(app)

    def note_lock(waiting: bool) -> None:
        if waiting and (current.called_off or current.is_over or not app.is_running):
            raise BusyError(f"{current.name} was cancelled.")
        if waiting != current.locked_out:
            current.locked_out = waiting
            loop.call_soon_threadsafe(show_as_slow, context=context)

    context, apart = copy_context(), Context()
    apart.run(on_lock_wait.set, note_lock)
    call = partial(apart.run, partial(work, *args, **kwargs))
    timer = loop.call_later(_UNNOTICED_SECONDS, show_as_slow)
    current.working = True
    try:
        future = jobs.writer.submit(call) if current.writes else _in_own_thread(call)
        return await asyncio.wrap_future(future)
    finally:
        timer.cancel()
        current.working = False
        if current.slow:
            show_as_slow()
        # Textual cancels a widget's workers only after it has removed the widget's children.
        if _is_for_a_closing_widget():
            raise asyncio.CancelledError


async def write(change: Callable[[], Operation], store: Store | None = None) -> Operation:
    """`run` a change to the files, and announce it, even if the job's screen closes meanwhile.

    `store` is where it is undone, if that is not the open one.
    """
    app = _current.get().worker.node.app

    def change_and_announce() -> Operation:
        operation = change()
        loop.call_soon_threadsafe(app.post_message, StoreWritten(operation, store))
        return operation

    loop = asyncio.get_running_loop()
    return await run(change_and_announce)


async def run_module(module: str, *arguments: str) -> bytes:
    """What it prints in a process of its own. For work that would hog the interpreter."""
    command = [sys.executable, "-P", "-m", module, *arguments]
    # Not asyncio's subprocess, whose pipe stays open if the loop ends before the child does.
    child = Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL)
    try:
        output, _ = await run(child.communicate)
    finally:
        child.kill()
    if child.returncode:
        raise MemtendError(f"{module} ended with status {child.returncode}.")
    return output


async def handled_by(app: App[Any]) -> None:
    """Wait until the app has handled the messages that it has now."""
    done = asyncio.Event()
    if app.call_later(done.set):
        await done.wait()


async def _perform(current: _Job, delay: float, body: Callable[[], Awaitable[None]]) -> None:
    app = current.worker.node.app
    _current.set(current)
    if delay:
        await asyncio.sleep(delay)
    async with jobs_of(app).turn_to_write if current.writes else nullcontext():
        current.working = False
        try:
            if not (current.called_off or _is_for_a_closing_widget()):
                await body()
        except (MemtendError, OSError) as error:
            show_error(app, error)
        if current.writes:
            # An undo that is next in turn must know of this write.
            await handled_by(app)


def _in_own_thread(work: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # Raised again where the result is awaited.
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _is_for_a_closing_widget() -> bool:
    try:
        owner = get_current_worker().node
    except NoActiveWorker:
        return False
    if not isinstance(owner, Widget):
        return False
    # A dismissed screen leaves the stack at once, and stops running a little later.
    return not owner.is_running or owner.screen not in owner.app.screen_stack
