"""What Live says under a change: whether the agent was told, or that it goes against the person."""

import time
from collections.abc import Mapping
from typing import NamedTuple

from memtend.base.clock import HOUR
from memtend.history.news import Notice
from memtend.history.outcomes import statuses
from memtend.store.store import Store

_RECENT_NOTICES = 300


class Remark(NamedTuple):
    """`short` is for a narrow pane."""

    text: str
    short: str
    style: str = "$text-muted"


class Remarks(NamedTuple):
    """`notices` are those that are no change to a file, newest first."""

    on_changes: Mapping[int, Remark] = {}
    on_notices: Mapping[int, Remark] = {}
    notices: tuple[Notice, ...] = ()
    breached: tuple[str, ...] = ()


_STATUSES = {
    "waiting": Remark("waiting for the agent", "waiting", "$warning"),
    "told": Remark("the agent has been told", "told"),
}
_BREACH = Remark("! it is locked", "! locked", "$error")


def read_remarks(store: Store) -> Remarks:
    history = store.history
    if not (notices := history.news.recent(_RECENT_NOTICES)):
        return Remarks()
    found, lately = statuses(history, notices), time.time() - HOUR
    on_notices = {
        notice.id: _STATUSES[status]
        for notice in notices
        if (status := found.get(notice.id)) and (status == "waiting" or notice.time > lately)
    }
    # An operation's id is that of its first change.
    on_changes = {n.operation: on_notices[n.id] for n in notices if n.id in on_notices}
    breached, on_breaches = _breaches(store)
    standing = tuple(notice for notice in notices if notice.path)
    return Remarks(on_changes | _write_backs(store) | on_breaches, on_notices, standing, breached)


def _write_backs(store: Store) -> dict[int, Remark]:
    if not store.history.unseen(1):
        return {}
    from memtend.history.write_backs import standing_write_backs

    return {
        change.id: Remark(f"! wrote back what you {it.verb}", "! written back", "$warning")
        for change, it in standing_write_backs(store.history).items()
    }


def _breaches(store: Store) -> tuple[tuple[str, ...], dict[int, Remark]]:
    if not store.history.locks.all():
        return (), {}
    from memtend.store.locks import breaches

    found = breaches(store)
    changed = (each.path for each in found if each.path == each.lock.path)
    latest = (change for path in changed for change in store.history.of_entry(path, 1))
    remarks = {change.id: _BREACH for change in latest if not change.is_decision}
    return tuple(each.lock.path for each in found), remarks
