"""The menu of all that can be done where the focus is, with each key or the reason why not."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from memtend_tui.actions import BY_ID, SCOPE_TITLES, Action
from memtend_tui.keymap import key_labels, key_name, keymap_of
from memtend_tui.untrusted import refuse
from memtend_tui.widgets.dialogs import Dialog

_ONLY_MOVES = ("list", "text", "browser", "screen")
# These work in every pane, on what it has selected.
_ON_THE_SELECTION = ("edit", "edit_outside", "history", "source")
_SELECTION, _STORE = "The selection", "The store"
_ORDER = list(BY_ID)
_MOVES = {"j": "down", "k": "up"}


@runtime_checkable
class Explains(Protocol):
    def why_not(self, id: str) -> str:
        """A few words on why the action cannot run now, or none."""


class Choice(NamedTuple):
    """`widget` runs `binding`, unless there is a `why_not`."""

    action: Action
    widget: Widget
    binding: Binding
    key: str
    why_not: str

    @property
    def heading(self) -> str:
        if self.action.scope == "selection" or self.action.id in _ON_THE_SELECTION:
            return _SELECTION
        return _STORE if self.action.scope == "main" else SCOPE_TITLES[self.action.scope]


def in_menu(id: str | None) -> bool:
    return id in BY_ID and BY_ID[id].in_menu and BY_ID[id].scope not in _ONLY_MOVES


def open_menu(screen: Screen[Any]) -> None:
    def chosen(choice: Choice | None) -> None:
        if choice and choice.why_not:
            refuse(screen, f"{choice.action.help.partition(':')[0]}: {choice.why_not}.")
        elif choice:
            screen.app.call_later(screen.app.run_action, choice.binding.action, choice.widget)

    if choices := list(_choices_on(screen)):
        screen.app.clear_notifications()
        screen.app.push_screen(Menu(choices), chosen)


def _choices_on(screen: Screen[Any]) -> Iterator[Choice]:
    """Those of the innermost widget first. It also has first call on a key."""
    keymap = keymap_of(screen.app)
    enabled = {each.binding.id for each in screen.active_bindings.values() if each.enabled}
    listed: set[str] = set()
    taken: set[str] = set()
    for widget in (screen.focused or screen).ancestors_with_self:
        if not isinstance(widget, Widget):
            continue
        for binding in _bindings_of(widget):
            if not in_menu(binding.id) or (action := BY_ID[binding.id or ""]).id in listed:
                continue
            key = keymap[action.id].partition(",")[0] or key_name(action.menu_key)
            asked = (each for each in widget.ancestors_with_self if isinstance(each, Explains))
            why_not = next(filter(None, (each.why_not(action.id) for each in asked)), "")
            if action.id in enabled:
                why_not = ""
            elif key in taken and not why_not:
                continue  # The focused pane has its own action for this key.
            else:
                why_not = why_not or action.why_not
            yield Choice(action, widget, binding, "" if key in taken else key, why_not)
            listed.add(action.id)
            taken |= set() if why_not else {key}


def _bindings_of(widget: Widget) -> Iterator[Binding]:
    for kind in type(widget).__mro__:
        yield from (each for each in vars(kind).get("BINDINGS", ()) if isinstance(each, Binding))


class Menu(Dialog[Choice]):
    """An action's own key picks it here too."""

    DEFAULT_CSS = """
    Menu .box.box { width: 72; padding: 0 1; }
    Menu OptionList { max-height: 85vh; text-wrap: nowrap; text-overflow: ellipsis; }
    """

    def __init__(self, choices: Sequence[Choice]) -> None:
        super().__init__()
        headings = dict.fromkeys(choice.heading for choice in choices)
        if choices[0].action.scope in ("index", "entry"):
            headings = {_SELECTION: None, **headings}
        self._sections = {
            heading: sorted(
                (choice for choice in choices if choice.heading == heading),
                key=lambda choice: (bool(choice.why_not), _ORDER.index(choice.action.id)),
            )
            for heading in headings
        }
        self._choices = {choice.action.id: choice for choice in choices}
        picks = {key: f"move({way!r})" for key, way in _MOVES.items()}
        picks |= {"q": "cancel", "full_stop": "cancel"}
        for choice in sorted(choices, key=lambda choice: not choice.why_not):
            if choice.key and choice.key != "escape":
                picks[choice.key] = f"pick({choice.action.id!r})"
        for key, action in picks.items():
            self._bindings.bind(key, action)

    def compose(self) -> ComposeResult:
        with self.box("", "a key, or ↑ ↓ enter · esc close"):
            yield OptionList(*self._options(), compact=True)

    def on_mount(self) -> None:
        self.query_one(OptionList).action_first()

    def _options(self) -> Iterator[Option]:
        width = max(len(_key_of(choice)) for choice in self._choices.values())
        for heading, choices in self._sections.items():
            if choices:
                yield Option(Content.styled(heading, "bold $primary"), disabled=True)
            for choice in choices:
                key, text = f" {_key_of(choice):>{width}}  ", choice.action.help
                if choice.why_not:
                    line = Content.styled(
                        f"{key}{text.partition(':')[0]} ({choice.why_not})", "$text-disabled"
                    )
                else:
                    line = Content.assemble((key, "bold $accent"), text)
                yield Option(line, choice.action.id)

    def action_move(self, way: str) -> None:
        options = self.query_one(OptionList)
        options.action_cursor_down() if way == "down" else options.action_cursor_up()

    def action_pick(self, id: str) -> None:
        self.dismiss(self._choices[id])

    @on(OptionList.OptionSelected)
    def _accept(self, event: OptionList.OptionSelected) -> None:
        self.action_pick(event.option_id or "")


def _key_of(choice: Choice) -> str:
    return "".join(key_labels(choice.key))
