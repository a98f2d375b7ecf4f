"""Which stores the app may show."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from textual.app import App

from memtend.machine.other_projects import catch_up_elsewhere
from memtend.machine.places import Place
from memtend.machine.stores import Summary, summaries


@runtime_checkable
class HasPlaces(Protocol):
    places: Sequence[Place] | None


def confined_to(app: App[Any]) -> Sequence[Place] | None:
    """The demo's stores, in the demo. It never looks at the rest of the machine."""
    return app.places if isinstance(app, HasPlaces) else None


def known_stores(app: App[Any]) -> list[Summary]:
    """The most recently active project first, with its roles. Those out of use come last."""
    found = summaries(confined_to(app))
    latest: dict[Path, float] = {}
    for each in found:
        latest[_family(each)] = max(each.last_activity, latest.get(_family(each), 0))

    def rank(summary: Summary) -> tuple[bool, bool, float, str]:
        place = summary.place
        is_disused = place.stranded or place.adopted
        return is_disused, place.read_only, -latest[_family(summary)], place.label.casefold()

    return sorted(found, key=rank)


def learn_other_rules(app: App[Any]) -> None:
    """Before a sweep, which can only compare with the stores that have been taken in."""
    if confined_to(app) is None:
        catch_up_elsewhere()


def is_tended(place: Place) -> bool:
    """Whether an agent loads it and memtend may write to it."""
    return not (place.stranded or place.adopted or place.read_only)


def _family(summary: Summary) -> Path:
    return summary.place.project or summary.place.root
