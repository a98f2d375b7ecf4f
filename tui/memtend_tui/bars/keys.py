"""The footer: the keys that work right now, as many as fit."""

from typing import Any

from textual.app import App
from textual.binding import Binding
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from memtend_tui.actions import ACTIONS, ids_in
from memtend_tui.keymap import key_for, key_labels

_GAP = "  "
_NEVER_DROPPED = ("next_pane", "help", "screen_help")
_ORDER = {action.id: position for position, action in enumerate(ACTIONS)}
_SHARED = ids_in("main", "selection", "index")


class KeyBar(Widget):
    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.auto_links = False
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        return self.keys_within(self.size.width)

    def keys_within(self, width: int) -> Content:
        """Drops keys from the end until they fit."""
        hints = {binding.id: _hint(binding) for binding in self._offered()}
        always = [hints.pop(id) for id in _NEVER_DROPPED if id in hints]
        optional = list(hints.values())
        while (line := Content(_GAP).join(optional + always)).cell_length > width and optional:
            optional.pop()
        return line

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
        return binding.show or (binding.id == "next_pane" and self.screen.has_class("-one-pane"))


def offer(app: App[Any], id: str, text: str) -> Content:
    """An action's key and what it does here, for use outside the footer."""
    return Content.assemble((key_for(app, id), "bold $accent"), " ", text)


def _hint(binding: Binding) -> Content:
    hint = Content.assemble((key_labels(binding.key)[0], "bold $accent"), " ", binding.description)
    return hint.stylize(Style.from_meta({"@click": f"app.simulate_key({binding.key!r})"}))
