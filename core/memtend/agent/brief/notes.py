"""The sections of a brief that pass on notes: handoff, journal, audit trail and instructions."""

from functools import partial
from itertools import takewhile

from memtend.agent.auto_notes import FILES, pending_notes
from memtend.agent.brief.budget import MAX_ITEMS, Item, Part, excerpts, whole_items
from memtend.agent.brief.request import BriefRequest
from memtend.agent.handoff import Handoff, is_ahead, read_handoff, write_fields
from memtend.agent.instructions import is_plain_layout, standing_instructions
from memtend.agent.journal import latest_observations
from memtend.agent.tiers import ALWAYS, AT_START
from memtend.audit.notes import waiting_notes
from memtend.base.characters import shortened
from memtend.base.clock import HOUR, long_age
from memtend.base.errors import MemtendError
from memtend.base.settings import AUDIT_ENABLED, mistakes
from memtend.folder.handoff_notes import Note
from memtend.folder.layout import HANDOFF, JOURNAL
from memtend.history.agent_sessions import session_label
from memtend.sweep.relative_dates import dated_text

AUDIT_NOTES = "Notes for you"
_GIST = 120
_OBSERVATIONS = 3
_MOST_NOTES = 3
# Assumed of a session that no hook has seen.
_SESSION_LENGTH = 8 * HOUR


def instructions(request: BriefRequest) -> Part:
    plain = is_plain_layout(request.index.path if request.index else None)
    text = standing_instructions(
        plain=plain, taught=request.client_loads_index, tool=request.store.catalog.owner.name
    )
    items = [Item("`memtend prompt`", text)] if text else []
    return Part(ALWAYS, "Keeping this memory", 4, partial(excerpts, items))


def journal(request: BriefRequest) -> Part:
    items = [
        Item(JOURNAL, f"- {long_age(moment)}: {text}")
        for moment, text in latest_observations(request.store, _OBSERVATIONS)
    ]
    return Part(AT_START, f"Your notes on yourself ({JOURNAL})", 2, partial(excerpts, items))


def handoff(request: BriefRequest) -> Part:
    try:
        log = read_handoff(request.store)
    except MemtendError as error:
        return Part(AT_START, "Handoff", 4, partial(excerpts, [Item(HANDOFF, str(error))]))
    starts = {
        session_label(each.session): each.started
        for each in request.store.history.agent_sessions.recent(50)
    }
    current = _current(log.notes, starts)
    dated = [(note.time, _text(note)) for note in current]
    if log.free_text and not _is_followed_up(log, starts):
        newer = takewhile(lambda note: note.time >= int(log.edited), current)
        dated.insert(len(list(newer)), (int(log.edited), log.free_text))
    items = [
        Item(log.path, f"{log.path} ({_age(moment)}):\n{dated_text(text, moment)}")
        for moment, text in dated
    ]
    if len(dated) < len(log.notes) + bool(log.free_text):
        items.append(Item(log.path, f"Earlier notes are in {log.path}."))
    return Part(AT_START, "Handoff", 4, partial(excerpts, items, separator="\n\n"))


def automatic(request: BriefRequest) -> Part:
    """The latest note, and the latest of a session that changed files."""
    notes = pending_notes(request.store)
    if request.source == "resume":
        notes = [note for note in notes if note.session != session_label(request.session)]
    with_files = [note for note in notes if f"\n- **{FILES}:**" in f"\n{note.text}"]
    items = [
        Item("`memtend handoff`", f"Automatic note ({long_age(note.time)}):\n{note.text}")
        for note in dict.fromkeys(notes[:1] + with_files[:1])
    ]

    title = "Sessions that left no handoff"
    return Part(AT_START, title, 2, partial(excerpts, items, separator="\n\n"))


def audit_notes(request: BriefRequest) -> Part:
    items = []
    for key, record, text in waiting_notes(request.store, request.agent) if _is_auditing() else ():
        top = f"- From {shortened(record.agent, 40)}, {long_age(record.time)}:"
        gist = f"{top} {shortened(text, _GIST)} [`memtend audit show {record.reference}`]"
        items.append(Item(key, f"{top} {text}", gist))
    return Part(AT_START, AUDIT_NOTES, 4, partial(whole_items, items[:MAX_ITEMS]))


def audit_reminder(request: BriefRequest) -> Part:
    name = f", as agent {shortened(request.agent, 40)}" if request.agent else ""
    text = (
        "When you choose between options or have a note for another agent, "
        f"call `audit` (or `memtend audit add`){name}."
    )
    items = [Item("`memtend audit add`", text)] if _is_auditing() else []
    return Part(AT_START, "Audit trail", 5, partial(whole_items, items))


def _current(notes: list[Note], starts: dict[str, float]) -> list[Note]:
    """The newest, those left while its session ran, and the last that says what is next."""
    if not notes:
        return []
    newest = notes[0]
    started = starts.get(newest.session, newest.time - _SESSION_LENGTH)
    alongside = (note for note in notes[1:_MOST_NOTES] if int(started) <= note.time <= newest.time)
    current = [newest, *alongside]
    planning = [note for note in notes if note.fields.get("Next")]
    return current + [note for note in planning[:1] if note not in current]


def _is_followed_up(log: Handoff, starts: dict[str, float]) -> bool:
    """Whether a session that was given the free text has since said what is next."""
    return any(
        starts.get(note.session, 0.0) > log.edited and note.fields.get("Next") for note in log.notes
    )


def _age(moment: float) -> str:
    return "dated in the future" if is_ahead(moment) else long_age(moment)


def _text(note: Note) -> str:
    """What is next goes first, since a long note loses its end."""
    return write_fields({"Next": ""} | note.fields)


def _is_auditing() -> bool:
    return not any(each.stops_keeping for each in mistakes()) and AUDIT_ENABLED.read()
