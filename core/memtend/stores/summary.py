"""The size and state of every store, from its files alone: no store is opened or checked."""

from collections.abc import Iterable
from typing import NamedTuple

from memtend.base.characters import decode
from memtend.base.errors import MemtendError
from memtend.folder.index import measure
from memtend.folder.layout import is_archived, kind_of, main_index
from memtend.folder.scan import link_in, modification_times, read_file, read_target
from memtend.store.registry import open_registry
from memtend.stores.finding import find_places
from memtend.stores.places import Place


class Summary(NamedTuple):
    """`findings` is the count at the last check, if there was one. `last_activity` may be 0.

    Entries of a store inside this one are not counted. `problem` says what could not be read.
    Within one process, `stamp` changes whenever one of the files does.
    """

    place: Place
    entries: int = 0
    index_fraction: float = 0.0
    last_activity: float = 0.0
    findings: int | None = None
    problem: str = ""
    stamp: int = 0

    @property
    def stranded(self) -> bool:
        return self.place.stranded


def summaries(places: Iterable[Place] | None = None) -> list[Summary]:
    """A summary of each of these places, or else of all that `find_places` gives."""
    with open_registry() as registry:
        tallies = registry.tallies()
    chosen = find_places() if places is None else places
    return [summarize(place)._replace(findings=tallies.get(place.root)) for place in chosen]


def summarize(place: Place) -> Summary:
    try:
        times = own_files(place)
    except MemtendError as error:
        return Summary(place, problem=str(error))
    entries = sum(kind_of(path) == "entry" for path in times)
    latest, stamp = max(times.values(), default=0.0), hash(frozenset(times.items()))
    summary = Summary(place, entries, last_activity=latest, stamp=stamp)
    index = main_index(times)
    if not (index and (reading := read_file(place.root, index))):
        return summary
    if link_in(reading.problem):
        reading = reading._replace(data=read_target(reading.problem))
    if reading.data is None:
        return summary._replace(problem=f"{index}: {reading.problem}")
    return summary._replace(index_fraction=measure(decode(reading.data)).fraction)


def own_files(place: Place) -> dict[str, float]:
    """When each file outside the archive last changed."""
    times = modification_times(place.root).items()
    return {path: ns / 1e9 for path, ns in times if not is_archived(path) and place.owns(path)}
