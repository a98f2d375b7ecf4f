"""The bars around the panes: the store's state above, and the keys below."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from textual import events
from textual.app import App
from textual.binding import Binding
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from memtend.base.characters import counted
from memtend.text.tokens import rounded
from memtend_tui.actions import ACTIONS, bindings_for, ids_in, no_key
from memtend_tui.keymap import key_for, key_labels
from memtend_tui.snapshot import Snapshot
from memtend_tui.untrusted import plain

CELLS = 10
NEARLY_FULL = 0.8
_GAP = "   "
_MOST_FOR_NAME = 32
_KEY_GAP = "  "
_NEVER_DROPPED = ("next_pane", "zoom", "menu", "screen_menu", "help", "screen_help")
_ROOM_FOR_ZOOM = 60
_ORDER = {action.id: position for position, action in enumerate(ACTIONS)}
_SHARED = ids_in("main", "selection", "index")


def meter(fraction: float, cells: int, color: str) -> Content:
    filled = min(math.ceil(fraction * cells), cells)
    return Content.assemble(("━" * filled, color), ("─" * (cells - filled), "$border-blurred"))


def budget_meter(fraction: float) -> Content:
    """How much of one of the agent's limits is used."""
    return meter(fraction, CELLS, budget_color(fraction))


def budget_color(fraction: float) -> str:
    if fraction > 1:
        return "$error"
    return "$warning" if fraction >= NEARLY_FULL else "$success"


def index_meter(fraction: float) -> Content:
    return Content.assemble("index ", budget_meter(fraction), f" {fraction:.0%}")


class Item(NamedTuple):
    """When room is short, items take any `short` form, and then the least `worth` gives way."""

    worth: float
    text: Content
    short: Content | None = None


class TopBar(Widget):
    ALLOW_SELECT = False

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        self.auto_links = False
        self._store_name = plain(snapshot.folder.name)
        self._mark = Content.styled("  read-only" * bool(snapshot.folder.read_only), "$warning")
        self._items = list(_items_of(snapshot))
        self._next_step: list[Item] = []

    def suggest(self, step: Content | None) -> None:
        """It is the first to give way."""
        self._next_step = [Item(-1, step)] if step else []
        self.refresh()

    def show(self, snapshot: Snapshot) -> None:
        if (items := list(_items_of(snapshot))) != self._items:
            self._items = items
            self.refresh()

    def show_progress(self, verb: str, done: int, total: int) -> None:
        label = f" {verb} {done:,} of {total:,}"
        self._items = [Item(0, meter(done / max(total, 1), CELLS, "$accent") + label)]
        self.refresh()

    def render(self) -> Content:
        store = clickable(Content.styled(self._store_name, "$foreground"), "screen.stores")
        name = Content.assemble(("memtend", "bold $primary"), "  ", store)
        width = self.size.width - self._mark.cell_length
        items = [*self._next_step, *self._items]
        for_items = width - min(name.cell_length, _MOST_FOR_NAME)
        if _width(items) > for_items:
            items = [item._replace(text=item.short or item.text) for item in items]
        while len(items) > 1 and _width(items) > for_items:
            items.remove(min(items, key=lambda item: item.worth))
        room = max(width - _width(items), 0)
        left = name.truncate(room, ellipsis=True) + self._mark
        return left.truncate(room + self._mark.cell_length, pad=True) + Content("").join(
            Content(_GAP) + item.text for item in items
        )


def _items_of(snapshot: Snapshot) -> Iterator[Item]:
    overview, cards = snapshot.overview, snapshot.findings.cards
    yield Item(0, Content(counted(overview.entry_count, "entry", "entries")))
    if tokens := snapshot.loading.session_tokens:
        cost = Content(f"~{rounded(tokens)} tokens")
        yield Item(0.5, cost + " a session", cost)
    if overview.sweep_due and not snapshot.folder.read_only:
        yield Item(3, clickable(Content.styled("sweep due", "$warning"), "screen.sweep"))
    if cards:
        yield Item(
            4, clickable(Content.styled(f"{cards} to review", "$foreground"), "screen.sweep")
        )
    if overview.inbox:
        inbox = Content.styled(f"{overview.inbox:,} in inbox", "$foreground")
        yield Item(1, clickable(inbox, "screen.inbox"))
    if overview.budget is not None:
        yield Item(2, clickable(index_meter(overview.budget), "screen.show_index_file"))
    elif overview.is_gone:
        yield Item(7, Content.styled("the folder is gone", "bold $error"))
    if overview.not_loaded:
        yield Item(5, Content.styled(f"{overview.not_loaded:,} not loaded", "$error"))
    if unseen := len(overview.unseen) + overview.unseen_in_roles:
        new = Content.styled(f"● {unseen:,} new", "$accent")
        yield Item(6, clickable(new, "screen.focus_live"))


