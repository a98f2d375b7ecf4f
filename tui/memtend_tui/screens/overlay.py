"""What the app may ask of a screen that makes changes of its own."""

from textual.screen import Screen


class Overlay(Screen[None]):
    """Lets the app talk to the sweep without loading the checks before the first frame."""

    def reload(self) -> None:
        """Follow a change in the folder."""
        raise NotImplementedError

    def keep_unsaved(self) -> str:
        """Put unsaved text in history, and say where it is. Empty if there is none."""
        raise NotImplementedError

    def take_back(self) -> None:
        """Undo the last decision, which turned out to be a letter of prose."""
        raise NotImplementedError
