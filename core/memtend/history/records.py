"""What history hands out."""

from typing import Literal, NamedTuple

# The `problem` of a file whose text was lost to damage, until the next look reads it again.
TEXT_LOST = "Its text was lost from history."

Actor = Literal["you", "agent", "outside"]


class Change(NamedTuple):
    """One new version of one file. Its `id` also names that version.

    `action` is `found` for what the folder held when first opened; `add`, `edit`, `delete` or
    `rename` for what another program did; otherwise the name of memtend's operation. `before`
    and `after` are keys of stored texts, None where there was no file. An `incidental` change
    only follows from another, as an index line follows its entry. `operation` is the id of the
    first of the changes that were made together, which is known only of those `by_memtend`.
    An `inherited` change was made in another store, before the file was brought here.
    """

    id: int
    operation: int
    time: float
    actor: Actor
    action: str
    path: str
    before: int | None
    after: int | None
    moved_from: str = ""
    session: str = ""
    incidental: bool = False
    seen: bool = False
    before_modified_ns: int = 0
    after_modified_ns: int = 0
    by_memtend: bool = False
    inherited: bool = False

    @property
    def is_decision(self) -> bool:
        """Whether the person chose it. What a sync brings was written by someone else."""
        return self.actor == "you" and self.action not in ("sync", "draft") and not self.inherited


class Operation(NamedTuple):
    """Changes that were made, and are undone, together. `summary` reads like `archive a.md`."""

    id: int
    action: str
    summary: str
    paths: tuple[str, ...]


class Head(NamedTuple):
    """With a `problem`, `blob` is the last text that could be read, if any."""

    path: str
    blob: int | None = None
    stamp: int = 0
    created: float = 0.0
    modified_ns: int = 0
    problem: str = ""

    @property
    def present(self) -> bool:
        return self.blob is not None or bool(self.problem)
