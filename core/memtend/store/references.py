"""From what a person typed to the file that they mean."""

from memtend.base.errors import AmbiguousEntryError, EntryNotFoundError
from memtend.base.text import printable
from memtend.folder.entry import Entry
from memtend.folder.layout import is_archived, live_path, stem_of
from memtend.history.history import History
from memtend.history.records import Change
from memtend.search.catalog import Catalog


def find_entry(catalog: Catalog, reference: str) -> Entry:
    """The file with this path, stem or name. A live one goes before any in the archive."""
    found = catalog.lookup(printable(reference))
    found = [entry for entry in found if not entry.archived] or found
    if not found:
        raise _not_found(reference)
    if len(found) > 1:
        raise AmbiguousEntryError(reference, [entry.path for entry in found])
    return found[0]


def find_deletion(history: History, reference: str) -> Change | None:
    """How the file with this path, stem or name came to be gone, if it is."""
    deletions = history.deleted()
    wanted = reference.casefold()
    found = (
        [change for change in deletions if change.path == reference]
        or [change for change in deletions if wanted in _spellings(change.path)]
        or [change for change in deletions if wanted == _last_name(history, change)]
    )
    found = [change for change in found if not is_archived(change.path)] or found
    if len(found) > 1:
        raise AmbiguousEntryError(reference, [change.path for change in found])
    return found[0] if found else None


def find_path(catalog: Catalog, history: History, reference: str) -> str:
    """Where the file is or, if it is gone, where it last was."""
    try:
        return find_entry(catalog, reference).path
    except EntryNotFoundError:
        if deletion := find_deletion(history, reference):
            return deletion.path
        if reference.isprintable() and history.of_entry(reference, limit=1):
            return reference
        raise


def find_version(history: History, path: str, version: int) -> Change:
    for change in history.of_entry(path):
        if change.id == version:
            return change
    raise EntryNotFoundError(f"{path} has no version {version}. Its log lists those that it has.")


def _spellings(path: str) -> set[str]:
    return {spelling.casefold() for spelling in (path, live_path(path), stem_of(live_path(path)))}


def _last_name(history: History, deletion: Change) -> str | None:
    from memtend.folder.header import read_header

    return read_header(history.text(deletion.before)).get("name").casefold() or None


def _not_found(reference: str) -> EntryNotFoundError:
    message = f"No entry is called '{reference}'. `memtend find` looks for one."
    return EntryNotFoundError(message, reference)
