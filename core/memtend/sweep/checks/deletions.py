"""Many entries that someone else deleted at once."""

from collections.abc import Iterator

from memtend.folder.layout import INDEX
from memtend.history.history import mass_deletion
from memtend.sweep.findings import Finding, Rule, restore_fix
from memtend.sweep.survey import Survey

MASS_DELETION = Rule(
    "mass-deletion",
    "error",
    "Many entries were deleted",
    "Someone else deleted five or more entries, and you have not yet looked at that.",
)
RULES = (MASS_DELETION,)
AFTER_WRITE = True


def check(survey: Survey) -> Iterator[Finding]:
    if survey.only is not None:
        return
    history = survey.store.history
    still_gone = set(history.deleted())
    unseen = history.unseen_around_deletions()
    if deletions := mass_deletion(change for change in unseen if change in still_gone):
        paths = sorted(change.path for change in deletions)
        message = f"{len(paths):,} entries were deleted, though not by you."
        fix = restore_fix(paths, "Restore them all")
        index = survey.main_index or INDEX
        key = str(max(deletions).id)
        yield MASS_DELETION.finding(index, message, tuple(paths), fix, key=key)
