"""What can be done to the entries that the focused pane has selected."""

from collections.abc import Callable

from textual import getters
from textual.containers import Container, Horizontal
from textual.widget import Widget

from memtend.agent.tiers import ALWAYS, set_tier
from memtend.base.characters import counted, printable
from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry
from memtend.folder.layout import is_archived, live_path, stem_of
from memtend.history.records import Operation
from memtend.store.registry import is_read_only
from memtend.store.store import Store
from memtend_tui.actions import bindings_for, ids_in
from memtend_tui.input import takes_text
from memtend_tui.keymap import key_for, keymap_of
from memtend_tui.messages import Doubted, EntryRequested
from memtend_tui.panes.index import IndexPane
from memtend_tui.panes.live import LivePane
from memtend_tui.screens.dialogs import Ask, Choose, Confirm
from memtend_tui.tier_labels import TIER_LABELS
from memtend_tui.untrusted import show_error
from memtend_tui.watcher import StoreChanged
from memtend_tui.widgets.bars import RetypeBar
from memtend_tui.writing import attempt

_OWN_ACTIONS = ids_in("selection")
_OFFER_SECONDS = 8
_DEFAULT_TIER = "d"


class EntryKeys(Widget):
    """Holds panes, and gives them the keys. A subclass says which entries they act on."""

    def __init__(self, store: Store, retype_bar: RetypeBar, id: str | None = None) -> None:
        super().__init__(id=id)
        self._store = store
        self._is_read_only = is_read_only(store.root)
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

    def action_archive(self) -> None:
        self._write(lambda paths: self._store.archive(*paths))

    def action_prune(self) -> None:
        self._write(lambda paths: self._store.prune(*paths), in_archive=True)

    def action_restore(self) -> None:
        self._write(lambda paths: self._store.restore(*paths), in_archive=True)

    def action_add_to_index(self) -> None:
        self._write(self._store.add_to_index)

    def action_move(self, *, copy: bool = False) -> None:
        from memtend_tui.screens.transfers import transfer

        if paths := self._paths():
            transfer(self, self._store, paths, self.unmark, copy=copy)

    def action_copy(self) -> None:
        self.action_move(copy=True)

    def action_pin(self) -> None:
        def pin(paths: list[str]) -> Operation:
            pinned = all(entry.tier == ALWAYS for entry in self.entries)
            return set_tier(self._store, paths, None if pinned else ALWAYS)

        self._write(pin)

    def action_doubt(self) -> None:
        if not (paths := self._paths()):
            return
        reviews = self._store.history.decisions
        try:
            doubted = not reviews.doubted().keys() >= set(paths)
            for path in paths:
                reviews.doubt(path, doubted)
        except MemtendError as error:
            show_error(self, error)
            return
        self.app.clear_notifications()
        self.notify("Doubted: the next sweep asks about it." if doubted else "No longer doubted.")
        self.unmark()
        self.post_message(Doubted())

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
            if key and attempt(self, lambda: set_tier(self._store, paths, tier)):
                self.unmark()

        self.app.push_screen(Choose("Tier", options), chosen)

    def action_retype(self) -> None:
        if paths := self._paths():
            self._retype_bar.ask(lambda type: self._retype(paths, type))

    def action_follow_type(self) -> None:
        """Acts on the last retype while its offer stands, because the cursor may have moved on."""
        offered = filter(None, map(self._store.catalog.entry, self._offered))
        entries = [entry for entry in list(offered) or self.entries if entry.type]
        self._offered = []
        for type in sorted({entry.type for entry in entries}):
            self._follow([entry.path for entry in entries if entry.type == type], type)

    def action_rename(self) -> None:
        if entry := self.current:

            def rename(name: str | None) -> None:
                if name and (done := attempt(self, lambda: self._store.rename(entry.path, name))):
                    self._keep_cursor_on(entry.path, done)

            self.app.push_screen(Ask("Rename to", stem_of(entry.path)), rename)

    def action_describe(self) -> None:
        if entry := self.current:
            prompt = Ask(f"Describe {entry.name}", entry.description)
            self.app.push_screen(prompt, lambda text: self._describe(entry, text))

    def action_forget(self) -> None:
        if paths := self._paths(in_archive=True):
            what = paths[0] if len(paths) == 1 else counted(len(paths), "entry", "entries")
            detail = "This erases the text from the folder and from history. It cannot be undone."
            question = Confirm(f"Forget {what} for good?", detail)
            self.app.push_screen(question, lambda yes: self._forget(paths) if yes else None)

    def _paths(self, *, in_archive: bool = False) -> list[str]:
        """`in_archive`: the action also applies to archived entries."""
        return [entry.path for entry in self.entries]

    def _write(self, write: Callable[[list[str]], Operation], *, in_archive: bool = False) -> None:
        if (paths := self._paths(in_archive=in_archive)) and attempt(self, lambda: write(paths)):
            self.unmark()

    def _retype(self, paths: list[str], type: str) -> None:
        from memtend.store.rename import names_of_old_type

        if not attempt(self, lambda: self._store.retype(paths, type)):
            return
        self.unmark()
        stale = {path: names_of_old_type(self._store, path, type) for path in paths}
        self._offered = offered = [path for path, names in stale.items() if names]
        if offered:
            names = " and ".join(sorted({name for path in offered for name in stale[path]}))
            offer = f"{key_for(self.app, 'follow_type')} makes the {names} say {type} too."
            # After the summary, which replaces the toasts before it.
            self.app.call_later(self.notify, offer, timeout=_OFFER_SECONDS, markup=False)
            self.set_timer(_OFFER_SECONDS, offered.clear)

    def _follow(self, paths: list[str], type: str) -> None:
        done = attempt(self, lambda: self._store.retype(paths, type, follow=True))
        if done:
            self._keep_cursor_on(paths[0], done)

    def _describe(self, entry: Entry, text: str | None) -> None:
        if text is None or text == entry.description:
            return

        def write(index: bool | None) -> None:
            attempt(self, lambda: self._store.describe(entry.path, text, index=bool(index)))

        line = self._store.catalog.index_line(entry.path)
        if line is None:
            write(False)
        else:
            detail = f"That line is what the agent reads first. It says: {line.hook or 'nothing'}"
            self.app.push_screen(Confirm("Put this in its index line too?", detail), write)

    def _forget(self, paths: list[str]) -> None:
        try:
            copies = [copy for path in paths for copy in self._store.forget(path)]
        except MemtendError as error:
            show_error(self, error)
        else:
            remains = "".join(f"\nA copy remains: {copy}" for copy in dict.fromkeys(copies))
            self.notify(
                printable(f"Forgot {counted(len(paths), 'entry', 'entries')}.{remains}"),
                severity="warning" if copies else "information",
                timeout=30 if copies else None,
                markup=False,
            )
        self.screen.query_one(IndexPane).reload()
        self.app.post_message(StoreChanged())

    def _keep_cursor_on(self, path: str, operation: Operation) -> None:
        """The entry at `path` has a new name."""


