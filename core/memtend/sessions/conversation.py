"""A transcript of any client, read into one shape, and as plain text."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from memtend.base.clock import local_time
from memtend.sessions.records import SessionInfo

# `person` is only what someone typed. `machine` is text that a program put in their place.
Role = Literal["person", "agent", "tool", "machine"]

_SHELLS = (
    *("bash", "powershell"),
    *("shell", "shell_command", "local_shell", "exec_command"),
    "run_shell_command",
)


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


def facts_of(info: SessionInfo) -> str:
    role = f"subagent of {info.parent}" if info.parent else info.kind
    return " · ".join(filter(None, (info.client, role, local_time(info.started), info.project)))


def speaker_of(turn: Turn) -> str:
    return turn.tool or turn.role


def words_of(turn: Turn) -> str:
    said = turn.text or ", ".join(turn.files)
    return f"{said}\nFailed: {turn.error}" if turn.error else said
