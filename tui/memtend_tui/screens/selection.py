"""What can be done to the entries that the focused pane has selected."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from textual import events, getters, on
from textual.containers import Horizontal
from textual.widget import Widget

from memtend.agent.tiers import TIER_LABELS, set_tier
from memtend.base.characters import counted, printable
from memtend.folder.entry import Entry
from memtend.folder.layout import is_instruction_file, stem_of
from memtend.history.records import Operation
from memtend_tui.actions import ACTIONS, Change, bindings_for
from memtend_tui.jobs import job, run, write
from memtend_tui.keymap import key_for
from memtend_tui.messages import EntryRequested, InboxRequested
from memtend_tui.panes.index import IndexPane
from memtend_tui.untrusted import refuse
from memtend_tui.watcher import StoreChanged
from memtend_tui.widgets.bars import RetypeBar
from memtend_tui.widgets.changes import path_label
from memtend_tui.widgets.dialogs import Ask, Choose, Confirm
from memtend_tui.workspace import Workspace

if TYPE_CHECKING:
    from memtend.store.operations import Plan

_ACTIONS = {action.id: action for action in ACTIONS if action.scope == "selection"}
_OFFER_SECONDS = 8
_DEFAULT_TIER = "d"


class EntryKeys(Widget):
    """Holds panes, and gives them the keys. A subclass says which entries they act on."""

    def __init__(self, workspace: Workspace, retype_bar: RetypeBar, id: str | None = None) -> None:
        super().__init__(id=id)
        self._workspace = workspace
        self._store = workspace.store
        self._retype_bar = retype_bar
        self._offered: list[str] = []

    @property
    def current(self) -> Entry | None:
        raise NotImplementedError

    @property
    def entries(self) -> list[Entry]:
        raise NotImplementedError

    def unmark(self) -> None:
        """The action is done with the entries."""

    def applies(self, id: str) -> bool:
        """Whether the action has a meaning where the focus is."""
        raise NotImplementedError

    def why_not(self, id: str) -> str:
        return ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        id = str(parameters[0]) if action == "change" else action
        if id not in _ACTIONS:
            return True
        if not self.applies(id):
            return False
        if self.why_not(id):
            return None
        return None if self._workspace.snapshot.folder.read_only and id != "copy" else True

    def action_change(self, id: str) -> None:
        action = _ACTIONS[id]
        if action.change and (paths := self._paths(in_archive=bool(action.archived))):
            self._change(action.change, paths)

    def action_move(self, *, copy: bool = False) -> None:
        from memtend_tui.screens.transfers import transfer

        if paths := self._paths():
            transfer(self, self._store, paths, self.unmark, copy=copy)

    def action_copy(self) -> None:
        self.action_move(copy=True)

    def action_ask_agent(self) -> None:
        from memtend_tui.screens.asking import ask_for_request

        def answered(ids: list[int]) -> None:
            self.unmark()
            self.post_message(InboxRequested(ids))

        if paths := self._paths():
            ask_for_request(self, self._store, paths, answered)

    def action_merge_entries(self) -> None:
        from memtend_tui.screens.merge_split import MergeScreen

        if len(paths := self._paths()) > 1:
            self.app.push_screen(MergeScreen(self._store, paths), partial(self._reshape, "merge"))
        elif paths:
            refuse(self, f"First mark the entries to merge, with {key_for(self.app, 'mark')}.")

    def action_split_entry(self) -> None:
        from memtend.sweep.split import split
        from memtend_tui.screens.merge_split import SplitScreen

        if entry := self.current:

            def marked(at: list[int] | None) -> None:
                if at:
                    self._reshape("split", partial(split, reference=entry.path, at=at))

            self.app.push_screen(SplitScreen(self._store, entry.path), marked)

    def action_promote(self) -> None:
        from memtend_tui.screens.promotion import promote

        if entry := self.current:
            promote(self, self._store, entry.path, lambda it: self._reshape(it.action, it.plan))

    def action_demote(self) -> None:
        from memtend_tui.screens.promotion import demote

        if file := self.current:
            demote(self, self._store, file.path, lambda it: self._reshape(it.action, it.plan))

    def action_doubt(self) -> None:
        if paths := self._paths():
            self._doubt(paths, not self._workspace.snapshot.overview.doubted >= set(paths))

    def action_lock(self) -> None:
        if paths := self._paths():
            self._lock(paths, not self._workspace.snapshot.overview.locked >= set(paths))

    def action_guard(self) -> None:
        from memtend_tui.screens.guard import choose_guard

        if entry := self.current:
            choose_guard(self, self._workspace, entry.path)

    def action_set_tier(self) -> None:
        if not (paths := self._paths()):
            return
        present = {entry.tier for entry in self.entries}
        labels = [*TIER_LABELS.items(), (None, "default: by type, status and use")]
        options = [
            (_DEFAULT_TIER if tier is None else str(tier), label + " ✓" * (present == {tier}))
            for tier, label in labels
        ]

        def chosen(key: str | None) -> None:
            tier = int(key) if key and key != _DEFAULT_TIER else None
            if key:
                self._change(partial(set_tier, tier=tier), paths)

        self.app.push_screen(Choose("Tier", options), chosen)

    def action_retype(self) -> None:
        if paths := self._paths():
            self._retype_bar.ask(lambda type: self._retype(paths, type))

    def action_follow_type(self) -> None:
        """Acts on the last retype while its offer stands, because the cursor may have moved on."""
        offered = filter(None, map(self._workspace.snapshot.contents.by_path.get, self._offered))
        entries = [entry for entry in list(offered) or self.entries if entry.type]
        self._offered = []
        for type in sorted({entry.type for entry in entries}):
            self._follow_type([entry.path for entry in entries if entry.type == type], type)

    def action_rename(self) -> None:
        if entry := self.current:

            def rename(name: str | None) -> None:
                if name:
                    self._rename_to(entry.path, name)

            self.app.push_screen(Ask("Rename to", stem_of(entry.path)), rename)

    def action_describe(self) -> None:
        if entry := self.current:
            prompt = Ask(f"Describe {entry.name}", entry.description)
            self.app.push_screen(prompt, partial(self._ask_about_line, entry))

    def action_forget(self) -> None:
        if paths := self._paths(in_archive=True):
            what = paths[0] if len(paths) == 1 else counted(len(paths), "entry", "entries")
            detail = "This erases the text from the folder and from history. It cannot be undone."
            if is_instruction_file(paths[0]):
                what = f"the history of {path_label(paths[0])}"
                detail = "The file stays as it is. Its earlier versions cannot be brought back."
            question = Confirm(f"Forget {what} for good?", detail)
            self.app.push_screen(question, lambda yes: self._forget(paths) if yes else None)

    def _paths(self, *, in_archive: bool = False) -> list[str]:
        """`in_archive`: the action also applies to archived entries."""
        return [entry.path for entry in self.entries]

    @job("Writing", writes=True)
    async def _change(self, change: Change, paths: list[str]) -> None:
        await write(partial(change, self._store, paths))
        self.unmark()

    @job("Writing", writes=True)
    async def _reshape(self, action: str, plan: "Plan | None") -> None:
        if plan:
            await write(partial(self._store.perform, action, plan))
            self.unmark()

    @job("Marking", writes=True)
    async def _doubt(self, paths: list[str], doubted: bool) -> None:
        for path in paths:
            await run(self._store.history.decisions.doubt, path, doubted)
        self.app.clear_notifications()
        self.notify("Doubted: the next sweep asks about it." if doubted else "No longer doubted.")
        self.unmark()
        await self._workspace.renew()
        self._workspace.checker.check_again()

    @job("Locking", writes=True)
    async def _lock(self, paths: list[str], locked: bool) -> None:
        from memtend.store.locks import lock, unlock
        from memtend_tui.screens.setup import keep_backstop

        await run(lock if locked else unlock, self._store, paths)
        self.app.clear_notifications()
        self.notify("Locked: the agent can only propose a change." if locked else "Unlocked.")
        self.unmark()
        await self._workspace.renew()
        self._workspace.checker.check_again()
        await keep_backstop(self.app)

    @job("Retyping", writes=True)
    async def _retype(self, paths: list[str], type: str) -> None:
        from memtend.store.rename import names_of_old_type

        await write(partial(self._store.retype, paths, type))
        self.unmark()
        stale = await run(lambda: {at: names_of_old_type(self._store, at, type) for at in paths})
        self._offered = offered = [path for path, names in stale.items() if names]
        if offered:
            names = " and ".join(sorted({name for path in offered for name in stale[path]}))
            offer = f"{key_for(self.app, 'follow_type')} makes the {names} say {type} too."
            # After the summary, which replaces the toasts before it.
            self.app.call_later(self.notify, offer, timeout=_OFFER_SECONDS, markup=False)
            self.set_timer(_OFFER_SECONDS, offered.clear)

    @job("Renaming", writes=True)
    async def _rename(self, path: str, change: Callable[[], Operation]) -> None:
        self._keep_cursor_on(path, await write(change))

    @job("Reading the instructions", holds_keys=True)
    async def _rename_to(self, path: str, name: str) -> None:
        from memtend.machine.instruction_edits.citations import files_naming, rename_with

        files = await run(files_naming, self._store, path)
        await self._ask_about_citations(path, partial(rename_with, self._store, path, name), files)

    @job("Reading the instructions", holds_keys=True)
    async def _follow_type(self, paths: list[str], type: str) -> None:
        from memtend.machine.instruction_edits.citations import files_naming_old_type, retype_with

        files = await run(files_naming_old_type, self._store, paths, type)
        change = partial(retype_with, self._store, paths, type)
        await self._ask_about_citations(paths[0], change, files)

    async def _ask_about_citations(
        self, path: str, change: Callable[[list[str]], Operation], files: list[str]
    ) -> None:
        from memtend.machine.instruction_edits.citations import names_with_sharing

        def rename(update: bool | None) -> None:
            self._rename(path, partial(change, files if update else []))

        if files:
            detail = f"It is named in {await run(names_with_sharing, self._store, files)}."
            self.app.push_screen(Confirm("Update the instructions too?", detail), rename)
        else:
            rename(False)

    @job("Reading the index", holds_keys=True)
    async def _ask_about_line(self, entry: Entry, text: str | None) -> None:
        if text is None or text == entry.description:
            return
        describe = partial(self._describe, entry.path, text)
        if line := await run(self._store.catalog.index_line, entry.path):
            detail = f"That line is what the agent reads first. It says: {line.hook or 'nothing'}"
            question = Confirm("Put this in its index line too?", detail)
            self.app.push_screen(question, lambda yes: describe(bool(yes)))
        else:
            describe(False)

    @job("Describing", writes=True)
    async def _describe(self, path: str, text: str, index: bool) -> None:
        await write(partial(self._store.describe, path, text, index=index))

    @job("Forgetting", writes=True)
    async def _forget(self, paths: list[str]) -> None:
        try:
            copies = [copy for path in paths for copy in await run(self._store.forget, path)]
        finally:
            self.app.post_message(StoreChanged())
        remains = "".join(f"\nA copy remains: {copy}" for copy in dict.fromkeys(copies))
        is_history = is_instruction_file(paths[0])
        what = "its history" if is_history else counted(len(paths), "entry", "entries")
        self.notify(
            printable(f"Forgot {what}.{remains}"),
            severity="warning" if copies else "information",
            timeout=30 if copies else None,
            markup=False,
        )
        await self._workspace.renew()

    def _keep_cursor_on(self, path: str, operation: Operation) -> None:
        """The entry at `path` has a new name."""


class Selection(Horizontal, EntryKeys):
    """The Index and the entry."""

    BINDINGS = bindings_for("selection")

    index = getters.query_one(IndexPane)
    _was_on_instructions = False

    @property
    def current(self) -> Entry | None:
        return self.index.current

    @property
    def entries(self) -> list[Entry]:
        if not (entries := self.index.selection):
            self.notify("No entry is selected.", severity="warning")
        return entries

    def unmark(self) -> None:
        self.index.unmark()

    def applies(self, id: str) -> bool:
        if self.index.place == "archive":
            return bool(_ACTIONS[id].archived)
        return self.index.place == "entries" and _ACTIONS[id].archived != "only"

    def why_not(self, id: str) -> str:
        if id not in _ACTIONS:
            return ""
        if self.index.is_on_instructions:
            return "" if _ACTIONS[id].instructions else "not for an instruction file"
        return "only for an instruction file" if _ACTIONS[id].instructions == "only" else ""

    def on_key(self, event: events.Key) -> None:
        if not self.index.is_on_instructions:
            return
        active = self.screen.active_bindings.get(event.key)
        if active and (id := active.binding.id) and (reason := self.why_not(id)):
            refuse(self, f"{_ACTIONS[id].help.partition(':')[0]}: {reason}.")

    @on(IndexPane.Highlighted)
    def _offer_other_keys(self) -> None:
        if self._was_on_instructions != self.index.is_on_instructions:
            self._was_on_instructions = self.index.is_on_instructions
            self.refresh_bindings()

    def _keep_cursor_on(self, path: str, operation: Operation) -> None:
        if operation.paths and path == self.index.current_path:
            self.app.call_later(self.post_message, EntryRequested(operation.paths[0]))
