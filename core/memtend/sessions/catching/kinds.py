"""What can be caught from a conversation."""

from typing import NamedTuple

# Each kind, and the type of entry that it is saved as.
KINDS = {
    "decision": "project",
    "commitment": "project",
    "insight": "project",
    "learning": "project",
    "cross-agent": "project",
    "gap": "project",
    "correction": "feedback",
    "pattern": "feedback",
    "workflow": "feedback",
}


# In a catch's text, what introduces the agent's move that the person was answering.
IN_REPLY_TO = " (In reply to: "


class Catch(NamedTuple):
    """A proposed memory. `text` makes sense alone, and `confidence` is from 0 to 1.

    `time`, `session` and `uuid` say where it came from, `passage` is what was said there, and
    `why` is the reason that was given, if any.
    """

    kind: str
    text: str
    confidence: float
    time: float
    session: str
    uuid: str
    passage: str
    entities: tuple[str, ...] = ()
    why: str = ""
