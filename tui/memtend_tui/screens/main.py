"""The four panes, and the wiring between them."""

import asyncio
from contextlib import suppress

from textual import events, on
from textual.app import ComposeResult
from textual.timer import Timer
from textual.widget import Widget

from memtend.base.characters import printable
from memtend.base.clock import MINUTE
from memtend.base.errors import MemtendError
from memtend.history.records import Operation
from memtend_tui.actions import Scope, bindings_for, ids_in
from memtend_tui.checker import LARGE_STORE
from memtend_tui.files import Files
from memtend_tui.input import takes_text
from memtend_tui.jobs import job, write
from memtend_tui.messages import EditRequested, EntryRequested
from memtend_tui.panes.change import ChangePane
from memtend_tui.panes.entry import EntryPane
from memtend_tui.panes.handoff import HandoffPane
from memtend_tui.panes.index import IndexPane, Spot
from memtend_tui.panes.layout import Panes
from memtend_tui.panes.live import LivePane
from memtend_tui.screens.activity import Activity
from memtend_tui.screens.launcher import Launcher
from memtend_tui.screens.selection import Selection
from memtend_tui.snapshot import Snapshot
from memtend_tui.untrusted import refuse
from memtend_tui.widgets.bars import KeyBar, RetypeBar, TopBar
from memtend_tui.workspace import Workspace

_PREVIEW_DELAY = 0.12
_LONGEST_START = 1.0
# Composing a large store's brief, to count its tokens, waits for a lull in the writes.
_LULL_SECONDS = 1.0
_WHILE_TYPING = ("palette", "next_pane", "previous_pane")
_WRITING = ("edit", "edit_outside", "new_entry", "sweep", "fit", "sync", "adopt")
_OWN_ACTIONS = ids_in("main")


