"""The list of keys, as they are mapped right now."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from memtend_tui.actions import ACTIONS, SCOPE_TITLES, Scope
from memtend_tui.keymap import key_labels, keymap_of
from memtend_tui.panes.index_row import FLAGS
from memtend_tui.screens.dialogs import Dialog

_KEY_CELLS = 15
_LEGEND = Content.assemble(
    *(("●", "$accent"), " new change   ", ("▌", "$accent"), "marked   "),
    *(("!", "$error"), " problem\n"),
    *(Content.assemble(sign, f" {meaning}   ") for meaning, sign in FLAGS.items()),
)


class KeyList(VerticalScroll):
    BINDINGS = [
        Binding("j", "scroll_down"),
        Binding("k", "scroll_up"),
        Binding("space", "page_down"),
    ]


class HelpScreen(Dialog[None]):
    """Starts with the scopes in `first`, which are those of the focused pane."""

    BINDINGS = [Binding("q,question_mark", "cancel")]

    def __init__(self, first: list[Scope]) -> None:
        super().__init__()
        self._scopes = list(dict.fromkeys([*first, *SCOPE_TITLES]))

    def compose(self) -> ComposeResult:
        with self.box("Keys", "j k scroll · esc close"), KeyList():
            for scope in self._scopes:
                yield Static(self._section(scope))
            yield Static(_LEGEND)

    def _section(self, scope: Scope) -> Content:
        keymap = keymap_of(self.app)
        lines = [Content.styled(SCOPE_TITLES[scope], "bold $primary")]
        for action in ACTIONS:
            if action.scope == scope:
                keys = " ".join(key_labels(keymap[action.id])).ljust(_KEY_CELLS - 1)
                lines.append(Content.assemble((keys, "bold $accent"), " ", action.help))
        return Content("\n").join(lines)
