"""What the handoff and the journal share, and writing a note as `folder.notes` reads it."""

import re
import time
from collections.abc import Mapping
from datetime import datetime

from memtend.base.characters import printable
from memtend.base.clock import MINUTE
from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry
from memtend.folder.layout import Kind
from memtend.history.agent_sessions import session_label
from memtend.search.catalog import Catalog

MAX_LENGTH = 20_000


def write_note(stamped: str, author: str, session: str, fields: Mapping[str, str]) -> str:
    heading = " · ".join(filter(None, (stamped, author, session_label(session))))
    return f"## {heading}\n{write_fields(fields)}\n\n"


def write_fields(fields: Mapping[str, str]) -> str:
    """The fields as a Markdown list, without the empty ones."""
    listed = []
    for label, text in fields.items():
        lines = [line.rstrip() for line in printable(text).strip().splitlines() if line.strip()]
        if lines:
            # Indented, a heading would still look like one to a person or a model.
            value = "\n  ".join(re.sub(r"^(\s*)#(?=#* )", r"\1\\#", line) for line in lines)
            listed.append(f"- **{label}:** {value}")
    return "\n".join(listed)


def stamp(moment: float, precision: str = "seconds") -> str:
    return datetime.fromtimestamp(moment).astimezone().isoformat(" ", precision)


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
