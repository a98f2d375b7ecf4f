"""The text that a piece of evidence points to."""

from memtend.base.errors import MemtendError
from memtend.base.git import git
from memtend.learning.audit.reading import read_record
from memtend.learning.observations import Evidence
from memtend.store.store import Store
from memtend.text.secrets import mask

_SUMMARY = ("--stat=72,40,50", "--format=%s%n%n%an, %ad%n%n%b", "--date=iso", "--no-color")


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
