"""Memory that a project had and no longer has, and the command that brings it back."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtend.base.characters import counted
from memtend.folder.layout import kind_of
from memtend.history.history import mass_deletion, still_gone
from memtend.store.registry import resolved

if TYPE_CHECKING:
    from memtend.store.store import Store

RESTORE = "memtend restore --deleted"


class Loss(NamedTuple):
    """`is_error`: `check` reports it too."""

    message: str
    is_error: bool


def wiped(store: "Store") -> Loss | None:
    """A mass deletion, or the loss of all of a small memory, that the person has not looked at."""
    history = store.history
    gone = still_gone(history, history.unseen_around_deletions())
    if deletions := mass_deletion(gone):
        message = f"{len(deletions):,} entries were deleted from the memory folder."
        return Loss(message, is_error=True) if _is_reported(store) else None
    lost = [each for each in gone if each.actor == "outside" and kind_of(each.path) == "entry"]
    if lost and not store.catalog.entries():
        held = counted(len(lost), "entry", "entries")
        return Loss(f"The memory folder was emptied, and had held {held}.", is_error=False)
    return None


def missing_from(store: "Store") -> str:
    """One line for the start of a session, or nothing. As of the store's last catch-up."""
    if loss := wiped(store):
        return f"{loss.message} `{RESTORE}` brings back what is gone."
    if store.catalog.entries():
        return ""
    from memtend.folder.discovery import locate

    # An empty role, global or other store says nothing of where the project's memory went.
    is_the_projects = store.root in map(resolved, locate(store.project).looked)
    return left_behind(store.project, store.root) if is_the_projects else ""


def left_behind(project: Path, root: Path | None = None) -> str:
    """The line for a project whose memory seems to have stayed at its old path."""
    from memtend.machine.stranded import left_behind_by

    return next((f"{each.message} {each.advice}" for each in left_behind_by(project, root)), "")


def _is_reported(store: "Store") -> bool:
    """Whether `check` still reports the deletion: the person can keep a finding, or turn it off."""
    from memtend.sweep.checks import lost_text
    from memtend.sweep.runner import RULES, Settings, subject_of
    from memtend.sweep.survey import Survey

    off = Settings(RULES).off
    quiet = store.history.decisions.quiet()
    findings = lost_text.mass_deletions(Survey(store))
    return any(each.rule not in off and subject_of(each, {}) not in quiet for each in findings)
