"""The ways between an entry and the sessions: where it came from, and which still hold it."""

import json
import re
from itertools import chain
from typing import NamedTuple

from memtend.base.characters import encode
from memtend.base.errors import MemtendError
from memtend.folder.header import read_header
from memtend.sessions.archive import Sessions
from memtend.sessions.conversation import Conversation, SessionInfo, Turn
from memtend.store.store import Store

_SAMPLES = 4
_SAMPLE_LENGTH = 80
# A shorter stretch of text turns up anywhere.
_SHORTEST_SAMPLE = 16


class Source(NamedTuple):
    """`uuid` is empty if only the session is known."""

    session: str
    uuid: str


def source_of(store: Store, path: str) -> Source | None:
    """The moment in a kept session that an entry came from."""
    header = read_header(store.read(path))
    if not Sessions.exists():
        return None
    with Sessions.open() as sessions:
        session, _, uuid = header.get("source").partition("#")
        if sessions.register.get(session):
            return Source(session, uuid)
        changes = store.log(path)[::-1]
        leads = [(header.get("originSessionId"), changes[0].time)] if changes else []
        leads += [(change.session, change.time) for change in changes]
        for session, time in leads:
            if sessions.register.get(session):
                return _writing_of(sessions, session, path, time)
    return None


def position_of(conversation: Conversation, uuid: str) -> int:
    """The number of the first turn that comes from that record."""
    for number, turn in enumerate(conversation.turns):
        if turn.uuid == uuid:
            return number
    raise MemtendError(f"Session {conversation.session} has no record '{uuid}'.")


def sessions_holding(store: Store, path: str) -> list[SessionInfo]:
    """The kept sessions whose bytes hold a long line of the entry's first or last version."""
    if not Sessions.exists():
        return []
    versions = [change.after for change in store.history.of_entry(path) if change.after]
    texts = map(store.history.text, {*versions[:1], *versions[-1:]})
    if not (samples := {sample for text in texts for sample in _samples(text)}):
        return []
    with Sessions.open() as sessions:
        return [info for info in sessions.list() if _holds(sessions, info.session, samples)]


def _writing_of(sessions: Sessions, session: str, path: str, time: float) -> Source:
    """The call that wrote the file, also a subagent's. Or else the last turn before `time`."""

    def writes_it(turn: Turn) -> bool:
        return any(file.replace("\\", "/").endswith(f"/{path}") for file in turn.files)

    conversation = sessions.conversation(session)
    others = (info.session for info in sessions.register.family(session) if info.session != session)
    for each in chain([conversation], map(sessions.conversation, others)):
        if call := next(filter(writes_it, each.turns), None):
            return Source(each.session, call.uuid)
    earlier = [turn.uuid for turn in conversation.turns if turn.time <= time]
    return Source(session, earlier[-1] if earlier else "")


def _samples(text: str) -> set[bytes]:
    """Long pieces of the text to search transcripts for, both as they are and as JSON has them.

    They hold no quote, backslash or control character, which each level of JSON would escape again.
    """
    header = read_header(text)
    prose = f"{header.get('description')}\n{header.body}"
    pieces = [piece.strip() for piece in re.split(r'["\\\x00-\x1f]', prose)]
    longest = sorted(pieces, key=len, reverse=True)[:_SAMPLES]
    chosen = [piece[:_SAMPLE_LENGTH] for piece in longest if len(encode(piece)) >= _SHORTEST_SAMPLE]
    return {encode(form) for piece in chosen for form in (piece, json.dumps(piece)[1:-1])}


def _holds(sessions: Sessions, session: str, samples: set[bytes]) -> bool:
    overlap = max(map(len, samples))
    window = b""
    for chunk in sessions.export(session):
        window = window[-overlap:] + chunk
        if any(sample in window for sample in samples):
            return True
    return False
