"""The jump across all stores, kept from one opening of the switcher to the next."""

import threading
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

from textual.app import App

from memtend.machine.places import OnFailure, Place
from memtend.machine.search import Jump
from memtend.machine.stores import Summary


class KeptJump:
    def __init__(self) -> None:
        self.jump = Jump([])
        self._stamps: dict[Place, int] = {}
        self._updating = threading.Lock()

    @property
    def is_empty(self) -> bool:
        return not self._stamps

    def update(
        self, stores: Sequence[Summary], stop: threading.Event, on_failure: OnFailure
    ) -> None:
        """Read the stores whose files have changed. After `stop`, no more are opened."""
        stamps = {each.place: each.stamp for each in stores}
        with self._updating:
            unchanged = {place for place, _ in stamps.items() & self._stamps.items()}
            places = (place for place in stamps if place in unchanged or not stop.is_set())
            read = self.jump.update(places, unchanged, on_failure)
            self._stamps = {place: stamps[place] for place in read}


_KEPT: WeakKeyDictionary[App[Any], KeptJump] = WeakKeyDictionary()


def kept_jump(app: App[Any]) -> KeptJump:
    return _KEPT.setdefault(app, KeptJump())
