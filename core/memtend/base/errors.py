"""Every failure that memtend expects. Each message gives the cause and the way out."""

from collections.abc import Sequence
from pathlib import Path


class MemtendError(Exception):
    """Something could not be done; the message is fit to show to the user."""


class NoStoreError(MemtendError):
    """There is no memory folder where one was looked for; `default` is where one would go.

    `way_out` says how to make it, if it is not a project's own.
    """

    def __init__(self, looked: Sequence[str], default: Path, way_out: str = "") -> None:
        listed = "".join(f"\n  {folder}" for folder in looked)
        super().__init__(f"There is no memory folder at:{listed}")
        self.default = default
        self.way_out = way_out


class UnwritableError(MemtendError):
    """A database cannot be opened or written: its disk is full, or the folder is closed to us."""


class EntryNotFoundError(MemtendError):
    """No entry or version goes by that name. `reference` is the name, if it was an entry's."""

    def __init__(self, message: str, reference: str = "") -> None:
        super().__init__(message)
        self.reference = reference


class AmbiguousEntryError(MemtendError):
    """Several entries go by that name; `candidates` holds their paths."""

    def __init__(self, reference: str, candidates: Sequence[str]) -> None:
        listed = "".join(f"\n  {path}" for path in candidates)
        super().__init__(f"'{reference}' fits several entries. Give one of these paths:{listed}")
        self.candidates = list(candidates)


class ConflictError(MemtendError):
    """Someone else changed the same text, so nothing was written."""


class MergeConflictError(ConflictError):
    """`theirs` is the file as it is now, and `merged` holds both sides between markers."""

    def __init__(self, path: str, theirs: str, merged: str) -> None:
        super().__init__(f"Someone else changed the same lines of {path}, so it was not saved.")
        self.theirs = theirs
        self.merged = merged


class NewerFormatError(MemtendError):
    """The data was written by a later release, and was left untouched."""


class BusyError(MemtendError):
    """Another process held a lock for longer than this one would wait."""


class DamagedDatabaseError(MemtendError):
    """SQLite cannot make sense of a database file."""

    def __init__(self, path: object, cause: Exception, way_out: str = "") -> None:
        super().__init__(f"{path} is damaged ({cause}). {way_out}".rstrip())
        self.path = path
