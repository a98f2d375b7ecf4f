"""From what a person typed to the file that they mean."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property

from memtend.base.characters import printable
from memtend.base.errors import AmbiguousEntryError, EntryNotFoundError
from memtend.folder.entry import Entry
from memtend.folder.layout import is_archived, is_instruction_file, live_path, name_problem, stem_of
from memtend.history.history import History
from memtend.history.records import Change
from memtend.search.catalog import Catalog
from memtend.store.registry import resolved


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
    return Deletions(history).find(reference)


class Deletions:
    """The files that are gone, for looking up many of them."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._by_path = {change.path: change for change in history.deleted()}

    def find(self, reference: str) -> Change | None:
        if reference in self._by_path:
            return self._by_path[reference]
        wanted = reference.casefold()
        found = self._by_spelling.get(wanted) or self._by_name.get(wanted, [])
        found = [change for change in found if not is_archived(change.path)] or found
        if len(found) > 1:
            raise AmbiguousEntryError(reference, [change.path for change in found])
        return found[0] if found else None

    @cached_property
    def _by_spelling(self) -> dict[str | None, list[Change]]:
        return self._table(lambda change: _spellings(change.path))

    @cached_property
    def _by_name(self) -> dict[str | None, list[Change]]:
        return self._table(lambda change: [_last_name(self._history, change)])

    def _table(
        self, keys: Callable[[Change], Iterable[str | None]]
    ) -> dict[str | None, list[Change]]:
        table: dict[str | None, list[Change]] = {}
        for change in self._by_path.values():
            for key in keys(change):
                table.setdefault(key, []).append(change)
        return table


def find_path(catalog: Catalog, history: History, reference: str) -> str:
    """Where the file is or, if it is gone, where it last was. It may be an instruction file."""
    if path := find_instruction_file(history, reference):
        return path
    try:
        return find_entry(catalog, reference).path
    except EntryNotFoundError:
        if deletion := find_deletion(history, reference):
            return deletion.path
        if printable(reference) == reference and history.of_entry(reference, limit=1):
            return reference
        raise


def find_instruction_file(history: History, reference: str) -> str | None:
    """The real path of the instruction file that has this absolute name, if history knows it."""
    reference = reference.replace(os.sep, "/")
    if not is_instruction_file(reference) or name_problem(reference):
        return None
    paths = (resolved(reference).as_posix(), reference)
    storable = (path for path in paths if not name_problem(path))
    return next((path for path in storable if history.heads.get(path).created), None)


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
