"""Decide whether a key or a paste may reach the screen, and say so when it may not."""

from textual import events
from textual.app import App

from memtend.base.characters import printable
from memtend.base.errors import MemtendError
from memtend.history.records import Operation
from memtend_tui.keyboard import Keystroke, takes_text
from memtend_tui.prose import Effect, ProseGuard
from memtend_tui.screens.subscreen import DecisionScreen
from memtend_tui.undoing import Undoing

_PROSE_KEYS = {"enter": "\n"}


class Gate:
    def __init__(self, app: App[None], undoing: Undoing) -> None:
        self._app = app
        self._undoing = undoing
        self._warned = False
        self.guard = ProseGuard()

    def admits(self, keystroke: Keystroke) -> bool:
        if isinstance(keystroke, events.Paste):
            if not takes_text(self._app.focused):
                self._app.notify("Paste ignored: nothing here takes text.", severity="warning")
            return takes_text(self._app.focused)
        character = (
            keystroke.character if keystroke.is_printable else _PROSE_KEYS.get(keystroke.key)
        )
        verdict = self.guard.judge(character, self._effect_of(keystroke), keystroke.time)
        if not verdict.ignore:
            self._warned = False
        elif verdict.take_back:
            self._take_back(verdict.take_back)
            self._warned = True
        elif self.guard.sure and not self._warned:
            self._app.notify("That looks like typing, so the keys are ignored.", severity="warning")
            self._warned = True
        return not verdict.ignore

    def _effect_of(self, key: events.Key) -> Effect:
        if takes_text(self._app.focused):
            return "text"
        screen = self._app.screen
        return "command" if key.key in screen.active_bindings else "nothing"

    def _take_back(self, operations: tuple[Operation, ...]) -> None:
        self._app.clear_notifications()
        summaries = printable(", ".join(operation.summary for operation in reversed(operations)))
        try:
            for operation in operations:
                self._reverse(operation)
        except MemtendError as error:
            message = f"That looked like typing, and it ran: {summaries}. {printable(str(error))}"
            self._app.notify(message, severity="error", timeout=3600, markup=False)
        else:
            message = f"That looked like typing, so this was taken back: {summaries}."
            self._app.notify(message, severity="warning", timeout=15, markup=False)

    def _reverse(self, operation: Operation) -> None:
        if operation.action == "undo":
            # Not redo: in "update", the prune has already taken this undo's place.
            store = self._undoing.last_undone_in
            changes = store.history.of_operation(operation.id)
            self._undoing.note(store.revert(*(change.id for change in changes)), store)
        elif screens := [
            each for each in self._app.screen_stack if isinstance(each, DecisionScreen)
        ]:
            screens[0].take_back()
        elif operation.id:
            self._undoing.note(self._undoing.undo())
