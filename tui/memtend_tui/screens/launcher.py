"""The keys that lead from the panes to other screens, which are loaded on first use."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from textual import on
from textual.content import Content
from textual.screen import Screen
from textual.worker import Worker

from memtend.base.errors import MemtendError
from memtend_tui.jobs import job, run, write
from memtend_tui.messages import (
    InboxRequested,
    SessionRequested,
    StoreRequested,
    SynthesisRequested,
    confined_to,
)
from memtend_tui.panes.index import IndexPane
from memtend_tui.panes.live import LivePane
from memtend_tui.searches import Searches
from memtend_tui.widgets.bars import TopBar, clickable, offer
from memtend_tui.widgets.menu import open_menu
from memtend_tui.workspace import Workspace

if TYPE_CHECKING:
    from memtend.machine.stores import Summary
    from memtend.machine.stranded import Match
    from memtend.store.operations import Plan
    from memtend_tui.screens.tabs import TabRequested


class Launcher(Screen[None]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.checker = workspace.checker
        self.index = IndexPane(workspace.snapshot, Searches(workspace.store))
        self._store = workspace.store
        self._syncing: Worker[None] | None = None

    @job("Reading the folder", holds_keys=True)
    async def reload(self) -> None:
        """Show what the user has just changed."""
        await self.workspace.renew()

    def selected_path(self) -> str | None:
        """The file that the focused pane has selected."""
        raise NotImplementedError

    def action_menu(self) -> None:
        open_menu(self)

    def why_not(self, id: str) -> str:
        return self.workspace.snapshot.folder.read_only.removesuffix(".")

    def action_history(self) -> None:
        from memtend_tui.screens.history import HistoryScreen

        if path := self.selected_path():
            self.app.push_screen(HistoryScreen(self._store, path))

    def action_brief(self) -> None:
        from memtend_tui.screens.brief import BriefScreen

        self.app.push_screen(BriefScreen(self._store))

    def action_sweep(self) -> None:
        from memtend_tui.screens.sweep.screen import SweepScreen

        self.checker.pause()
        self._step_aside(SweepScreen(self._store))

    def action_fit(self) -> None:
        from memtend_tui.screens.sweep.fit import FitScreen

        self.app.push_screen(FitScreen(self._store), self._fit)

    def action_stats(self) -> None:
        from memtend_tui.screens.stats import StatsScreen

        self.app.push_screen(StatsScreen(self._store))

    def action_sessions(self) -> None:
        from memtend_tui.screens.sessions import SessionsScreen

        self._step_aside(SessionsScreen(self._store))

    def action_inbox(self, first: Sequence[int] = ()) -> None:
        from memtend_tui.screens.inbox import InboxScreen

        self._step_aside(InboxScreen(self._store, first))

    def action_entities(self) -> None:
        from memtend_tui.screens.entities import EntitiesScreen

        self._step_aside(EntitiesScreen(self._store))

    def action_review(self, *, synthesizing: bool = False) -> None:
        from memtend_tui.screens.review import ReviewScreen

        self._step_aside(ReviewScreen(self._store, synthesizing=synthesizing))

    def action_stores(self, has_home: bool = True) -> None:
        """Without a home, the open store is only there to stand behind the list."""
        from memtend_tui.screens.store_picker import StorePicker
        from memtend_tui.screens.stores import StoresScreen

        def chosen(row: "Summary | None") -> None:
            if row:
                self.app.post_message(StoreRequested(row.place))

        if has_home:
            self._step_aside(StoresScreen(self._store))
        else:
            self.app.push_screen(StorePicker(self._store.root, "Stores", "open"), chosen)

    async def on_tab_requested(self, message: "TabRequested") -> None:
        self.app.pop_screen()
        await self.run_action(message.tab)

    @job()
    async def action_connect(self) -> None:
        from memtend_tui.screens.setup import ask_and_connect

        if confined_to(self.app) is not None:
            self.notify("The demo changes none of your settings.", severity="warning")
        elif await ask_and_connect(self.app):
            self._suggest(None)

    @job()
    async def look_for_hooks(self) -> None:
        def look() -> bool:
            from memtend_tui.screens.setup import lacks_hooks

            return lacks_hooks(self._store)

        with suppress(MemtendError, OSError):
            if await run(look) and self.is_running:
                step = offer(self.app, "connect", "connect your agent")
                self._suggest(clickable(step, "screen.connect"))

    def _suggest(self, step: Content | None) -> None:
        self.query_one(TopBar).suggest(step)
        self.query_one(LivePane).suggest(step)

    def action_sweep_all(self) -> None:
        from memtend_tui.screens.sweep.all_stores import AllStoresSweep

        self.checker.pause()
        self._step_aside(AllStoresSweep())

    def action_sync(self) -> None:
        from memtend_tui.screens.transfers import sync_and_tell

        if not self._syncing or self._syncing.is_finished:
            self._syncing = sync_and_tell(self.app, self._store)

    def action_adopt(self) -> None:
        from memtend_tui.screens.transfers import pick_and_adopt

        pick_and_adopt(self, self._store)

    @job()
    async def look_for_stranded(self) -> None:
        def look() -> "list[Match]":
            from memtend_tui.screens.transfers import left_behind

            return left_behind(self._store)

        # The watcher reports a failing disk.
        with suppress(MemtendError, OSError):
            if matches := await run(look):
                self.index.point_out(matches[0].entries)

    def action_source(self) -> None:
        from memtend_tui.screens.conversation import show_source

        if path := self.selected_path():
            show_source(self, self._store, path)

    @job("Fitting the index", writes=True)
    async def _fit(self, plan: "Plan | None") -> None:
        if plan:
            await write(partial(self._store.perform, "fit", plan))

    def on_inbox_requested(self, message: InboxRequested) -> None:
        self.action_inbox(message.ids)

    def on_session_requested(self, message: SessionRequested) -> None:
        from memtend_tui.screens.conversation import ConversationScreen

        self.app.push_screen(ConversationScreen(message.session, message.moment, message.query))

    @on(SynthesisRequested)
    def _synthesize(self) -> None:
        self.action_review(synthesizing=True)

    def _step_aside(self, screen: Screen[None]) -> None:
        """For a screen that can settle things without changing a file."""

        def returned(_: None) -> None:
            self.reload()
            self.checker.check_again()

        self.app.clear_notifications()
        self.app.push_screen(screen, returned)
