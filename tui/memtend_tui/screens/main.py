"""The four panes, and the wiring between them."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Container
from textual.timer import Timer
from textual.widget import Widget

from memtend.base.characters import printable
from memtend.history.records import Operation
from memtend.store.registry import is_read_only
from memtend.store.store import Store
from memtend_tui.actions import Scope, bindings_for, ids_in
from memtend_tui.checker import Checker
from memtend_tui.input import takes_text
from memtend_tui.jobs import job, write
from memtend_tui.messages import Doubted, EntryRequested
from memtend_tui.panes.entry import EntryPane
from memtend_tui.panes.handoff import HandoffPane
from memtend_tui.panes.index import IndexPane
from memtend_tui.panes.live import LivePane
from memtend_tui.roles import Roles
from memtend_tui.screens.launcher import Launcher
from memtend_tui.screens.selection import Activity, Selection
from memtend_tui.undo import UndoOrder
from memtend_tui.widgets.bars import KeyBar, RetypeBar, TopBar

if TYPE_CHECKING:
    from memtend.sweep.flags import Flags

_PREVIEW_DELAY = 0.12
_LONGEST_START = 1.0
_WHILE_TYPING = ("palette", "next_pane", "previous_pane", "update_index_line")
_WRITING = ("edit", "edit_outside", "new_entry", "sweep", "fit", "sync", "adopt")
_OWN_ACTIONS = ids_in("main")


class MainScreen(Launcher):
    BINDINGS = bindings_for("main")
    AUTO_FOCUS = "IndexPane"

    def __init__(self, store: Store, roles: Roles, label: str = "") -> None:
        super().__init__(store, Checker(store, self._show_findings))
        self._pending_preview: Timer | None = None
        self._previewed: str | None = None
        self._list_is_stale = False
        self._severities: dict[str, str] = {}
        self._roles = roles
        self._is_read_only = is_read_only(store.root)
        self.started = asyncio.Event()
        self.undoing = UndoOrder(store)
        self.top_bar = TopBar(store, label)
        self.retype_bar = RetypeBar()
        self.entry = EntryPane(store)
        self.handoff = HandoffPane(store)
        self.live = LivePane(store, roles)
        self._panes: list[Widget] = [self.index, self.entry, self.handoff, self.live]
        self._pane: Widget = self.index.add_class("-front")
        self._edited_from: Widget = self.index
        for pane in self._panes:
            pane.add_class("pane")

    def compose(self) -> ComposeResult:
        # Before there are panes to restyle. Textual's own breakpoints apply a frame late.
        self.on_resize()
        yield self.top_bar
        with Container(id="panes"):
            with Selection(self._store, self.retype_bar).add_class("-front"):
                yield self.index
                yield self.entry
            with Activity(self._store, self.retype_bar, id="activity"):
                yield self.handoff
                yield self.live
        yield KeyBar()
        yield self.retype_bar

    def on_mount(self) -> None:
        self.index.reload(only_start=True)
        self._show_unseen()

    async def on_screen_resume(self, event: events.ScreenResume) -> None:
        """Textual would style the new panes again, and draw a frame too early to be shown."""
        if not self.started.is_set():
            event.refresh_styles = False
            with suppress(TimeoutError):
                await asyncio.wait_for(self.started.wait(), _LONGEST_START)
        elif self._list_is_stale:
            # The screen on top was to call for this after its next frame, and may have had none.
            self._reload_list()

    def on_resize(self) -> None:
        width = self.app.size.width
        self.update_classes(
            {"-one-pane": width < 60, "-grid": 60 <= width < 120, "-columns": width >= 120}
        )

    def reload(self) -> None:
        self._show_unseen()
        self._reload_list()
        self._reload_texts()

    def follow_change(self) -> None:
        """Show the write first. In a big folder the list takes a few frames longer."""
        self._reload_texts()
        self._show_unseen()
        if not self._list_is_stale:
            self._list_is_stale = True
            self.call_after_refresh(self._reload_list)

    def finish_opening(self) -> None:
        self.index.opening = False
        self.reload()
        if not self._store.catalog.count():
            self.run_worker(self.look_for_stranded())

    def announce(self, operation: Operation) -> None:
        self.reload()
        if operation.action in ("undo", "redo") and operation.paths:
            self.index.reveal(operation.paths[0])
        summary = f"✓ {operation.summary}" if operation.id else "Nothing to change."
        # One toast at a time: a quick sweep would otherwise bury the panes.
        self.app.clear_notifications()
        self.notify(printable(summary), markup=False)

    def keep_unsaved(self) -> str:
        """Put unsaved text in history, and say where it is."""
        return "\n".join(filter(None, [self.entry.keep_unsaved(), self.handoff.keep_unsaved()]))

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

    def action_edit(self) -> None:
        start, pane = self._pane, self._show_selected()
        if pane is self.handoff:
            self._bring_forward(self.handoff)
            self.handoff.action_edit_handoff()
        elif pane:
            self._edit_entry(start)

    def action_edit_outside(self) -> None:
        if (pane := self._show_selected()) is self.handoff:
            self.handoff.edit_file_outside(self.handoff.path)
        elif pane:
            self.entry.edit_outside()

    def action_new_entry(self) -> None:
        self.entry.new_entry()

    def action_update_index_line(self) -> None:
        self.entry.index_offer.accept()

    @job("Undoing", writes=True)
    async def action_undo(self) -> None:
        await write(self.undoing.undo)

    @job("Redoing", writes=True)
    async def action_redo(self) -> None:
        await write(self.undoing.redo)

    def action_show_index_file(self) -> None:
        self.action_focus_index()
        self.index.action_show_index_files()

    def action_focus_index(self) -> None:
        self._focus_pane(self.index)

    action_back_to_index = action_focus_index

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

    def _edit_entry(self, start: Widget) -> None:
        before = self._pane
        self._bring_forward(self.entry)
        self.entry.edit()
        if not self.entry.editing:
            self._bring_forward(before)
        elif start is self.live:
            self._edited_from = start

    def _show_selected(self) -> Widget | None:
        """Put the file that the focused pane has selected on show, and return its pane."""
        if self._pane is self.handoff:
            return self.handoff
        if self._pane is self.live:
            if not (entry := self.live.selected_file()):
                return None
            if entry.kind == "handoff":
                return self.handoff
            self.index.reload()
            self.index.select(entry.path)
            if self.index.current_path != entry.path:
                self.live.refuse(f"{entry.path} cannot be edited here.")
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

    @on(EntryRequested)
    def _show_entry(self, message: EntryRequested) -> None:
        self.index.reload()
        self.index.select(message.path)
        if self._pane in (self.live, self.handoff):
            self.action_focus_entry()

    @on(LivePane.SeenChanged)
    def _show_unseen(self) -> None:
        paths = self._store.history.unseen_paths()
        self.index.show_unseen(paths)
        elsewhere = sum(len(role.store.history.unseen_paths()) for role in self._roles.apart)
        self.top_bar.reload(len(paths) + elsewhere)

    @on(Doubted)
    def _follow_doubt(self) -> None:
        self._show_flags()
        self.checker.check_again()

    def _show_findings(self, flags: "Flags") -> None:
        self._severities = {path: reasons[0][0] for path, reasons in flags.reasons.items()}
        self.top_bar.to_review = flags.cards
        self.entry.show_reasons(flags.reasons)
        self._show_flags()
        self._show_unseen()

    def _show_flags(self) -> None:
        doubted = dict.fromkeys(self._store.history.decisions.doubted(), "doubted")
        self.index.show_flags(self._severities | doubted)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        for pane in self._panes:
            if self.focused and pane in self.focused.ancestors_with_self:
                self._bring_forward(pane)

    def _reload_list(self) -> None:
        if not self.is_running:  # Textual calls back after a frame even if the panes are gone.
            return
        self._list_is_stale = False
        self.checker.follow_change()
        self.index.reload()
        self._preview()

    def _reload_texts(self) -> None:
        self.entry.reload()
        self.handoff.reload()
        self.live.reload()

    def _preview(self) -> None:
        if self.is_running and self.index.current_path != self._previewed:
            self._previewed = self.index.current_path
            self.entry.show(self._previewed)

    def _focus_pane(self, pane: Widget) -> None:
        self._bring_forward(pane)
        pane.focus()

    def _bring_forward(self, chosen: Widget) -> None:
        """In a narrow terminal only this pane shows."""
        self._pane = chosen
        for pane in self._panes:
            pane.set_class(pane is chosen, "-front")
        for group in self.query_one("#panes").children:
            group.set_class(group is chosen.parent, "-front")
