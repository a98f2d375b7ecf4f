"""Which remote a store is synced with, and how far that has got."""

import json
from typing import NamedTuple

from memtend.history.history import History

SYNC_REPOSITORY = "sync.git"

_FACT = "sync"
_FAILURE = "sync-failure"


class Conflict(NamedTuple):
    """Our text is in the file `copy`, or in the line of `path` whose digest is `line`."""

    path: str
    copy: str = ""
    line: str = ""


class Progress(NamedTuple):
    """How far a sync had got under an earlier remote or name. See `SyncState` for the fields."""

    merged: str
    offered: str
    behind: dict[str, str]


class SyncState(NamedTuple):
    """`merged` is the remote's last commit that the folder took in.

    `offered` was pushed on top of it, and may or may not have arrived. `behind` has the files that
    could not take part, each with the git blob that it last had in common with the remote, if any.
    """

    remote: str
    name: str
    merged: str
    offered: str
    behind: dict[str, str]
    conflicts: list[Conflict]
    former: tuple[Progress, ...] = ()


class Failure(NamedTuple):
    """Why a background sync failed. The next one that succeeds clears it."""

    time: float
    message: str


def read_state(history: History) -> SyncState | None:
    if (saved := history.fact(_FACT)) is None:
        return None
    state = SyncState(**json.loads(saved))
    return state._replace(
        conflicts=[Conflict(*each) for each in state.conflicts],
        former=tuple(Progress(*each) for each in state.former),
    )


def write_state(history: History, state: SyncState) -> None:
    history.set_fact(_FACT, json.dumps(state._asdict()))


def clear_state(history: History) -> None:
    with history.database.transaction():
        history.clear_fact(_FACT)
        history.clear_fact(_FAILURE)


def read_failure(history: History) -> Failure | None:
    fields = json.loads(history.fact(_FAILURE) or "null")
    return Failure(*fields) if fields else None


def write_failure(history: History, failure: Failure | None) -> None:
    history.set_fact(_FAILURE, json.dumps(failure))
