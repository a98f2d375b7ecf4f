"""The net effect of what the person did since a listener last heard: what was undone is no news."""

from itertools import groupby
from typing import Literal, NamedTuple

from memtend.folder.layout import is_archived, kind_of
from memtend.history.history import History
from memtend.history.news import Notice
from memtend.history.records import Change

Verb = Literal[
    "pruned", "edited", "doubted", "locked", "added", "archived", "renamed", "unlocked", "trusted",
    "moved",
]  # fmt: skip
Status = Literal["waiting", "told"]

_STANDING: dict[str, tuple[str, Verb]] = {
    "doubt": ("doubt", "doubted"),
    "trust": ("doubt", "trusted"),
    "lock": ("lock", "locked"),
    "unlock": ("lock", "unlocked"),
}


class Outcome(NamedTuple):
    """What became of one file. `origin` is its earlier path, and `changes` are oldest first."""

    verb: Verb
    path: str
    notices: frozenset[int]
    origin: str = ""
    changes: tuple[Change, ...] = ()


def outcomes(history: History, notices: list[Notice]) -> list[Outcome]:
    """The latest first."""
    found = [*_of_changes(history, notices), *_of_standing(history, notices)]
    return sorted(found, key=lambda outcome: -max(outcome.notices))


def statuses(history: History, notices: list[Notice]) -> dict[int, Status]:
    """By their ids. One that no running session needs, and none was told of, has no status."""
    found: dict[int, Status] = {notice.id: "told" for notice in notices if notice.told}
    for heard in history.news.places():
        for outcome in outcomes(history, history.news.after(heard)):
            found |= dict.fromkeys(outcome.notices, "waiting")
    return found


def _of_changes(history: History, notices: list[Notice]) -> list[Outcome]:
    files: list[list[Change]] = []
    at: dict[str, list[Change]] = {}
    notice_of = {notice.operation: notice.id for notice in notices if notice.kind == "change"}
    for change in (each for operation in notice_of for each in _meant(history, operation)):
        if change.is_decision and kind_of(change.path) != "journal":
            if not (changes := at.pop(change.moved_from or change.path, [])):
                files.append(changes)
            changes.append(change)
            at[change.path] = changes
    return [
        Outcome(
            verb,
            changes[-1].path,
            frozenset(notice_of[change.operation] for change in changes),
            changes[0].moved_from or changes[0].path,
            tuple(changes),
        )
        for changes in files
        if (verb := _verb(history, changes[0], changes[-1]))
    ]


def _meant(history: History, operation: int) -> list[Change]:
    """An index line that only follows its entry goes without saying."""
    changes = history.of_operation(operation)
    return [change for change in changes if not change.incidental] or changes


def _verb(history: History, first: Change, last: Change) -> Verb | None:
    origin = first.moved_from or first.path
    was_in_sight = first.before is not None and not is_archived(origin)
    if last.after is None or is_archived(last.path):
        if not was_in_sight:
            return None
        return "archived" if last.after else "moved" if _is_transfer(history, last) else "pruned"
    if not was_in_sight:
        return "added"
    if first.before != last.after:
        return "edited"
    return "renamed" if origin != last.path else None


def _is_transfer(history: History, change: Change) -> bool:
    sql = "SELECT 1 FROM undo_steps WHERE ? IN (operation, latest) AND pair NOT NULL"
    return bool(history.database.value(sql, change.operation))


def _of_standing(history: History, notices: list[Notice]) -> list[Outcome]:
    """Notices of one matter alternate, so they cancel out if the first and the last differ."""

    def matter(notice: Notice) -> tuple[str, str]:
        return notice.path, _STANDING[notice.kind][0]

    found = []
    standing = sorted((notice for notice in notices if notice.kind in _STANDING), key=matter)
    for (path, _), group in groupby(standing, matter):
        said = list(group)
        is_in_sight = history.heads.get(path).present and not is_archived(path)
        if is_in_sight and said[0].kind == said[-1].kind:
            found.append(Outcome(_STANDING[said[-1].kind][1], path, frozenset([said[-1].id])))
    return found
