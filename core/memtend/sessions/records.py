"""What the archive hands out."""

from collections import Counter
from typing import NamedTuple


class SessionInfo(NamedTuple):
    """`session` is the client's id. A further, different transcript with that id is `ID~2`.

    `kind` is its class, `files` are those it wrote, and `size` is its transcript's, in bytes.
    A subagent's has a `parent` and an `agent` type.
    """

    session: str
    client: str
    project: str
    cwd: str
    title: str
    kind: str
    started: float
    ended: float
    files: tuple[str, ...] = ()
    parent: str = ""
    agent: str = ""
    prompts: int = 0
    size: int = 0


class ImportReport(NamedTuple):
    """`sessions` are new or have grown, and `unchanged` counts the files that added nothing.

    `skipped` counts the files left out, and `records` the records that were kept but not
    understood, both by cause. `problems` has a message for each file that could not be read.
    `expired` counts the sessions that the retention removed.
    """

    sessions: list[str]
    unchanged: int
    skipped: Counter[str]
    records: Counter[str]
    problems: list[str]
    expired: int
