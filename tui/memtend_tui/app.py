"""The application: wires the open store, its screens and the keyboard together."""

import asyncio
import gc
import signal
import sys
import threading
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from rich.text import Text
from textual import events, on
from textual.app import SystemCommand
from textual.filter import LineFilter
from textual.screen import Screen

from memtend.base.characters import printable
from memtend.base.errors import MemtendError
from memtend.base.settings import mistakes_line
from memtend.store.store import Store
from memtend_themes.loader import STYLESHEET
from memtend_tui.failures import SturdyApp
from memtend_tui.input import InputFilter, Keyboard, Keystroke
from memtend_tui.jobs import job, jobs_of, run
from memtend_tui.keymap import DEFAULT_KEYS, Keymap, changes_in, key_for, labels_for, load_keymap
from memtend_tui.messages import Decided, EntryRequested, StoreRequested, StoreWritten
from memtend_tui.screens.main import MainScreen
from memtend_tui.screens.subscreen import DecisionScreen, Subscreen
from memtend_tui.themes import ansi_color, apply_themes
from memtend_tui.untrusted import DropControls
from memtend_tui.watcher import CaughtUp, Progressed, StoreChanged
from memtend_tui.widgets.bars import RetypeBar
from memtend_tui.widgets.editor import Editor
from memtend_tui.workspace import Workspace

if TYPE_CHECKING:
    from memtend.machine.places import Place

