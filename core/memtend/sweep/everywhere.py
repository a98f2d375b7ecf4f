"""Checking many stores."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from memtend.machine.places import OnFailure, Place, visit
from memtend.store.store import Store
from memtend.sweep.runner import Report, own_findings, run_checks


def check_everywhere(
    places: Iterable[Place], on_failure: OnFailure | None = None, *, proposals: bool = True
) -> Iterator[tuple[Place, Report]]:
    """A read-only store is left out, since nothing found in it could be put right."""

    def check(place: Place, store: Store) -> Report:
        report = run_checks(store, proposals=proposals)
        return replace(report, findings=own_findings(place, report.findings))

    return visit((place for place in places if not place.read_only), check, on_failure)
