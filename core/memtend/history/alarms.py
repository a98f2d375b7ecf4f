"""Patterns of change that the person should not have to notice unaided."""

from collections.abc import Iterable

from memtend.folder.layout import is_archived, kind_of
from memtend.history.records import Change

MASS_DELETION = 5


def mass_deletion(changes: Iterable[Change]) -> list[Change]:
    """Others' deletions of entries that have not come back, if there are enough to call out."""
    latest = {change.path: change for change in sorted(changes)}
    deletions = [
        change
        for change in latest.values()
        if change.after is None
        and change.actor != "you"
        and kind_of(change.path) == "entry"
        and not is_archived(change.path)
    ]
    return deletions if len(deletions) >= MASS_DELETION else []
