"""What the app may ask of other screens, without loading them before the first frame."""

from textual.screen import Screen


class Follower(Screen[None]):
    def reload(self) -> None:
        """Follow a change in the folder."""
        raise NotImplementedError


class Overlay(Follower):
    """A screen that makes changes of its own."""

    def keep_unsaved(self) -> str:
        """Put unsaved text in history, and say where it is. Empty if there is none."""
        raise NotImplementedError

    def take_back(self) -> None:
        """Undo the last decision, which turned out to be a letter of prose."""
        raise NotImplementedError
