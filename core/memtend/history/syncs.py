"""Which remote a store is synced with, and how far that has got."""

import json
from typing import NamedTuple

from memtend.base.characters import encode, split_lines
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


def unsettled_conflicts(history: History, state: SyncState | None) -> list[Conflict]:
    return [each for each in state.conflicts if _is_open(history, each)] if state else []


def line_digest(line: str) -> str:
    from hashlib import sha256  # Hooks read the state, and have no time for this.

    return sha256(encode(line.strip("\ufeff \t\r\n"))).hexdigest()[:16]


def line_in(text: str, digest: str) -> str | None:
    return next((line for line in split_lines(text) if line_digest(line) == digest), None)


def _is_open(history: History, conflict: Conflict) -> bool:
    """A conflict is settled once one of its two files is gone, or its line is."""
    text = history.current_text(conflict.path)
    if conflict.copy:
        return text is not None and history.heads.get(conflict.copy).present
    return line_in(text or "", conflict.line) is not None
