"""The text that a piece of evidence points to."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from memtend.audit.trail import read_record
from memtend.base.errors import MemtendError
from memtend.base.git import git
from memtend.store.store import Store
from memtend.text.secrets import mask

Source = Literal["session", "audit", "entry", "commit"]
PatternKind = Literal["correction", "decision", "commands", "error"]
# Only the first is still looked for. Earlier reports hold the others.
GapKind = Literal["ignored-rule", "missing-entry", "missing-notes", "overdue"]
# In the order in which they are reported. Only a model claims the other kinds.
FOUND_BY_RULES: tuple[PatternKind, ...] = ("error", "correction")

# How many sessions make a pattern.
FEWEST_SESSIONS = 3


_SUMMARY = ("--stat=72,40,50", "--format=%s%n%n%an, %ad%n%n%b", "--date=iso", "--no-color")


@dataclass(frozen=True)
class Evidence:
    """A quote, and a reference by which its source can be opened.

    `reference` is `<session>#<uuid>`, an audit record's `<day>/<file>`, an entry's path or a
    commit's hash. `quote` is short, and masked.
    """

    source: Source
    reference: str
    time: float
    quote: str
    session: str = ""


@dataclass(frozen=True)
class Pattern:
    """The same thing in three or more sessions. `steps` are the commands of a sequence."""

    kind: PatternKind
    text: str
    confidence: float
    evidence: tuple[Evidence, ...]
    steps: tuple[str, ...] = ()
    by_model: bool = False


@dataclass(frozen=True)
class Gap:
    """Where memory falls short. `entry` is the one concerned, if any.

    `subject` is what else it is about, which stays the same while its text changes.
    """

    kind: GapKind
    text: str
    evidence: tuple[Evidence, ...]
    entry: str = ""
    subject: str = ""


@dataclass(frozen=True)
class Remark:
    """A model's own prose."""

    text: str
    evidence: tuple[Evidence, ...]


def sessions_in(evidence: Iterable[Evidence]) -> int:
    """How many sessions it comes from. A record that names none counts as one of its own."""
    spoken = (each for each in evidence if each.source in ("session", "audit"))
    return len({each.session or each.reference for each in spoken})


def read_evidence(store: Store, piece: Evidence) -> str:
    """A record, an entry or a commit's summary, masked. Sessions are read from their archive."""
    if piece.source == "audit":
        return read_record(store, piece.reference)
    if piece.source == "commit":
        safely = ("--no-ext-diff", "--no-textconv", "--end-of-options")
        return mask(git(store.project, "show", *_SUMMARY, *safely, piece.reference, "--"))
    if (text := store.history.current_text(piece.reference)) is None:
        raise MemtendError(f"{piece.reference} is no longer in memory.")
    return mask(text)
