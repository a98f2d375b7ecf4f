"""A few lines about the file on show. Unlike a toast, they stay for as long as they are true."""

from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from memtend.base.text import printable
from memtend_tui.actions import ACTIONS


class Notice(Static):
    """Takes no room while it has nothing to say."""

    DEFAULT_CSS = """
    Notice {
        display: none;
        max-height: 50%;
        color: $warning;
        text-style: bold;
    }
    """

    def say(self, text: str) -> None:
        if self.display or text:
            self.update(Content(printable(text)))
            self.display = bool(text)


def key_of(widget: Widget, action_id: str) -> str:
    """The key that runs an action, for use in a sentence."""
    default = next(action.keys for action in ACTIONS if action.id == action_id)
    return default.split(",")[0]
