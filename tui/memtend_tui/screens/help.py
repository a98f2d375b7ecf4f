"""The list of keys, as they are mapped right now."""

import textwrap
from collections.abc import Iterable
from typing import Any

from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from memtend_tui.actions import ACTIONS, SCOPE_TITLES, Scope
from memtend_tui.keymap import keymap_of, labels_for
from memtend_tui.panes.index_list import FLAGS
from memtend_tui.widgets.bars import offer
from memtend_tui.widgets.dialogs import Dialog

_KEY_CELLS = 13
_COLUMN_CELLS = 13
_BOX_CELLS = 70
# The box's border, its padding and the scroll bar.
_EDGE_CELLS = 5
_PANE_SCOPES: tuple[Scope, ...] = (
    *("main", "index", "selection", "entry", "editor", "handoff", "live"),
    *("jump", "finder", "retype", "list", "text"),
)
_OTHER_SCREENS = (
    *("sweep", "stores", "sessions", "review", "inbox"),
    *("entities", "brief", "history", "stats", "sync"),
)
_SIGNS = {
    "changed": Content.styled("●", "$accent"),
    "marked": Content.styled("▌", "$accent"),
    "problem": Content.styled("!", "$error"),
    **FLAGS,
}


class KeyList(VerticalScroll):
    BINDINGS = [
        Binding("j", "scroll_down"),
        Binding("k", "scroll_up"),
        Binding("space", "page_down"),
    ]


class HelpScreen(Dialog[None]):
    BINDINGS = [Binding("q,question_mark", "cancel")]

    def __init__(self, sections: Iterable[Content]) -> None:
        super().__init__()
        self._sections = sections

    def compose(self) -> ComposeResult:
        box = self.box("Keys", "j k scroll · esc close")
        box.styles.width = _BOX_CELLS
        with box, KeyList():
            yield from map(Static, self._sections)


def help_for_panes(app: App[Any], first: Scope) -> HelpScreen:
    """`first` is the scope of the focused pane."""
    labels = {action.id: action.label for action in ACTIONS}
    screens = _table(app, "Other screens", (offer(app, id, labels[id]) for id in _OTHER_SCREENS))
    signs = _table(
        app, "Signs", (Content.assemble(sign, " ", word) for word, sign in _SIGNS.items())
    )
    scopes = dict.fromkeys([first, *_PANE_SCOPES])
    return HelpScreen([screens, signs, *(_keys_of(app, scope) for scope in scopes)])


def help_for_screen(screen: Screen[Any]) -> HelpScreen:
    bound = {active.binding.id for active in screen.active_bindings.values()}
    scopes = {action.scope for action in ACTIONS if action.id in bound}
    return HelpScreen([_keys_of(screen.app, scope) for scope in SCOPE_TITLES if scope in scopes])


def _keys_of(app: App[Any], scope: Scope) -> Content:
    keymap = keymap_of(app)
    lines = [_heading(SCOPE_TITLES[scope])]
    for action in ACTIONS:
        if action.scope == scope:
            keys = " ".join(labels_for(keymap, action.id)).ljust(_KEY_CELLS - 1)
            first, *rest = textwrap.wrap(action.help, max(_width(app) - _KEY_CELLS, _KEY_CELLS))
            lines.append(Content.assemble((keys, "bold $accent"), " ", first))
            lines += [Content(row).pad_left(_KEY_CELLS) for row in rest]
    return Content("\n").join(lines)


def _table(app: App[Any], title: str, cells: Iterable[Content]) -> Content:
    columns = max(_width(app) // _COLUMN_CELLS, 1)
    padded = [cell + " " * max(_COLUMN_CELLS - cell.cell_length, 1) for cell in cells]
    rows = (Content.assemble(*padded[at : at + columns]) for at in range(0, len(padded), columns))
    return Content("\n").join([_heading(title), *(row.rstrip() for row in rows)])


def _width(app: App[Any]) -> int:
    return min(app.size.width, _BOX_CELLS) - _EDGE_CELLS


def _heading(title: str) -> Content:
    return Content.styled(title, "bold $primary")