class MainScreen(Launcher):
    BINDINGS = bindings_for("main")
    AUTO_FOCUS = "IndexPane"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        snapshot, files = workspace.snapshot, Files(workspace.store)
        self._pending_preview: Timer | None = None
        self._previewed: Spot | None = None
        self._instructions_at: int | None = None
        self._is_read_only = bool(snapshot.folder.read_only)
        self.started = asyncio.Event()
        self.top_bar = TopBar(snapshot)
        self.retype_bar = RetypeBar()
        self.entry = EntryPane(snapshot, files)
        self.handoff = HandoffPane(snapshot, files)
        self.live = LivePane(snapshot)
        self.panes = Panes(self.index)
        self._panes: list[Widget] = [self.index, self.entry, self.handoff, self.live]
        self._pane: Widget = self.index.add_class("-front")
        self._edited_from: Widget = self.index
        for pane in self._panes:
            pane.add_class("pane")

    def compose(self) -> ComposeResult:
        # Before there are panes to restyle. Textual's own breakpoints apply a frame late.
        self.update_classes(self.panes.arrangement(self.app.size.width))
        yield self.top_bar
        with self.panes:
            with Selection(self.workspace, self.retype_bar).add_class("-front"):
                yield self.index
                yield self.entry
                yield self.live.diff.add_class("pane")
            with Activity(self.workspace, self.retype_bar, id="activity"):
                yield self.handoff
                yield self.live
        yield KeyBar()
        yield self.retype_bar

    def on_mount(self) -> None:
        self.workspace.on_snapshot = self._show
        # Ages move on, and an automatic note falls due when a session merely stays silent.
        self.set_interval(MINUTE, self.follow_change)

    async def on_screen_resume(self, event: events.ScreenResume) -> None:
        """Textual would style the new panes again, and draw a frame too early to be shown."""
        if not self.started.is_set():
            event.refresh_styles = False
            with suppress(TimeoutError):
                await asyncio.wait_for(self.started.wait(), _LONGEST_START)

    @job()
    async def follow_change(self) -> None:
        await self.workspace.renew()

    def finish_opening(self, wanted: EntryRequested) -> None:
        """The snapshot is level with the folder. Go to what is `wanted`, if it names a file."""
        self.index.opening = False
        self.index.show(self.workspace.snapshot)
        self.index.select(wanted.path, wanted.line, wanted.words)
        self._keep_checking()
        self._follow_instructions(self.workspace.snapshot)
        if not self.workspace.snapshot.overview.entry_count:
            self.look_for_stranded()

    def announce(self, operation: Operation) -> None:
        summary = f"✓ {operation.summary}" if operation.id else "Nothing to change."
        # One toast at a time: a quick sweep would otherwise bury the panes.
        self.app.clear_notifications()
        self.notify(printable(summary), markup=False)
        self._show_outcome(operation)

    @job("Reading the folder", holds_keys=True)
    async def _show_outcome(self, operation: Operation) -> None:
        await self.workspace.renew()
        if operation.action in ("undo", "redo") and operation.paths:
            self.index.reveal(operation.paths[0])

    @job(replaces=True)
    async def _keep_checking(self) -> None:
        await self.checker.keep_checking(
            lambda findings: self.workspace.publish(findings=findings), read_only=self._is_read_only
        )

    def _show(self, snapshot: Snapshot) -> None:
        if self.is_running and self.app.is_running:
            for part in (self.live, self.top_bar, self.index, self.entry, self.handoff):
                part.show(snapshot)
            self._preview()
            self._follow_instructions(snapshot)

    def _follow_instructions(self, snapshot: Snapshot) -> None:
        latest, is_first = snapshot.overview.latest_change, self._instructions_at is None
        is_due = latest != self._instructions_at or self.workspace.instructions.is_stale
        if is_due and not self.index.opening:
            self._instructions_at = latest
            is_large = snapshot.overview.entry_count > LARGE_STORE
            self._read_instructions(_LULL_SECONDS if is_large and not is_first else 0)

    @job(replaces=True)
    async def _read_instructions(self, delay: float) -> None:
        await asyncio.sleep(delay)
        # The watcher reports a failing disk.
        with suppress(MemtendError, OSError):
            await self.workspace.read_instructions()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """None keeps a key out of the footer, but does not make it look like prose."""
        if action not in _OWN_ACTIONS:
            return True
        if self.focused is self.retype_bar:
            return False
        if takes_text(self.focused):
            return action in _WHILE_TYPING
        return None if self._is_read_only and action in _WRITING else True

    def on_key(self, event: events.Key) -> None:
        active = self.active_bindings.get(event.key) if self._is_read_only else None
        if active and not active.enabled:
            self.entry.may_edit()

    def action_jump(self) -> None:
        self._bring_forward(self.index)
        self.index.start_jump()

    def selected_path(self) -> str | None:
        if self._pane is self.live:
            return self.live.selected_path()
        return self.handoff.path if self._pane is self.handoff else self.index.current_path

    def on_change_pane_clicked(self, message: ChangePane.Clicked) -> None:
        self.live.choose_hunk(message.hunk, edit=message.twice)

    def action_edit(self) -> None:
        if self._pane is self.live and self.live.edit_at_change():
            return
        start, pane = self._pane, self._show_selected()
        if pane is self.handoff:
            self._bring_forward(self.handoff)
            self.handoff.action_edit_handoff()
        elif pane:
            self._edit_entry(start)

    @job(writes=True)
    async def action_edit_outside(self) -> None:
        if (pane := self._show_selected()) is self.handoff:
            await self.handoff.edit_file_outside(self.handoff.path)
        elif pane:
            await self.entry.edit_outside()

    def action_new_entry(self) -> None:
        self.entry.new_entry()

    @job("Undoing", writes=True)
    async def action_undo(self) -> None:
        await write(self.workspace.undoing.undo)

    @job("Redoing", writes=True)
    async def action_redo(self) -> None:
        await write(self.workspace.undoing.redo)

    def action_show_index_file(self) -> None:
        self.action_focus_index()
        self.index.action_show_index_files()

    def action_focus_index(self) -> None:
        self._focus_pane(self.index)

    def action_back_to_index(self) -> None:
        if self.panes.zoomed:
            self.panes.zoom(False)
        else:
            self.action_focus_index()

    def action_zoom(self) -> None:
        self.panes.zoom(not self.panes.zoomed)

    def action_show_raw(self) -> None:
        (self.handoff if self._pane is self.handoff else self.entry).toggle_raw()

    def action_focus_entry(self) -> None:
        self._focus_pane(self.entry)

    def action_focus_handoff(self) -> None:
        self._focus_pane(self.handoff)

    def action_focus_live(self) -> None:
        self._focus_pane(self.live)

    def action_next_pane(self, step: int = 1) -> None:
        self._focus_pane(self._panes[(self._panes.index(self._pane) + step) % len(self._panes)])

    def action_previous_pane(self) -> None:
        self.action_next_pane(-1)

    def action_palette(self) -> None:
        self.app.action_command_palette()

    def action_help(self) -> None:
        from memtend_tui.screens.help import help_for_panes

        scopes: list[Scope] = ["selection", "entry", "handoff", "live"]
        self.app.push_screen(help_for_panes(self.app, scopes[self._panes.index(self._pane)]))

    async def action_quit(self) -> None:
        await self.app.action_quit()

    @on(IndexPane.Opened)
    def _open_entry(self) -> None:
        self._preview()
        if self.index.current:
            self._edit_entry(self.index)

    @on(EntryPane.EditorClosed)
    def _return_from_editor(self) -> None:
        self._focus_pane(self._edited_from)
        self._edited_from = self.index

    @job("Opening the editor", holds_keys=True)
    async def on_edit_requested(self, message: EditRequested) -> None:
        if message.path == self.handoff.path:
            self._bring_forward(self.handoff)
            await self.handoff.edit_file(message.path, message.line)
            return
        self.index.select(message.path)
        if self.index.current_path != message.path:
            refuse(self, f"{message.path} cannot be edited here.")
        elif await self.entry.close_editor():
            self._preview()
            self._edit_entry(self._pane, message.line)

    @job("Opening the editor", holds_keys=True)
    async def _edit_entry(self, start: Widget, line: int | None = None) -> None:
        await self.entry.edit(line)
        if self.entry.editing:
            self._bring_forward(self.entry)
            self._edited_from = start if start is self.live else self._edited_from

    def _show_selected(self) -> Widget | None:
        """Put the file that the focused pane has selected on show, and return its pane."""
        if self._pane is self.handoff:
            return self.handoff
        if self._pane is self.live:
            if not (entry := self.live.selected_file()):
                return None
            if entry.kind == "handoff":
                return self.handoff
            self.index.select(entry.path)
            if self.index.current_path != entry.path:
                refuse(self, f"{entry.path} cannot be edited here.")
                return None
        self._preview()
        return self.entry if self.index.current else None

    @on(IndexPane.Highlighted)
    def _follow_cursor(self, message: IndexPane.Highlighted) -> None:
        if self._pending_preview:
            self._pending_preview.stop()
        if message.in_passing:
            self._pending_preview = self.set_timer(_PREVIEW_DELAY, self._preview)
        elif self.index.opening:
            self.call_after_refresh(self._preview)
        else:
            self._preview()

    @job("Reading the folder", holds_keys=True)
    async def on_entry_requested(self, message: EntryRequested) -> None:
        if message.path not in self.workspace.snapshot.contents.by_path:
            await self.workspace.renew()
        self.index.select(message.path, message.line, message.words)
        if self._pane in (self.live, self.handoff):
            self.action_focus_entry()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        for pane in self._panes:
            if self.focused and pane in self.focused.ancestors_with_self:
                self._bring_forward(pane)

    def _preview(self) -> None:
        if not self.is_running or (spot := self.index.spot) == self._previewed:
            return
        before, self._previewed = self._previewed, spot
        if not (spot and before and spot.path == before.path and spot.read == before.read):
            self.entry.select(
                spot.path if spot and not spot.read else None, spot.read if spot else None
            )
        if spot:
            self.entry.point_at(spot.path, spot.line, spot.words)

    def _focus_pane(self, pane: Widget) -> None:
        self._bring_forward(pane)
        pane.focus()

    def _bring_forward(self, chosen: Widget) -> None:
        self._pane = chosen
        self.panes.bring_forward(chosen)
