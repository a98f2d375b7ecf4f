"""Undo and redo, in whichever store the last action was: Live and a sweep reach into others."""

from memtend.history.records import Operation
from memtend.store.store import Store


class UndoOrder:
    """What was done before the panes opened is undone in their own store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._done: list[Store] = []
        self._undone: list[Store] = []

    def note(self, operation: Operation, store: Store | None = None) -> None:
        if not operation.id:
            return
        if operation.action == "undo":
            self._undone.append(self._done.pop() if self._done else self._store)
        elif operation.action == "redo":
            self._done.append(self._undone.pop() if self._undone else self._store)
        else:
            self._done.append(store or self._store)
            self._undone.clear()

    @property
    def last_undone_in(self) -> Store:
        return self._undone[-1] if self._undone else self._store

    def undo(self) -> Operation:
        return (self._done[-1] if self._done else self._store).undo()

    def redo(self) -> Operation:
        return self.last_undone_in.redo()
