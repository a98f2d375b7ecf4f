"""What all screens over the panes share, so that the app need not load any to talk to them."""

from collections.abc import Callable
from typing import TypeVar

from textual.screen import Screen

from memtend_tui.actions import bindings_for
from memtend_tui.widgets.menu import open_menu

T = TypeVar("T")


def if_answered(then: Callable[[T], object]) -> Callable[[T | None], None]:
    """A callback for a dialog, which does nothing if that is declined or cancelled."""

    def answered(answer: T | None) -> None:
        if answer:
            then(answer)

    return answered


class Subscreen(Screen[T]):
    BINDINGS = bindings_for("screen")

    def reload(self) -> object:
        """Follow a change in the folder, if what is shown depends on it."""

    def action_close(self) -> None:
        self.dismiss()

    def action_screen_menu(self) -> None:
        open_menu(self)

    def action_screen_help(self) -> None:
        from memtend_tui.screens.help import help_for_screen

        self.app.push_screen(help_for_screen(self))


class DecisionScreen(Subscreen[None]):
    """A screen that makes changes of its own."""

    def take_back(self) -> object:
        """Undo the last decision, which turned out to be a letter of prose."""
        raise NotImplementedError
