"""A few lines about the file on show. Unlike a toast, they stay for as long as they are true."""

from textual.content import Content
from textual.widgets import Static

from memtend.base.characters import printable


class Notice(Static):
    """Takes no room while it has nothing to say."""

    DEFAULT_CSS = """
    Notice {
        display: none;
        max-height: 50%;
        padding: 0 1;
        color: $warning;
        text-style: bold;
    }
    """

    _said = ""

    def say(self, text: str) -> None:
        if text != self._said:
            self._said = text
            self.update(Content(printable(text)))
            self.display = bool(text)
