"""A session in plain text, for a terminal or a model."""

from memtend.base.clock import local_time
from memtend.sessions.conversation import Turn
from memtend.sessions.keeping.records import SessionInfo


def facts_of(info: SessionInfo) -> str:
    role = f"subagent of {info.parent}" if info.parent else info.kind
    return " · ".join(filter(None, (info.client, role, local_time(info.started), info.project)))


def speaker_of(turn: Turn) -> str:
    return turn.tool or turn.role


def words_of(turn: Turn) -> str:
    said = turn.text or ", ".join(turn.files)
    return f"{said}\nFailed: {turn.error}" if turn.error else said
