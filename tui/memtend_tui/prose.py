"""Tell a prompt typed into the wrong pane from commands.

Speed alone cannot: tmux sends deliberate keys faster than anyone types. What gives prose away is
a letter that is no command. From then on keys are ignored until the typing stops, and what the
letters just before it did is taken back.
"""

from collections import deque
from typing import Literal, NamedTuple

from memtend.history.records import Operation

# What a key would do where the focus is: run an action, enter text, or nothing.
Effect = Literal["command", "text", "nothing"]

PAUSE = 0.8
_LOOK_BACK = 2.0
# Fewer stray letters than this may be a slip of the finger, and are forgiven sooner.
_SURELY_PROSE = 3
_REMOVALS = ("archive", "prune")


class Verdict(NamedTuple):
    """`take_back` is newest first."""

    ignore: bool = False
    take_back: tuple[Operation, ...] = ()


class ProseGuard:
    def __init__(self) -> None:
        self._last_key = 0.0
        self._muted_until = 0.0
        self._strays = 0
        self._writes: deque[tuple[float, Operation]] = deque()
        self._removed_in_this_word = False

    def wrote(self, operation: Operation) -> None:
        """Note what the last key did."""
        if operation.action == "undo" and self._writes and self._writes[-1][1].action != "undo":
            self._writes.pop()
        else:
            self._writes.append((self._last_key, operation))
        self._removed_in_this_word = operation.action in _REMOVALS

    def reset(self) -> None:
        """What came before was deliberate, or is over."""
        self._writes.clear()
        self._muted_until = 0.0
        self._strays = 0
        self._removed_in_this_word = False

    def judge(self, character: str | None, effect: Effect, time: float) -> Verdict:
        """`character` is None for a key that prose does not contain, such as an arrow."""
        if character is None or time - self._last_key > PAUSE:
            self.reset()
        self._last_key = time
        if character is None:
            return Verdict()
        if not (character.isalpha() or character == " "):
            self._removed_in_this_word = False
        # "people" prunes, opens the editor and goes on in there without one stray letter.
        stray = effect == "nothing" or (effect == "text" and self._removed_in_this_word)
        if stray and character.isalpha():
            self._strays += 1 if effect == "nothing" else _SURELY_PROSE
            self._muted_until = time + PAUSE
            return Verdict(True, self._recent_writes(time))
        if self._strays >= _SURELY_PROSE or time < self._muted_until:
            return Verdict(True)
        if effect == "text":
            self._writes.clear()
        return Verdict()

    @property
    def sure(self) -> bool:
        """Whether the keys being ignored are more than a slip."""
        return self._strays >= _SURELY_PROSE

    def _recent_writes(self, time: float) -> tuple[Operation, ...]:
        recent = [operation for moment, operation in self._writes if time - moment < _LOOK_BACK]
        self._writes.clear()
        return tuple(reversed(recent))
