"""The fixes that several checks offer. Each is harmless if another has just done its work."""

from collections.abc import Sequence

from memtend.store.archive import archive
from memtend.store.draft import Draft
from memtend.store.restore import restore
from memtend.sweep.findings import Fix


def archive_fix(path: str, label: str = "Archive it") -> Fix:
    def plan(draft: Draft) -> None:
        if draft.is_taken(path):
            archive(draft, [path])

    return Fix(label, plan)


def restore_fix(paths: Sequence[str], label: str) -> Fix:
    def plan(draft: Draft) -> None:
        if missing := [path for path in paths if not draft.is_taken(path)]:
            restore(draft, missing)

    return Fix(label, plan)
