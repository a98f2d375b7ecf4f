"""Patterns of change that the person should not have to notice unaided."""

from collections.abc import Collection, Iterable

from memtend.folder.layout import is_archived, kind_of
from memtend.history.history import History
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


def still_gone(history: History, changes: Collection[Change]) -> list[Change]:
    """Those of the changes that deleted a file which has not come back."""
    gone = {change.id for change in history.deleted()} if changes else set()
    return [change for change in changes if change.id in gone]


def unseen_deletions(history: History) -> list[str]:
    """The entries that are gone, and whose deletion the person has not seen."""
    unseen = {change.id for change in history.unseen()}
    paths = (change.path for change in history.deleted() if change.id in unseen)
    return [path for path in paths if kind_of(path) == "entry"]
