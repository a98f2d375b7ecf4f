"""What any pane or screen may tell the main screen or the app, or ask of the app."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from textual.app import App
from textual.message import Message

from memtend.history.records import Operation
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.machine.places import Place


@dataclass
class EntryRequested(Message):
    """Show the entry at this path: at `line` of its file, counted from 0, with `words` marked."""

    path: str
    line: int | None = None
    words: tuple[str, ...] = ()


@dataclass
class EditRequested(Message):
    """Open the editor on this file, with the cursor at `line`, counted from 0."""

    path: str
    line: int = 0


@dataclass
class Decided(Message):
    """The user answered on a decision screen. If that changed no file, the operation's id is 0."""

    operation: Operation
    store: Store | None = None


@dataclass
class InboxRequested(Message):
    """Open the inbox at the proposals with these ids."""

    ids: list[int]


@dataclass
class SessionRequested(Message):
    """Open this kept session at a `moment`, with the words of `query` marked."""

    session: str
    moment: str
    query: str


class SynthesisRequested(Message):
    """Open Review, and synthesize this week."""


@dataclass
class StoreWritten(Message):
    """The user changed the open store, or else this `store`."""

    operation: Operation
    store: Store | None = None


@dataclass
class StoreRequested(Message):
    """Switch to this store, and show the entry at `path` if one is given, at a `line`."""

    place: "Place"
    path: str = ""
    line: int | None = None
    words: tuple[str, ...] = ()


@runtime_checkable
class HasPlaces(Protocol):
    places: "Sequence[Place] | None"


def confined_to(app: App[Any]) -> "Sequence[Place] | None":
    """The demo's stores, in the demo. It never looks at the rest of the machine."""
    return app.places if isinstance(app, HasPlaces) else None