def clickable(item: Content, action: str) -> Content:
    return item.stylize(Style.from_meta({"@click": action}))


def _width(items: list[Item]) -> int:
    return sum(item.text.cell_length + len(_GAP) for item in items)


class KeyBar(Widget):
    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.auto_links = False
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        return self.keys_within(self.size.width)

    def keys_within(self, width: int) -> Content:
        """Drops keys until they fit: one that can be spared here, then those at the end."""
        hints = {binding.id: _hint(binding) for binding in self._offered()}
        always = [hints.pop(id) for id in _NEVER_DROPPED if id in hints]
        spare = "retype" if hints.keys() <= _SHARED else "jump"
        while hints and _joined(*hints.values(), *always).cell_length > width:
            del hints[spare if spare in hints else next(reversed(hints))]
        return _joined(*hints.values(), *always)

    def _offered(self) -> list[Binding]:
        """One binding for each action. Those of the focused pane come first."""
        active = (each for each in reversed(self.screen.active_bindings.values()) if each.enabled)
        shown = {
            each.binding.id or "": each.binding for each in active if self._shows(each.binding)
        }
        ids = sorted(shown.keys() & _ORDER.keys(), key=lambda id: (id in _SHARED, _ORDER[id]))
        return [shown[id] for id in ids]

    def _shows(self, binding: Binding) -> bool:
        """With one pane in sight, nothing else tells that there are more."""
        if binding.key == no_key(binding.id or ""):
            return False
        if binding.id == "next_pane":
            return self.screen.has_class("-one-pane")
        if binding.id == "zoom" and self.screen.size.width < _ROOM_FOR_ZOOM:
            return False
        return binding.show


def offer(app: App[Any], id: str, text: str) -> Content:
    """An action's key and what it does here, for use outside the footer."""
    return Content.assemble((key_for(app, id), "bold $accent"), " ", text)


def _joined(*hints: Content) -> Content:
    return Content(_KEY_GAP).join(hints)


def _hint(binding: Binding) -> Content:
    hint = Content.assemble((key_labels(binding.key)[0], "bold $accent"), " ", binding.description)
    return clickable(hint, f"app.simulate_key({binding.key!r})")


class RetypeBar(KeyBar, can_focus=True):
    """Takes one key. It is not a dialog, because a sweep may retype twice a second."""

    BINDINGS = bindings_for("retype")

    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self._return_to: Widget | None = None
        self._retype: Callable[[str], None] | None = None

    def ask(self, retype: Callable[[str], None]) -> None:
        self._retype = retype
        self._return_to = self.screen.focused
        self.display = True
        self.screen.set_focus(self)

    def render(self) -> Content:
        lead = Content.styled("retype to  ", "bold $foreground")
        keys = self.keys_within(self.size.width - lead.cell_length)
        return lead + keys

    def on_key(self, event: events.Key) -> None:
        if event.key not in self.screen.active_bindings:
            event.stop()
            self.action_cancel_retype()

    def on_blur(self) -> None:
        self.action_cancel_retype()

    def action_cancel_retype(self) -> None:
        if self.screen.focused is self:
            self.screen.set_focus(self._return_to)
        self.display = False

    def action_to_user(self) -> None:
        self._answer("user")

    def action_to_feedback(self) -> None:
        self._answer("feedback")

    def action_to_project(self) -> None:
        self._answer("project")

    def action_to_reference(self) -> None:
        self._answer("reference")

    def _answer(self, type: str) -> None:
        self.action_cancel_retype()
        if self._retype:
            self._retype(type)
