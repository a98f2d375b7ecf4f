"""Keys and pastes: handed over one at a time, and kept out when meant for another window.

Speed alone cannot: tmux sends deliberate keys faster than anyone types. What gives prose away is
a letter that is no command. From then on keys are ignored until the typing stops, and what the
letters just before it did is taken back.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

from textual import events
from textual.app import App
from textual.widget import Widget

from memtend.base.characters import printable
from memtend.base.errors import MemtendError
from memtend.history.records import Operation
from memtend_tui.jobs import handled_by, job, jobs_of, run
from memtend_tui.widgets.menu import Menu
from memtend_tui.workspace import Workspace

# What a key would do where the focus is: run an action, enter text, or nothing.
Effect = Literal["command", "text", "nothing"]
Keystroke = events.Key | events.Paste

PAUSE = 0.8
_LOOK_BACK = 2.0
# Fewer stray letters than this may be a slip of the finger, and are forgiven sooner.
_SURELY_PROSE = 3
_REMOVALS = ("archive", "prune")
_PROSE_KEYS = {"enter": "\n"}
# A widget or a job that is never done must not freeze the keyboard.
_LONGEST_WAIT = 2.0
_POLL_SECONDS = 0.001


@runtime_checkable
class Deciding(Protocol):
    """A screen that makes changes of its own, and so takes them back itself."""

    def take_back(self) -> object: ...


class Verdict(NamedTuple):
    """`take_back` is newest first."""

    ignore: bool = False
    take_back: tuple[Operation, ...] = ()


class ProseGuard:
    def __init__(self) -> None:
        self._last_key = 0.0
        self._muted_until = 0.0
        self._strays = 0
        self._writes: deque[tuple[float, Operation]] = deque()
        self._removed_in_this_word = False

    def wrote(self, operation: Operation) -> None:
        """Note what the last key did."""
        if operation.action == "undo" and self._writes and self._writes[-1][1].action != "undo":
            self._writes.pop()
        else:
            self._writes.append((self._last_key, operation))
        self._removed_in_this_word = operation.action in _REMOVALS

    def reset(self) -> None:
        """What came before was deliberate, or is over."""
        self._writes.clear()
        self._muted_until = 0.0
        self._strays = 0
        self._removed_in_this_word = False

    def judge(self, character: str | None, effect: Effect, time: float) -> Verdict:
        """`character` is None for a key that prose does not contain, such as an arrow."""
        if character is None or time - self._last_key > PAUSE:
            self.reset()
        self._last_key = time
        if character is None:
            return Verdict()
        if not (character.isalpha() or character == " "):
            self._removed_in_this_word = False
        # "people" prunes, opens the editor and goes on in there without one stray letter.
        stray = effect == "nothing" or (effect == "text" and self._removed_in_this_word)
        if stray and character.isalpha():
            self._strays += 1 if effect == "nothing" else _SURELY_PROSE
            self._muted_until = time + PAUSE
            return Verdict(True, self._recent_writes(time))
        if self._strays >= _SURELY_PROSE or time < self._muted_until:
            return Verdict(True)
        if effect == "text":
            self._writes.clear()
        return Verdict()

    @property
    def sure(self) -> bool:
        """Whether the keys being ignored are more than a slip."""
        return self._strays >= _SURELY_PROSE

    def _recent_writes(self, time: float) -> tuple[Operation, ...]:
        recent = [operation for moment, operation in self._writes if time - moment < _LOOK_BACK]
        self._writes.clear()
        return tuple(reversed(recent))


def takes_text(widget: Widget | None) -> bool:
    return widget is not None and widget.check_consume_key("a", "a")


class Keyboard:
    """Delivers each key only when the one before it has had its whole effect.

    Textual sends a key to whatever has the focus when it arrives. Left alone, the letters typed
    right after `/` would reach the list, and act as commands, before the focus has moved.
    """

    def __init__(self, app: App[Any], deliver: Callable[[Keystroke], Awaitable[None]]) -> None:
        self._app = app
        self._deliver = deliver
        self._waiting: deque[Keystroke] = deque()
        self._arrived = asyncio.Event()

    @property
    def idle(self) -> bool:
        return not self._arrived.is_set()

    def receive(self, keystroke: Keystroke) -> None:
        self._waiting.append(keystroke)
        self._arrived.set()

    async def run(self, ready: asyncio.Event) -> None:
        """Deliver keys for ever. Each time `ready` is clear, they wait a moment for it."""
        await self._await(ready)
        while await self._arrived.wait():
            while self._waiting:
                was_ready = ready.is_set()
                self._app.call_later(self._deliver, self._waiting.popleft())
                await self._settle()
                if was_ready and not ready.is_set():
                    await self._await(ready)
            self._arrived.clear()

    async def _await(self, ready: asyncio.Event) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(ready.wait(), _LONGEST_WAIT)
        await self._settle()

    async def _settle(self) -> None:
        deadline = time.monotonic() + _LONGEST_WAIT
        while time.monotonic() < deadline:
            await handled_by(self._app)
            if jobs_of(self._app).hold_keys:
                await asyncio.sleep(_POLL_SECONDS)
            elif not self._busy():
                return

    def _busy(self) -> bool:
        return self._app.message_queue_size > 0 or any(
            widget.message_queue_size or not widget.is_mounted
            for screen in self._app.screen_stack
            for widget in screen.walk_children(Widget, with_self=True)
        )


class InputFilter:
    """Keeps out pastes and prose, as its `guard` judges, and says so."""

    def __init__(self, app: App[None], workspace: Workspace) -> None:
        self._app = app
        self._workspace = workspace
        self._warned = False
        self.guard = ProseGuard()

    def admits(self, keystroke: Keystroke) -> bool:
        if isinstance(keystroke, events.Paste):
            if not takes_text(self._app.focused):
                self._app.notify("Paste ignored: nothing here takes text.", severity="warning")
            return takes_text(self._app.focused)
        character = (
            keystroke.character if keystroke.is_printable else _PROSE_KEYS.get(keystroke.key)
        )
        verdict = self.guard.judge(character, self._effect_of(keystroke), keystroke.time)
        if verdict.ignore and isinstance(menu := self._app.screen, Menu):
            menu.action_cancel()
        if not verdict.ignore:
            self._warned = False
        elif verdict.take_back:
            _take_back(self._app, self._workspace, verdict.take_back)
            self._warned = True
        elif self.guard.sure and not self._warned:
            self._app.notify("That looks like typing, so the keys are ignored.", severity="warning")
            self._warned = True
        return not verdict.ignore

    def _effect_of(self, key: events.Key) -> Effect:
        if takes_text(self._app.focused):
            return "text"
        screen = self._app.screen
        return "command" if key.key in screen.active_bindings else "nothing"


@job("Taking that back", writes=True)
async def _take_back(
    app: App[None], workspace: Workspace, operations: tuple[Operation, ...]
) -> None:
    app.clear_notifications()
    summaries = printable(", ".join(operation.summary for operation in reversed(operations)))
    deciding = [screen for screen in app.screen_stack if isinstance(screen, Deciding)]
    try:
        for operation in operations:
            if deciding and operation.action != "undo":
                deciding[0].take_back()
            else:
                await run(workspace.undoing.take_back, operation)
    except MemtendError as error:
        message = f"That looked like typing, and it ran: {summaries}. {printable(str(error))}"
        app.notify(message, severity="error", timeout=3600, markup=False)
    else:
        message = f"That looked like typing, so this was taken back: {summaries}."
        app.notify(message, severity="warning", timeout=15, markup=False)
    await workspace.renew()
