"""What any pane may tell the main screen."""

from dataclasses import dataclass

from textual.message import Message

from memtend.history.records import Operation


@dataclass
class EntryRequested(Message):
    """Show the entry at this path."""

    path: str


@dataclass
class StoreWritten(Message):
    """The user changed the store."""

    operation: Operation
