"""The application: wires the open store, its screens and the keyboard together."""

import asyncio
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text
from textual import events, on
from textual.app import SystemCommand
from textual.filter import LineFilter
from textual.screen import Screen

from memtend.agent.doctor.config import config_mistakes
from memtend.base.characters import printable
from memtend.base.errors import MemtendError
from memtend.base.settings import mistakes_line
from memtend.store.store import Store
from memtend_themes.loader import STYLESHEET
from memtend_tui.failures import SturdyApp
from memtend_tui.hangup import before_being_killed
from memtend_tui.input import Keyboard, Keystroke
from memtend_tui.jobs import job, jobs_of, run
from memtend_tui.keymap import DEFAULT_KEYS, Keymap, key_labels, load_keymap
from memtend_tui.messages import Decided, EntryRequested, StoreRequested, StoreWritten
from memtend_tui.screens.main import MainScreen
from memtend_tui.screens.subscreen import DecisionScreen, Subscreen
from memtend_tui.themes import ansi_color, apply_themes
from memtend_tui.untrusted import DropControls, show_error
from memtend_tui.watcher import CaughtUp, Progressed, StoreChanged
from memtend_tui.widgets.bars import RetypeBar
from memtend_tui.workspace import Workspace

if TYPE_CHECKING:
    from memtend.machine.places import Place


class MemtendApp(SturdyApp):
    TITLE = "memtend"
    CSS_PATH = STYLESHEET
    DEFAULT_MODE = "store"
    NOTIFICATION_TIMEOUT = 4
    # The action table binds the palette, so that it can be remapped like the rest.
    COMMAND_PALETTE_BINDING = "ctrl+shift+p"

    def __init__(
        self,
        store: Store,
        *,
        first_action: str = "",
        label: str = "",
        places: "Sequence[Place] | None" = None,
    ) -> None:
        """`first_action` is done as soon as the panes are up. Given `places`, no other is shown."""
        super().__init__(ansi_color=ansi_color())
        self.animation_level = "none"
        self.places = places
        self.keyboard = Keyboard(self, self._deliver)
        self.keymap: Keymap = DEFAULT_KEYS
        self._first_action = first_action
        self._styled_as = self.theme
        self._drop_controls = DropControls()
        self._workspace = Workspace(self, store, label)
        self.caught_up = self._workspace.caught_up

    @property
    def store(self) -> Store:
        return self._workspace.store

    @property
    def _main(self) -> MainScreen:
        return self._workspace.screen

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [self._drop_controls, *super().get_line_filters()]

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        available = {active.binding.tooltip: active for active in screen.active_bindings.values()}
        for node, binding, enabled, _ in available.values():
            if enabled and binding.id and binding.id in self.keymap and binding.id != "palette":
                act = partial(self.run_action, binding.action, node)
                keys = " ".join(key_labels(self.keymap[binding.id]))
                yield SystemCommand(f"{binding.tooltip} ({keys})", "", act)
        yield SystemCommand("Change the theme", "", self.search_themes)

    def on_load(self) -> None:
        # From Python 3.12, Textual starts tasks eagerly, except under its test pilot. A mode's
        # screen is then mounted before it is on the stack, and an Input in it crashes the app.
        asyncio.get_running_loop().set_task_factory(None)
        apply_themes(self)
        self.stylesheet.set_variables(self.get_css_variables())
        self._styled_as = self.theme

    def refresh_css(self, animate: bool = True) -> None:
        """Textual asks for this twice as it starts, and would parse every rule anew each time."""
        if self.theme != self._styled_as:
            self._styled_as = self.theme
            super().refresh_css(animate)

    async def on_mount(self) -> None:
        try:
            self.keymap = load_keymap()
        except MemtendError as error:
            message = f"{printable(str(error))} The default keys are in use."
            self.notify(message, severity="error", timeout=30, markup=False)
        self.set_keymap({id: keys for id, keys in self.keymap.items() if keys != DEFAULT_KEYS[id]})
        before_being_killed(self._keep_unsaved)
        self.run_worker(self.keyboard.run(self.caught_up), name="keyboard")
        self._workspace.start()
        self._name_config_mistakes()
        if self._first_action:
            await self._main.run_action(self._first_action)

    @job()
    async def _name_config_mistakes(self) -> None:
        if line := mistakes_line(await run(config_mistakes)):
            self.notify(printable(line), severity="warning", timeout=30, markup=False)

    def on_unmount(self) -> None:
        self._workspace.close()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, Keystroke) and not event.is_forwarded:
            self.keyboard.receive(event)
            return
        if isinstance(event, events.MouseDown):
            self._workspace.gate.guard.reset()
        await super().on_event(event)

    @on(StoreRequested)
    async def _switch(self, request: StoreRequested) -> None:
        if not self.is_running:
            return
        if request.place.root == self.store.root:
            if request.path:
                self._main.post_message(EntryRequested(request.path))
            return
        try:
            whereabouts = self._keep_unsaved()
            await self._workspace.switch(request.place, request.path)
        except MemtendError as error:
            show_error(self, error)
            return
        if whereabouts:
            message = printable(f"In the store you left: {whereabouts}")
            self.notify(message, severity="warning", timeout=30, markup=False)

    async def _deliver(self, keystroke: Keystroke) -> None:
        if not self.is_running:
            return
        is_escape = isinstance(keystroke, events.Key) and keystroke.key == "escape"
        if is_escape and jobs_of(self).call_off():
            return
        if self._workspace.gate.admits(keystroke):
            await super().on_event(keystroke)
        else:
            for bar in self.screen.query(RetypeBar):
                bar.action_cancel_retype()

    def _decision_screens(self) -> list[DecisionScreen]:
        return [screen for screen in self.screen_stack if isinstance(screen, DecisionScreen)]

    def _keep_unsaved(self) -> str:
        screens: list[MainScreen | DecisionScreen] = [self._main, *self._decision_screens()]
        return "\n".join(filter(None, [screen.keep_unsaved() for screen in screens]))

    async def action_quit(self) -> None:
        try:
            whereabouts = self._keep_unsaved()
        except MemtendError as error:
            message = f"Still open, because your unsaved text could not be kept. {error}"
            self.notify(printable(message), severity="error", timeout=30, markup=False)
        else:
            self.exit(message=Text(printable(whereabouts)) or None)

    @on(StoreWritten)
    def _announce(self, message: StoreWritten) -> None:
        self._main.undoing.note(message.operation, message.store)
        if message.operation.id:
            self._workspace.gate.guard.wrote(message.operation)
        if self.is_running and not self._decision_screens():
            self._main.announce(message.operation)

    @on(Decided)
    def _note_decision(self, message: Decided) -> None:
        self._main.undoing.note(message.operation, message.store)
        self._workspace.gate.guard.wrote(message.operation)

    @on(StoreChanged)
    def _reload(self) -> None:
        if not self.is_running:  # The panes are already being taken down.
            return
        self._main.follow_change()
        for screen in self.screen_stack:
            if isinstance(screen, Subscreen):
                screen.reload()

    @on(Progressed)
    def _show_progress(self, message: Progressed) -> None:
        if self.is_running and message.store is self.store:
            self._main.top_bar.show_progress(message.verb, message.done, message.total)

    @on(CaughtUp)
    def _finish_opening(self, message: CaughtUp) -> None:
        if self.is_running and message.store is self.store:
            self._workspace.finish_opening()
