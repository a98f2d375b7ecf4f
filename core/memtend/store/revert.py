"""Taking changes back without overwriting what anyone did since."""

from collections.abc import Callable, Collection

from memtend.base.errors import ConflictError, MemtendError
from memtend.folder.layout import is_archived, kind_of, name_problem
from memtend.history.feed import combined
from memtend.history.records import Change
from memtend.history.undo_stack import UndoStep
from memtend.store import index_lines
from memtend.store.archive import unlist_anywhere
from memtend.store.draft import Draft
from memtend.store.edits import merge_versions
from memtend.store.line_history import take_back_lines
from memtend.store.rename import relink

_UNLISTED = ("index", "instructions")


def revert(draft: Draft, change_ids: Collection[int], following: Collection[Change] = ()) -> None:
    """Reverse single changes, by anyone, with the index lines that go with them.

    `following` are edits of an index that are known to go with them.
    """
    history = draft.history
    chosen = {history.change(change_id) for change_id in change_ids}
    if any(change.action in ("found", "draft") or change.inherited for change in chosen):
        raise MemtendError("That version is not a change to the folder: nothing to revert.")
    chosen = set(without_refused_names(draft, "revert", chosen))
    alone = {change for change in chosen if not change.by_memtend}
    for operation in {change.operation for change in chosen - alone}:
        together = history.of_operation(operation)
        main = {change for change in together if not change.incidental}
        if len(together) > 1 and main <= chosen:
            chosen.update(together)
        else:
            alone |= main & chosen
    lines = (change._replace(incidental=True) for change in following)
    reverse(draft, [*combined(sorted(chosen)), *lines])
    _mend_indexes(draft, alone)
    by_entry: dict[str, set[Change]] = {}
    for change in alone:
        by_entry.setdefault(change.path, set()).add(change)
    take_back_lines(draft, by_entry)


def reverse_with_lines(draft: Draft, changes: Collection[Change]) -> None:
    """Reverse just these, though they were part of a larger operation."""
    reverse(draft, changes)
    _mend_indexes(draft, changes)


def put_back(draft: Draft, path: str, base: str, text: str) -> None:
    """Make of the file what `text` makes of `base`, an earlier version of it."""
    draft.admit(path)
    draft.write(path, _merged(path, base, text, draft.read(path)))


def without_refused_names(
    draft: Draft, verb: str, changes: Collection[Change], also: Collection[str] = ()
) -> list[Change]:
    """Leave out the files that cannot be written, and say so, if there are others to go on with."""
    kept = [change for change in changes if not name_problem(change.path)]
    refused = sorted({change.path for change in changes if name_problem(change.path)})
    if not (refused and (kept or also)):
        return list(changes)
    reasons = " ".join(f"Not {path!r}. {name_problem(path)}" for path in refused)
    draft.describe(verb, [*also, *{change.path for change in kept}])
    draft.summary += f". {reasons}"
    return kept


def reversal(step: UndoStep, action: str) -> Callable[[Draft], None]:
    """The plan that undoes or redoes a step."""

    def plan(draft: Draft) -> None:
        reverse(draft, draft.history.of_operation(step.latest))
        draft.summary = f"{action} {step.summary}"

    return plan


def reverse(draft: Draft, changes: Collection[Change]) -> None:
    """Reverse them. A later, clashing edit is a ConflictError for all but incidental ones."""
    overtaken = set()
    for change in sorted(changes, key=lambda change: (-change.operation, change.id)):
        try:
            _reverse_one(draft, change)
        except ConflictError:
            if not change.incidental:
                raise
            overtaken.add(change.operation)
    main = (change for change in changes if not change.incidental)
    _mend_indexes(draft, [change for change in main if change.operation in overtaken])


def _reverse_one(draft: Draft, change: Change) -> None:
    before, after = (
        None if blob is None else draft.history.text(blob) for blob in (change.before, change.after)
    )
    path = change.moved_from or change.path
    draft.admit(path)
    if change.moved_from:
        if draft.is_taken(path, leaving=change.path):
            raise ConflictError(f"There is a new {path}, which this would overwrite.")
        if draft.read(change.path) is None:
            raise ConflictError(f"{change.path} has since been moved or deleted.")
        draft.move(change.path, path)
    current = draft.read(path)
    if current == after:
        modified_ns = change.before_modified_ns or None
        draft.write(path, before, modified_ns=modified_ns, incidental=change.incidental)
    elif before not in (current, after):
        draft.write(path, _merged(path, after, before, current), incidental=change.incidental)


def _merged(path: str, base: str | None, ours: str | None, theirs: str | None) -> str:
    if theirs is None:
        raise ConflictError(f"{path} has since been moved or deleted.")
    if kind_of(path) == "index" or None not in (base, ours):
        merged = merge_versions(path, base or "", ours or "", theirs)
        if not merged.conflicted:
            return merged.text
    raise ConflictError(f"{path} has been changed since, and this would overwrite that change.")


def _mend_indexes(draft: Draft, changes: Collection[Change]) -> None:
    """Make lines and links follow reversed changes, where reversing bytes could not."""
    entries = [change for change in changes if kind_of(change.path) not in _UNLISTED]
    gone, back = [], {}
    for change in entries:
        origin = change.moved_from or change.path
        was_listed = change.before is not None and not is_archived(origin)
        is_listed = change.after is not None and not is_archived(change.path)
        if was_listed and is_listed:
            if change.moved_from:
                relink(draft, change.path, origin)
            continue
        if change.after is not None and not draft.is_taken(change.path):
            gone.append(change.path)
        if was_listed and draft.is_taken(origin):
            back[change] = origin
    if gone:
        unlist_anywhere(draft, gone)
    index_lines.relist(draft, back)
