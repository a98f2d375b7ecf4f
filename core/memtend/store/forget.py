"""The one operation that destroys: an entry leaves the folder, history and the cache."""

import re
from pathlib import Path
from urllib.parse import unquote_to_bytes

from memtend.base.characters import decode, encode
from memtend.base.durable import set_aside_in
from memtend.base.errors import MemtendError
from memtend.base.filenames import any_case
from memtend.base.git import without_login
from memtend.folder.discovery import repository_root
from memtend.folder.entry import TYPES
from memtend.folder.header import read_header
from memtend.folder.index_edit import remove_entries
from memtend.folder.layout import ARCHIVE_INDEX, INDEX, is_archived, kind_of, live_path, stem_of
from memtend.folder.links import Resolver
from memtend.history.erasure import erase, reports_naming
from memtend.history.history import FORGETTING, History
from memtend.history.records import Change
from memtend.history.syncs import SYNC_REPOSITORY, read_state
from memtend.store.archive import listed_as, unlist_anywhere
from memtend.store.draft import Draft
from memtend.store.storage import Storage

# A link may leave these out of a title.
_TYPE_WORDS = {encode(type) for type in TYPES}


def remove(draft: Draft, path: str) -> None:
    if kind_of(path) == "index":
        raise MemtendError(f"{path} is an index, not an entry: cannot forget it.")
    if kind_of(path) == "instructions":
        return  # Only its past is memtend's to erase.
    draft.write(path, None)
    unlist_anywhere(draft, [path])


def mark_for_erasure(history: History, path: str) -> None:
    if past := history.of_entry(path):
        history.set_fact(FORGETTING, max(past).id)


def remaining_copies(store: Storage, path: str, twins: list[str]) -> list[str]:
    """A phrase for each place where a copy of the erased entry may remain."""
    remaining = [f"{twin}, which has or had the same text" for twin in twins]
    damaged = set_aside_in(store.home, "history.db")
    remaining += [f"the damaged history in {aside}" for aside in damaged]
    remaining += reports_naming(store.home, path)
    if kind_of(path) == "instructions":
        return remaining + _copies_of_instructions(path)
    if repository := repository_root(store.root):
        remaining.append(f"the git repository at {repository}, if the entry was committed")
    if synced := read_state(store.history):
        remaining += [
            f"the remote {without_login(synced.remote)} and the machines that sync with it, "
            "if the entry was synced",
            f"the copy of that remote in {store.home / SYNC_REPOSITORY}, which you may delete",
        ]
    return remaining


def _copies_of_instructions(path: str) -> list[str]:
    file = Path(path)
    copies = ["the file as it is now, which stays and starts a new history"] * file.exists()
    if repository := repository_root(file.parent):
        copies.append(f"the git repository at {repository}, if the file was committed")
    return [*copies, "the history of any other project that loads it"]


def finish_forgetting(store: Storage) -> list[str]:
    """Erase the entry that was removed to be forgotten, if any, also after a kill.

    Returns the other files that hold, or once held, one of its texts.
    """
    history = store.history
    if (last := history.fact(FORGETTING)) is None:
        return []
    twins = []
    if path := history.database.value("SELECT path FROM changes WHERE id = ?", last):
        with store.ignoring_cache_damage():
            store.update_catalog()
        past = history.of_entry(path)
        twins = erase(history, past, _LineRemover(store, past))
    history.database.scrub()
    with store.ignoring_cache_damage():
        store.update_catalog()
        store.catalog.scrub()
    history.clear_fact(FORGETTING)
    return twins


class _LineRemover:
    """Takes the entry's lines, under any name it had, out of a past version of an index."""

    def __init__(self, store: Storage, past: list[Change]) -> None:
        history = store.history
        names = {
            path: read_header(history.text(change.after or change.before)).get("name")
            for change in past
            for path in (change.path, change.moved_from)
            if path
        }
        self._live = {path: name for path, name in names.items() if not is_archived(path)}
        self._archived = {listed_as(path): names[path] for path in names.keys() - self._live.keys()}
        # A path that has since gone to another entry keeps its lines: they are that entry's.
        others = {entry.path: entry.name for entry in store.catalog.entries()}
        stowed = {listed_as(entry.path) for entry in store.catalog.entries(archived=True)}
        self._resolver = Resolver((self._archived | self._live | others).items())
        self._live_paths = self._live.keys() - others.keys()
        self._archived_paths = self._archived.keys() - stowed
        titles = {*map(stem_of, map(live_path, names)), *filter(None, names.values())}
        # Whatever way a link spells a title, it has these words in it.
        self._spellings = [
            {encode(word) for word in re.split(r"[\W_]+", any_case(title))} - _TYPE_WORDS
            for title in titles
        ]
        self._is_ascii = all(map(str.isascii, titles))

    def __call__(self, index: str, data: bytes) -> bytes:
        if not self._may_be_named_in(data):
            return data
        text = decode(data)
        if index == ARCHIVE_INDEX:
            return encode(remove_entries(text, INDEX, self._resolver, self._archived_paths))
        return encode(remove_entries(text, index, self._resolver, self._live_paths))

    def _may_be_named_in(self, data: bytes) -> bool:
        """Most versions are from before the entry, and parsing them all takes long."""
        data = unquote_to_bytes(data)
        folded = data.lower() if self._is_ascii else encode(any_case(decode(data)))
        return any(all(word in folded for word in words) for words in self._spellings)
