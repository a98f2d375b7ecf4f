"""Which stores the app may show."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

from textual.app import App

from memtend.stores.places import Place
from memtend.stores.summary import Summary, summaries


@runtime_checkable
class HasPlaces(Protocol):
    places: Sequence[Place] | None


def confined_to(app: App[Any]) -> Sequence[Place] | None:
    """The demo's stores, in the demo. It never looks at the rest of the machine."""
    return app.places if isinstance(app, HasPlaces) else None


def known_stores(app: App[Any]) -> list[Summary]:
    """The most recently active first, and the stranded ones last."""
    found = summaries(confined_to(app))
    return sorted(found, key=lambda summary: (summary.stranded, -summary.last_activity))
