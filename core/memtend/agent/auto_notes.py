"""Plain notes on sessions that left no handoff.

They quote the conversation, so they are kept outside the memory folder, which may be shared.
"""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtend.agent.handoff import document, is_ahead, stamp, write_fields, write_note
from memtend.base.characters import decode, encode, one_line, shortened
from memtend.base.clock import MINUTE
from memtend.base.files import replace_file
from memtend.folder.handoff_notes import find_notes, read_stamp
from memtend.history.agent_sessions import (
    NOTES_FOLDER,
    OPENING_LENGTH,
    AgentSession,
    note_file,
    session_label,
)
from memtend.text.secrets import mask

if TYPE_CHECKING:
    from memtend.store.store import Store

MAX_NOTES = 20
FILES = "Files touched"

# A session that has been silent for this long may never report its end.
_ABANDONED_AFTER = 10 * MINUTE
# A handoff covers the rest of the turn that it was left in, and a goodbye.
_COVERS = 10 * MINUTE
_SHORTEST_TASK = 25
_QUOTED = 300
_FILES_NAMED = 8


class AutoNote(NamedTuple):
    """`text` is a Markdown list of what is known."""

    time: float
    session: str
    text: str


class _HandedOff(NamedTuple):
    """`started` is when the session began, or `time` if no hook has seen that session."""

    time: float
    started: float
    session: str


def note_unfinished(store: "Store", leaving: str) -> None:
    """Write the notes that are due: on `leaving`, and on others that ended or fell silent."""
    with store.lock.transaction():
        for session in _due(store, _recent_sessions(store), _written(store), leaving):
            note = write_note(
                _stamp_of(session), "automatic", session.session, _fields(store, session)
            )
            replace_file(note_file(store.home, session.session), encode(note))
        for old in _newest_first(_written(store))[MAX_NOTES:]:
            note_file(store.home, old.session).unlink(missing_ok=True)


def pending_notes(store: "Store") -> list[AutoNote]:
    """The notes that no real handoff has followed, newest first. Writes nothing."""
    sessions = _recent_sessions(store)
    notes = _written(store)
    for session in _due(store, sessions, notes):
        label = session_label(session.session)
        notes[label] = AutoNote(session.active, label, write_fields(_fields(store, session)))
    handoffs = _handoffs(store, sessions)
    return [
        note
        for note in _newest_first(notes)[:MAX_NOTES]
        if not any(_replaces(handoff, note) for handoff in handoffs)
    ]


def _replaces(handoff: _HandedOff, note: AutoNote) -> bool:
    """Whether the handoff makes the note needless. A session that ran alongside never saw it."""
    if handoff.session == note.session:
        return handoff.time > note.time - _COVERS
    return handoff.started > note.time


def _due(
    store: "Store",
    sessions: Mapping[str, AgentSession],
    written: Mapping[str, AutoNote],
    leaving: str = "",
) -> list[AgentSession]:
    """The sessions that need a note: the one that is `leaving`, and those that are over."""
    handoffs = _handoffs(store, sessions)

    def is_over(session: AgentSession) -> bool:
        return bool(session.ended) or time.time() - session.active > _ABANDONED_AFTER

    def is_noted(session: AgentSession) -> bool:
        note = written.get(session_label(session.session))
        return note is not None and note.time == read_stamp(_stamp_of(session))

    return [
        session
        for session in sessions.values()
        if (session.session == leaving or (is_over(session) and not is_noted(session)))
        and not _is_trivial(session)
        and not any(_covers(handoff, session) for handoff in handoffs)
    ]


def _covers(handoff: _HandedOff, session: AgentSession) -> bool:
    """Whether the session left this handoff near its end. One of no known session goes by time."""
    is_own = handoff.session in ("", session_label(session.session))
    return is_own and handoff.time >= max(session.started, session.active - _COVERS)


def _stamp_of(session: AgentSession) -> str:
    return stamp(session.active, "microseconds")


def _is_trivial(session: AgentSession) -> bool:
    return not session.files and session.prompts < 2 and len(session.request) < _SHORTEST_TASK


def _recent_sessions(store: "Store") -> dict[str, AgentSession]:
    return {session.session: session for session in store.history.agent_sessions.recent(MAX_NOTES)}


def _handoffs(store: "Store", sessions: Mapping[str, AgentSession]) -> list[_HandedOff]:
    file = document(store.catalog, "handoff")
    if file is None or not store.catalog.body(file.path).strip():
        return []
    handoffs = []
    for change in store.history.of_entry(file.path, MAX_NOTES):
        moment = change.after_modified_ns / 1e9
        session = sessions.get(change.session)
        if session and not 0 < session.ended < moment:
            handoffs.append(_HandedOff(moment, session.started, session_label(session.session)))
        else:
            handoffs.append(_HandedOff(moment, moment, ""))
    return [handoff for handoff in handoffs if not is_ahead(handoff.time)]


def _fields(store: "Store", session: AgentSession) -> dict[str, str]:
    from memtend.sessions.titles import plan_heading, task_in

    files = [_relative(Path(file), store.project) for file in session.files[-_FILES_NAMED:]]
    unnamed = len(session.files) - len(files)
    opening = session.opening
    if len(opening) == OPENING_LENGTH:
        opening = opening.rpartition(" ")[0]  # Its last word may be half a secret.
    task = shortened(task_in([opening]), _QUOTED)
    is_same_task = bool(task) and task == shortened(task_in([session.request]), _QUOTED)
    # A plan is long, and its heading says more than its first lines do.
    is_plan = is_same_task and bool(plan_heading(session.request))
    return {
        "Task": _start_of(session.request) if is_same_task and not is_plan else task,
        "Last request": "" if is_same_task else _start_of(session.request),
        "Last reply": _end_of(session.reply),
        FILES: mask(one_line(", ".join(files))) + (f" and {unnamed} more" if unnamed else ""),
    }


def _relative(file: Path, project: Path) -> str:
    return (file.relative_to(project) if file.is_relative_to(project) else file).as_posix()


def _start_of(said: str) -> str:
    """Masked before it is cut, since half a secret would go unrecognised."""
    return shortened(one_line(mask(said)), _QUOTED)


def _end_of(said: str) -> str:
    """A reply ends with how things stand, and with what is left to do."""
    text = one_line(mask(said))
    if len(text) <= _QUOTED:
        return text
    end = text[1 - _QUOTED :]
    return "…" + (end.partition(" ")[2] or end)


def _written(store: "Store") -> dict[str, AutoNote]:
    notes = {}
    for file in (store.home / NOTES_FOLDER).glob("*.md"):
        try:
            found = find_notes(decode(file.read_bytes()))
        except OSError:
            continue  # Another session's hook has just removed it.
        for note in found[:1]:
            notes[file.stem] = AutoNote(note.time, file.stem, write_fields(note.fields))
    return notes


def _newest_first(notes: Mapping[str, AutoNote]) -> list[AutoNote]:
    return sorted(notes.values(), reverse=True)
