"""The rolling log in `message.md`. Text there that is not one of its notes is never touched."""

import re
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from memtend.agent.unreadable import refusal_of, require_utf8
from memtend.base.characters import BOM, for_agent
from memtend.base.clock import MINUTE
from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry
from memtend.folder.handoff_notes import (
    ROLLED_NOTES,
    Note,
    find_notes,
    on_top,
    source_of,
    without_notes,
)
from memtend.folder.layout import HANDOFF, Kind
from memtend.history.agent_sessions import session_label
from memtend.history.records import Operation
from memtend.search.catalog import Catalog
from memtend.text.secrets import mask

if TYPE_CHECKING:
    from memtend.store.draft import Draft
    from memtend.store.store import Store

MAX_LENGTH = 20_000


KEPT_NOTES = 5


def write_note(stamped: str, author: str, session: str, fields: Mapping[str, str]) -> str:
    heading = " · ".join(filter(None, (stamped, author, session_label(session))))
    return f"## {heading}\n{write_fields(fields)}\n\n"


def write_fields(fields: Mapping[str, str]) -> str:
    """The fields as a Markdown list, without the empty ones."""
    listed = []
    for label, text in fields.items():
        lines = [line.rstrip() for line in for_agent(text).strip().splitlines() if line.strip()]
        if lines:
            # Indented, a heading would still look like one to a person or a model.
            value = "\n  ".join(re.sub(r"^(\s*)#(?=#* )", r"\1\\#", line) for line in lines)
            listed.append(f"- **{label}:** {value}")
    return "\n".join(listed)


def stamp(moment: float, precision: str = "seconds") -> str:
    return datetime.fromtimestamp(moment, UTC).astimezone().isoformat(" ", precision)


def is_ahead(moment: float) -> bool:
    """Whether only a wrong clock can have given this time."""
    return moment > time.time() + MINUTE


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise MemtendError(
            f"A note can be at most {MAX_LENGTH:,} characters long. Put the detail in an entry."
        )


def document(catalog: Catalog, kind: Kind) -> Entry | None:
    """The handoff or the journal, in whichever letter case it is named."""
    return next((each for each in catalog.documents() if each.kind == kind), None)


class Handoff(NamedTuple):
    """`notes` are last written first. `free_text` is all else there, last edited at `edited`."""

    path: str
    notes: list[Note]
    free_text: str
    edited: float


def read_handoff(store: "Store") -> Handoff:
    """As of the store's last catch-up."""
    file = document(store.catalog, "handoff")
    if file is None:
        return Handoff(HANDOFF, [], "", 0.0)
    if refusal := refusal_of(file):
        raise MemtendError(f"Cannot read {file.path}. {refusal}")
    text = store.catalog.body(file.path)
    notes = find_notes(text)
    free_text = without_notes(text, notes).strip(f"{BOM} \t\r\n")
    edited = file.modified
    if notes and free_text:
        by_hand = (each for each in store.history.of_entry(file.path) if each.action != "handoff")
        edited = next((each.after_modified_ns / 1e9 for each in by_hand), edited)
    return Handoff(file.path, _last_first(store, file.path, notes), free_text, edited)


def leave_handoff(store: "Store", *, did: str = "", changed: str = "", next: str = "") -> Operation:
    """Put a note on top. A session's second call replaces the fields it gives in its first."""
    check_length(did + changed + next)
    fields = {"Did": did, "Changed": changed, "Next": next}
    given = {label: mask(text) for label, text in fields.items() if text.strip()}
    if not given:
        raise MemtendError("A handoff needs some text: what you did, what changed or what is next.")
    # An MCP server that outlives its session, as after /clear, still goes by that one's id.
    has_ended = store.history.agent_sessions.get(store.session).ended
    session = "" if has_ended else session_label(store.session)

    def plan(draft: "Draft") -> None:
        file = document(draft.catalog, "handoff")
        path = file.path if file else HANDOFF
        text = require_utf8(path, draft.read(path) or "", "add to")
        notes = find_notes(text)
        own = [note for note in notes if session and note.session == session][:1]
        earlier = own[0].fields if own else {}
        new = write_note(
            stamp(time.time()), store.actor, session, dict.fromkeys(fields, "") | earlier | given
        )
        old = [note for note in notes if note not in own][KEPT_NOTES - 1 :]
        draft.write(path, on_top(without_notes(text, own + old), new))
        _archive(draft, text, old)
        draft.summary = f"leave a handoff in {path}"

    return store.perform("handoff", plan)


def _last_first(store: "Store", path: str, notes: list[Note]) -> list[Note]:
    """Notes go on top, so their places tell their order better than any clock.

    Only one that was put further down by other means goes by its date.
    """
    later = [note for note in notes[1:] if note.time > notes[0].time and not is_ahead(note.time)]
    if later:
        changes = (each for each in store.history.of_entry(path) if each.action == "handoff")
        left = next((store.history.text(each.after) for each in changes), "")
        placed = {(note.time, note.session) for note in find_notes(left)}
        later = [note for note in later if (note.time, note.session) not in placed]
    return sorted(later, key=lambda note: -note.time) + [n for n in notes if n not in later]


def _archive(draft: "Draft", text: str, notes: list[Note]) -> None:
    """Move notes to the archive, in one file a month so that each stays small."""
    by_month: dict[str, list[str]] = {}
    for note in notes:
        written = source_of(text, note)
        by_month.setdefault(written.removeprefix("## ")[:7], []).append(f"{written}\n\n")
    for month, rolled in by_month.items():
        path = f"{ROLLED_NOTES}{month}.markdown"
        header = f"---\nname: handoffs-{month}\ndescription: Earlier handoff notes\n---\n"
        earlier = require_utf8(path, draft.read(path) or header, "add to")
        draft.write(path, on_top(earlier, "".join(rolled)), incidental=True)