class Selection(Horizontal, EntryKeys):
    """The Index and the entry."""

    BINDINGS = bindings_for("selection")

    index = getters.query_one(IndexPane)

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

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action not in _OWN_ACTIONS:
            return True
        if self._is_read_only and action != "copy":
            return None
        if self.index.place == "archive":
            return action in ("restore", "prune", "forget")
        return self.index.place == "entries" and action != "restore"

    def _keep_cursor_on(self, path: str, operation: Operation) -> None:
        if operation.paths and path == self.index.current_path:
            self.app.call_later(self.post_message, EntryRequested(operation.paths[0]))


class Activity(Container, EntryKeys):
    """Handoff and Live. What the Index has marked plays no part here."""

    BINDINGS = bindings_for("selection", in_footer=False)

    live = getters.query_one(LivePane)

    @property
    def current(self) -> Entry | None:
        """Says why, if there is none."""
        if not self.live.has_focus:
            self.notify("The handoff is not an entry.", severity="warning")
            return None
        entry = self.live.selected_file()
        if entry and entry.kind != "entry":
            self.live.refuse(f"{entry.path} is not an entry.")
            return None
        return entry

    @property
    def entries(self) -> list[Entry]:
        return [entry] if (entry := self.current) else []

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action not in _OWN_ACTIONS:
            return True
        # A key of the pane's own that has nothing to do just now must not do something else.
        keymap = keymap_of(self.app)
        own = ids_in("live") if self.live.has_focus else ids_in("handoff", "text")
        taken = {key for id in own for key in keymap[id].split(",")}
        if takes_text(self.screen.focused) or taken & set(keymap[action].split(",")):
            return False
        return None if self._is_read_only and action != "copy" else True

    def _paths(self, *, in_archive: bool = False) -> list[str]:
        paths = super()._paths()
        if paths and is_archived(paths[0]) and not in_archive:
            key = key_for(self.app, "restore")
            self.live.refuse(f"{live_path(paths[0])} is archived. {key} brings it back.")
            return []
        return paths
