"""The one way in which the interface changes the store."""

from collections.abc import Callable

from textual.widget import Widget

from memtend.base.errors import MemtendError
from memtend.history.records import Operation
from memtend.store.store import Store
from memtend_tui.messages import StoreWritten
from memtend_tui.untrusted import show_error


def attempt(
    widget: Widget, write: Callable[[], Operation], store: Store | None = None
) -> Operation | None:
    """Run `write` and announce it. If it is refused, show why and return None.

    `store` is where it is undone, if that is not the open one.
    """
    try:
        operation = write()
    except MemtendError as error:
        show_error(widget, error)
        return None
    # Straight to the app: the widget may be on a screen that is about to close.
    widget.app.post_message(StoreWritten(operation, store))
    return operation
