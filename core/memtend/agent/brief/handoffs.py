"""Where the last sessions left off. Automatic notes come after real ones, never instead."""

from functools import partial
from itertools import takewhile

from memtend.agent.auto_notes import FILES, pending_notes
from memtend.agent.brief.fitting import Item, Part, excerpts
from memtend.agent.brief.occasion import Occasion
from memtend.agent.handoff import Handoff, read_handoff
from memtend.agent.notes import is_ahead, write_fields
from memtend.agent.tiers import AT_START
from memtend.base.clock import HOUR, long_age
from memtend.base.errors import MemtendError
from memtend.folder.handoff_notes import Note
from memtend.folder.layout import HANDOFF
from memtend.history.agent_sessions import session_label
from memtend.sweep.relative_dates import dated_text

_MOST_NOTES = 3
# Assumed of a session that no hook has seen.
_SESSION_LENGTH = 8 * HOUR


def handoff(occasion: Occasion) -> Part:
    try:
        log = read_handoff(occasion.store)
    except MemtendError as error:
        return Part(AT_START, "Handoff", 4, partial(excerpts, [Item(HANDOFF, str(error))]))
    starts = {
        session_label(visit.session): visit.started
        for visit in occasion.store.history.visits.recent(50)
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


def automatic(occasion: Occasion) -> Part:
    """The latest note, and the latest of a session that changed files."""
    notes = pending_notes(occasion.store)
    if occasion.source == "resume":
        notes = [note for note in notes if note.session != session_label(occasion.session)]
    with_files = [note for note in notes if f"\n- **{FILES}:**" in f"\n{note.text}"]
    items = [
        Item("`memtend handoff`", f"Automatic note ({long_age(note.time)}):\n{note.text}")
        for note in dict.fromkeys(notes[:1] + with_files[:1])
    ]

    title = "Sessions that left no handoff"
    return Part(AT_START, title, 2, partial(excerpts, items, separator="\n\n"))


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
