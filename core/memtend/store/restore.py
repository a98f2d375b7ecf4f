"""Bringing back an entry, one of its versions, or the whole folder as it once was."""

from collections.abc import Callable, Collection

from memtend.base.characters import printable
from memtend.base.errors import AmbiguousEntryError, MemtendError
from memtend.folder.layout import (
    is_archived,
    is_instruction_file,
    live_path,
    name_problem,
    stem_of,
)
from memtend.history.history import History
from memtend.history.records import Change
from memtend.store import index_lines
from memtend.store.archive import unarchive
from memtend.store.draft import Draft
from memtend.store.line_history import take_back_lines
from memtend.store.references import (
    Deletions,
    find_entry,
    find_instruction_file,
    find_path,
    find_version,
)
from memtend.store.revert import without_refused_names


def restore(draft: Draft, references: Collection[str]) -> None:
    archived, deletions = [], []
    in_archive, gone = _archive_finder(draft), Deletions(draft.history)
    for reference in references:
        if file := find_instruction_file(draft.history, reference):
            _restore_instruction_file(draft, file)
            continue
        path, deletion = in_archive(reference), gone.find(reference)
        # Of two entries that went by one name, the one that left last is meant.
        if path and (not deletion or deletion < draft.history.of_entry(path)[0]):
            archived.append(path)
        elif deletion:
            deletions.append(deletion)
        else:
            raise MemtendError(
                f"{find_entry(draft.catalog, reference).path} is neither archived nor deleted. "
                "To bring back an earlier text, give one of the versions in its log."
            )
    if len(references) > 1:
        deletions = without_refused_names(draft, "restore", deletions, also=archived)
    unarchive(draft, dict.fromkeys(archived))
    for deletion in deletions:
        text = draft.history.text(deletion.before)
        draft.write(deletion.path, text, modified_ns=deletion.before_modified_ns or None)
    _relist(draft, deletions)


def _restore_instruction_file(draft: Draft, path: str) -> None:
    deletions = (change for change in draft.history.of_entry(path) if change.after is None)
    if draft.read(path) is not None or not (deletion := next(deletions, None)):
        raise MemtendError(
            f"{path} was not deleted. "
            "To bring back an earlier text, give one of the versions in its log."
        )
    draft.admit(path)
    draft.write(path, draft.history.text(deletion.before))


def restore_version(draft: Draft, reference: str, version: int) -> None:
    path = find_path(draft.catalog, draft.history, reference)
    change = find_version(draft.history, path, version)
    draft.admit(path)
    was_there = draft.read(path) is not None
    modified_ns = change.after_modified_ns if change.after else change.before_modified_ns
    text = draft.history.text(change.after or change.before)
    draft.write(path, text, modified_ns=modified_ns or None)
    if not was_there:
        _relist(draft, [gone for gone in draft.history.deleted() if gone.path == path])
    later = (each for each in draft.history.of_entry(path) if each.id > version)
    take_back_lines(draft, {path: set(later)})
    draft.describe("restore", [path], f"to version {version}")


def rewind(draft: Draft, moment: float) -> None:
    for path, (blob, modified_ns) in _differences(draft.history, moment).items():
        text = None if blob is None else draft.history.text(blob)
        draft.write(path, text, modified_ns=modified_ns or None)
    draft.summary = "rewind the folder"


def rewind_preview(history: History, moment: float) -> list[tuple[str, str]]:
    """What `rewind` would do, as (verb, path)."""
    return [
        (_verb(blob, history.heads.get(path).blob), path)
        for path, (blob, _) in sorted(_differences(history, moment).items())
    ]


def _verb(then: int | None, now: int | None) -> str:
    return "remove" if then is None else "bring back" if now is None else "revert"


def _differences(history: History, moment: float) -> dict[str, tuple[int | None, int]]:
    """The blob and mtime that each file had at `moment`, if its text differs now."""
    then: dict[str, tuple[int | None, int]] = {}
    for change in history.recorded_after(moment):
        then.setdefault(
            change.moved_from or change.path, (change.before, change.before_modified_ns)
        )
        then.setdefault(change.path, (None, 0))
    heads = (history.heads.get(path) for path in then if not is_instruction_file(path))
    return {
        head.path: then[head.path]
        for head in heads
        if head.blob != then[head.path][0] and not (head.problem or name_problem(head.path))
    }


def _relist(draft: Draft, deletions: Collection[Change]) -> None:
    index_lines.relist(draft, {gone: gone.path for gone in deletions if not is_archived(gone.path)})


def _archive_finder(draft: Draft) -> Callable[[str], str | None]:
    """Finds the archived entry with a path, stem or name, now or before it was archived."""
    by_path: dict[str, list[str]] = {}
    by_name: dict[str, list[str]] = {}
    for entry in draft.catalog.entries(archived=True):
        home = live_path(entry.path)
        by_path.setdefault(entry.path.casefold(), []).append(entry.path)
        for name in set(map(str.casefold, (home, stem_of(home), stem_of(entry.path), entry.name))):
            by_name.setdefault(name, []).append(entry.path)

    def find(reference: str) -> str | None:
        wanted = printable(reference).casefold()
        found = by_path.get(wanted) or by_name.get(wanted, [])
        if len(found) > 1:
            raise AmbiguousEntryError(reference, found)
        return found[0] if found else None

    return find
