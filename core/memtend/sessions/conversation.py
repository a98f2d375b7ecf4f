"""A session: what describes it, and its transcript in one shape for all clients, or as text."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import Literal, NamedTuple

from memtend.base.clock import local_time

# `person` is only what someone typed. `machine` is text that a program put in their place.
Role = Literal["person", "agent", "tool", "machine"]

_SHELLS = (
    *("bash", "powershell"),
    *("shell", "shell_command", "local_shell", "exec_command"),
    "run_shell_command",
)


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


class Turn(NamedTuple):
    """`uuid` names the record that it came from.

    For a tool call, `text` is its command or subject, `files` are those it wrote, and `error`
    is the start of what it said if it failed.
    """

    role: Role
    text: str
    time: float = 0.0
    uuid: str = ""
    tool: str = ""
    files: tuple[str, ...] = ()
    error: str = ""

    @property
    def is_command(self) -> bool:
        return self.tool.lower() in _SHELLS and bool(self.text.strip())


class Conversation(NamedTuple):
    """A subagent's has a `session` of its own, its `parent` session, and its type as `agent`.

    `title` is the client's own, if it gave one. `skipped` counts, by cause, the records that
    could not be understood. `headless` means that a script ran the client.
    """

    session: str
    client: str
    cwd: str
    turns: list[Turn]
    started: float = 0.0
    ended: float = 0.0
    title: str = ""
    parent: str = ""
    agent: str = ""
    skipped: Mapping[str, int] = {}
    headless: bool = False

    @property
    def files(self) -> list[str]:
        """Those written, in the order first touched."""
        return list(dict.fromkeys(file for turn in self.turns for file in turn.files))


class Exchange(NamedTuple):
    """A prompt, with the turns since the last one and those up to the next."""

    before: list[Turn]
    prompt: Turn
    after: list[Turn]


def exchanges_of(turns: list[Turn]) -> list[Exchange]:
    places = [place for place, turn in enumerate(turns) if turn.role == "person"]
    between = [turns[start + 1 : end] for start, end in pairwise([-1, *places, len(turns)])]
    return list(map(Exchange, between, (turns[place] for place in places), between[1:]))


def facts_of(info: SessionInfo) -> str:
    role = f"subagent of {info.parent}" if info.parent else info.kind
    return " · ".join(filter(None, (info.client, role, local_time(info.started), info.project)))


def speaker_of(turn: Turn) -> str:
    return turn.tool or turn.role


def words_of(turn: Turn) -> str:
    said = turn.text or ", ".join(turn.files)
    return f"{said}\nFailed: {turn.error}" if turn.error else said