_SERVER_CHECK_SECONDS = 10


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
        tip: tuple[float, str] | None = None,
    ) -> None:
        """`first_action` is done as soon as the panes are up. Given `places`, no other is shown.

        A `tip` is the seconds to wait, and a text in which `{id}` stands for that action's key.
        """
        super().__init__(ansi_color=ansi_color())
        self.animation_level = "none"
        self.places = places
        self.keyboard = Keyboard(self, self._deliver)
        self.keymap: Keymap = DEFAULT_KEYS
        self._first_action = first_action
        self._tip = tip
        self._complaint = ""
        self._styled_as = self.theme
        self._drop_controls = DropControls()
        self.workspace = Workspace(store, label)
        self.caught_up = asyncio.Event()
        self._wanted = EntryRequested("")
        self._watchers: list[threading.Thread] = []
        # Textual replaces the bottom screen only by a change of mode, so each store gets a mode.
        self._store_modes = (f"store-{number}" for number in count())
        self.add_mode(self.DEFAULT_MODE, self._build_panes)

    @property
    def store(self) -> Store:
        return self.workspace.store

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [self._drop_controls, *super().get_line_filters()]

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        available = {active.binding.tooltip: active for active in screen.active_bindings.values()}
        for node, binding, enabled, _ in available.values():
            if enabled and binding.id and binding.id in self.keymap and binding.id != "palette":
                act = partial(self.run_action, binding.action, node)
                keys = " ".join(labels_for(self.keymap, binding.id))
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
        self.set_keymap(changes_in(self.keymap))
        if sys.platform != "win32":
            for number in (signal.SIGHUP, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, self._hang_up, number)
        self._deliver_keys()
        self._start()
        self.call_after_refresh(self._name_config_mistakes)
        self.call_after_refresh(self._check_server)
        self.set_interval(_SERVER_CHECK_SECONDS, self._check_server)
        if self._tip:
            text = self._tip[1].format_map({id: key_for(self, id) for id in self.keymap})
            self.set_timer(self._tip[0], partial(self.notify, text, timeout=15, markup=False))
        if self._first_action:
            await self._main.run_action(self._first_action)

    @job()
    async def _name_config_mistakes(self) -> None:
        from memtend.agent.doctor.config import config_mistakes

        if line := mistakes_line(await run(config_mistakes)):
            self.notify(printable(line), severity="warning", timeout=30, markup=False)

    @job()
    async def _check_server(self) -> None:
        """Say once, each time that it begins, that the MCP server does not answer."""
        from memtend.agent.hooks.server_health import REMEDY, complaint

        said, self._complaint = self._complaint, await run(complaint)
        if self._complaint and not said:
            self.notify(f"{self._complaint} {REMEDY}", severity="warning", timeout=30, markup=False)

    def on_unmount(self) -> None:
        gc.unfreeze()
        self.workspace.close()
        for thread in self._watchers:
            thread.join()
        jobs_of(self).writer.shutdown()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, Keystroke) and not event.is_forwarded:
            self.keyboard.receive(event)
            return
        if isinstance(event, events.MouseDown):
            self._filter.guard.reset()
        await super().on_event(event)

    def on_text_selected(self) -> None:
        """The mouse was let go. A terminal copies then, and has left the mouse to us."""
        if text := self.screen.get_selected_text():
            self.copy_to_clipboard(text)
            self.clear_notifications()
            self.notify("Copied.", timeout=1.5)

    async def action_quit(self) -> None:
        jobs_of(self).call_off()
        self._keep_unsaved_and_quit()

    def _build_panes(self) -> MainScreen:
        self._main = MainScreen(self.workspace)
        self._filter = InputFilter(self, self.workspace)
        return self._main

    def _start(self) -> None:
        def watch(workspace: Workspace) -> None:
            gc.enable()
            workspace.watch(self)
            self._watchers = [
                *filter(threading.Thread.is_alive, self._watchers),
                *workspace.threads,
            ]

        self._main.started.set()
        self.call_after_refresh(watch, self.workspace)

    @on(StoreRequested)
    def _show_store(self, request: StoreRequested) -> None:
        if not self.is_running:
            return
        wanted = EntryRequested(request.path, request.line, request.words)
        if request.place.root != self.store.root:
            self._switch(request.place, wanted)
        elif request.path:
            self._main.post_message(wanted)

    @job("Opening the store", writes=True)
    async def _switch(self, place: "Place", wanted: EntryRequested) -> None:
        from memtend.machine.places import open_place

        whereabouts = await self._keep_unsaved()
        opened = await run(lambda: Workspace(open_place(place), place.label))
        left, left_mode, mode = self.workspace, self.current_mode, next(self._store_modes)
        self.caught_up.clear()
        self.workspace, self._wanted = opened, wanted
        self.clear_notifications()
        self.add_mode(mode, self._build_panes)
        await self.switch_mode(mode)
        await self.remove_mode(left_mode)
        gc.unfreeze()
        left.close()
        self._start()
        if whereabouts:
            message = printable(f"In the store you left: {whereabouts}")
            self.notify(message, severity="warning", timeout=30, markup=False)

    @job()
    async def _deliver_keys(self) -> None:
        await self.keyboard.run(self.caught_up)

    async def _deliver(self, keystroke: Keystroke) -> None:
        if not self.is_running:
            return
        is_escape = isinstance(keystroke, events.Key) and keystroke.key == "escape"
        if is_escape and jobs_of(self).call_off():
            return
        if self._filter.admits(keystroke):
            await super().on_event(keystroke)
        else:
            for bar in self.screen.query(RetypeBar):
                bar.action_cancel_retype()

    async def _keep_unsaved(self) -> str:
        """Put the text of every editor in history, and say where it is."""
        editors = [editor for screen in self.screen_stack for editor in screen.query(Editor)]
        return "\n".join([await run(editor.keep_unsaved) for editor in editors if editor.dirty])

    @job("Keeping your text", writes=True)
    async def _keep_unsaved_and_quit(self) -> None:
        self.exit(message=Text(printable(await self._keep_unsaved())) or None)

    @job(holds_keys=True)
    async def _hang_up(self, number: signal.Signals) -> None:
        """The terminal is closing: keep what was typed, then let the signal take its course."""
        try:
            await self._keep_unsaved()
        finally:
            asyncio.get_running_loop().remove_signal_handler(number)
            signal.raise_signal(number)

    @on(StoreWritten)
    def _announce(self, message: StoreWritten) -> None:
        self.workspace.undoing.note(message.operation, message.store)
        if message.operation.id:
            self._filter.guard.wrote(message.operation)
        deciding = any(isinstance(screen, DecisionScreen) for screen in self.screen_stack)
        if self.is_running and not deciding:
            self._main.announce(message.operation)

    @on(Decided)
    def _note_decision(self, message: Decided) -> None:
        self.workspace.undoing.note(message.operation, message.store)
        self._filter.guard.wrote(message.operation)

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
    def _note_caught_up(self, message: CaughtUp) -> None:
        if self.is_running and message.store is self.store:
            self._finish_opening()

    @job()
    async def _finish_opening(self) -> None:
        workspace, wanted, self._wanted = self.workspace, self._wanted, EntryRequested("")
        try:
            await workspace.renew()
        finally:
            if self.is_running and workspace is self.workspace:
                self._main.finish_opening(wanted)
                if self.places is None:
                    self._main.look_for_hooks()
                # Or the collector goes over every module and entry again, for frames at a time.
                gc.freeze()
                self.caught_up.set()
