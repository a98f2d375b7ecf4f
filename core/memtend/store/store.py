"""One memory folder, with its history and its cache.

`Store` is the public face of this package, above the operations that work on its `Storage`. The
module behind each write is imported on use, so that reading starts quickly.
"""

import time
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple, Self

from memtend.base.characters import decode, encode
from memtend.base.errors import EntryNotFoundError, MemtendError
from memtend.base.paths import data_home
from memtend.base.person import require_person
from memtend.folder.entry import Entry
from memtend.folder.scan import link_in, read_target, stamp_of
from memtend.history.records import Actor, Change, Operation
from memtend.search.catalog import IndexState
from memtend.search.hits import EVERYTHING, Filter, Hit, hit
from memtend.store import refresh
from memtend.store.references import find_entry, find_instruction_file, find_path, find_version
from memtend.store.refresh import retried_on_cache_damage
from memtend.store.registry import Registry, StrPath, choose, resolved
from memtend.store.storage import Progress, Storage
from memtend.store.symlinks import is_withheld
from memtend.text.words import Query

if TYPE_CHECKING:
    from memtend.search.jump import JumpIndex
    from memtend.search.semantic.meaning import Meaning
    from memtend.store.new_store import Layout
    from memtend.store.operations import Plan


_SLOW_LOOK_SECONDS = 0.005
_TRUSTED_SECONDS = 1.0


class Status(NamedTuple):
    entries: int
    index: IndexState  # type: ignore[assignment]  # hides tuple.index, which nobody needs


class Store(Storage):
    """Get one from `open` or `create`. It may be used from any thread.

    A `reference` is an entry's path in the folder, its file stem or its `name`. To read, log, save,
    restore or forget, it may be the absolute path of an instruction file that the store follows.
    """

    # Until when, and for which stamp of the folder, the last look is trusted.
    _trusted = (0.0, 0)
    _jump: "tuple[tuple[str, Filter], JumpIndex] | None" = None

    @classmethod
    def open(
        cls,
        path: StrPath | None = None,
        *,
        project: StrPath | None = None,
        actor: Actor = "you",
        session: str = "",
    ) -> Self:
        """Open the folder at `path`, else `MEMTEND_DIR`, else the one that the client would use.

        History catches up with the disk at the first call that reads or writes.
        """
        registry = Registry(data_home())
        return cls(registry, choose(registry, path, project), actor, session)

    @classmethod
    def create(cls, path: StrPath, layout: "Layout" = "typed") -> Self:
        """Start a folder with `MEMORY.md` or, for the plain layout, `index.md` and subfolders."""
        from memtend.store.new_store import create_folder

        create_folder(resolved(path), layout)
        return cls.open(path)

    def catch_up(
        self, paths: Collection[str] | None = None, progress: Progress | None = None
    ) -> list[Change]:
        """Record what other programs have done to these paths, or to any, and return it."""
        self._settle_transfer()
        return refresh.catch_up(self, paths, progress)

    @retried_on_cache_damage
    def catch_up_within(self, most: int) -> bool:
        """Catch up, unless that would mean taking in more than `most` files."""
        self._settle_transfer()
        return refresh.catch_up_within(self, most)

    @retried_on_cache_damage
    def entries(self, archived: bool = False) -> list[Entry]:
        """In the order of the index; those that it does not name come last."""
        self.catch_up()
        return self.catalog.entries(archived)

    @retried_on_cache_damage
    def entry(self, reference: str) -> Entry:
        self.catch_up()
        return find_entry(self.catalog, reference)

    @retried_on_cache_damage
    def read(self, reference: str, version: int | None = None) -> str:
        """The whole file, or the version that has this id in its log."""
        self.catch_up()
        path = find_path(self.catalog, self.history, reference)
        if version is not None:
            change = find_version(self.history, path, version)
            return self.history.text(change.after or change.before)
        if self.actor != "you" and (lock := self.history.locks.all().get(path)):
            return self.history.text(lock.blob)
        head = self.history.heads.get(path)
        if link_in(head.problem):
            if self.actor != "you" and is_withheld(self.history, head):
                raise MemtendError(f"{path} links out of the folder: the user has to see it first.")
            return decode(read_target(head.problem))
        if head.problem:
            raise MemtendError(f"{path} cannot be shown. {head.problem}")
        if head.blob is None:
            raise EntryNotFoundError(f"{path} was deleted. `memtend restore` brings it back.")
        return self.history.text(head.blob)

    @retried_on_cache_damage
    def status(self) -> Status:
        self.catch_up()
        return Status(self.catalog.count(), self.catalog.index_state())

    @retried_on_cache_damage
    def log(self, reference: str | None = None, limit: int | None = None) -> list[Change]:
        """The changes to one entry, also a deleted one, or to any. Newest first."""
        self.catch_up()
        if reference is None:
            return self.history.all(limit)
        return self.history.of_entry(find_path(self.catalog, self.history, reference), limit)

    @retried_on_cache_damage
    def find(self, text: str, limit: int = 10, where: Filter = EVERYTHING) -> list[Hit]:
        """Fuzzy match on file name, name and description."""
        from memtend.search.jump import JumpIndex

        self._catch_up_for_search()
        key = (self.catalog.mark, where)
        if not self._jump or self._jump[0] != key:
            entries = filter(where.matches, self.catalog.entries(where.archived))
            self._jump = (key, JumpIndex(entries))
        found = self._jump[1].find(text, limit)
        return [hit(entry, 1 / rank) for rank, entry in enumerate(found, 1)]

    @retried_on_cache_damage
    def search(self, text: str, limit: int = 10, where: Filter = EVERYTHING) -> list[Hit]:
        """Ranked full-text search, which takes words or a whole sentence."""

        def read() -> list[Hit]:
            from memtend.search.fulltext import search

            hits = search(self.catalog, text, limit, where, self._meaning(for_prompt=False))
            if self.actor != "you" or not self.catalog.withheld():
                return hits
            with self.withheld_catalog() as withheld:
                behind = search(withheld, text, limit, where)
            return list({each.path: each for each in (*hits, *behind)}.values())[:limit]

        return refresh.read_caught_up(self, self._catch_up_for_search, read)

    @retried_on_cache_damage
    def recall(
        self,
        text: str | Query,
        limit: int = 3,
        *,
        skip: Collection[str] = (),
        outside: tuple[str, ...] = (),
        catch_up: bool = True,
    ) -> list[Hit]:
        """The entries worth giving to a prompt: one passage, a few pointers, or often none.

        Paths in `skip` are left out. Entries in the subfolders that `outside` names, such as
        `reviewer/`, are not considered.
        """
        from memtend.search.recall import recall
        from memtend.store.standing import with_standings

        if catch_up:
            self._catch_up_for_search()
        rejections = self.history.usage.rejections()
        hits = recall(
            self.catalog,
            text,
            limit,
            skip=skip,
            outside=outside,
            rejections=rejections,
            meaning=self._meaning(for_prompt=True),
        )
        return with_standings(self, hits)

    def add(
        self,
        *,
        type: str,
        name: str,
        description: str,
        body: str = "",
        metadata: Mapping[str, str | int | float | tuple[str, ...]] | None = None,
    ) -> Entry:
        """Write a new entry in the style of its folder, and give it a line in the index."""
        from memtend.store.edits import add

        fields = {"type": type, "name": name, "description": description, "body": body}
        with self.lock.transaction():
            added = self.perform("add", lambda draft: add(draft, metadata=metadata or {}, **fields))
            return self._entry_just_added(added.paths[0])

    def save(self, path: str, text: str, *, base: str | None = None) -> Operation:
        """Write a file. Given the `base` that the edit began from, keep others' changes since."""
        from memtend.store.edits import save

        path = find_instruction_file(self.history, path) or path
        return self.perform("edit", lambda draft: save(draft, path, text, base))

    def keep_draft(self, path: str, text: str) -> None:
        """Put unsaved text in history as a version of the file, leaving the folder alone."""
        with self.history.database.transaction():
            current = self.history.heads.get(path).blob
            blob = self.history.blobs.put(encode(text), current)
            change = Change(0, 0, time.time(), self.actor, "draft", path, current, blob, seen=True)
            self.history.append([change], together=True)

    def describe(self, reference: str, description: str, *, index: bool = True) -> Operation:
        """Set the description and, with `index`, what the entry's line says about it."""
        from memtend.store.edits import describe

        return self.perform("describe", lambda d: describe(d, reference, description, index=index))

    def set_index_hook(self, reference: str, hook: str) -> Operation:
        from memtend.store.edits import set_index_hook

        return self.perform("index", lambda draft: set_index_hook(draft, reference, hook))

    def add_to_index(self, references: str | Iterable[str]) -> Operation:
        from memtend.store.index_lines import add_to_index

        several = _several(references)
        return self.perform("index", lambda draft: add_to_index(draft, several))

    def rename(self, reference: str, new_name: str) -> Operation:
        """Rename the file. Its index lines and the links to it follow."""
        from memtend.store.rename import rename

        return self.perform("rename", lambda draft: rename(draft, reference, new_name))

    def retype(
        self, references: str | Iterable[str], type: str, *, follow: bool = False
    ) -> Operation:
        """With `follow`, a file name or index section that names the old type changes too."""
        from memtend.store.rename import retype

        several = _several(references)
        return self.perform("retype", lambda draft: retype(draft, several, type, follow=follow))

    def archive(self, *references: str) -> Operation:
        """Move entries out of the agent's sight, into the folder's archive."""
        from memtend.store.archive import archive

        return self.perform("archive", lambda draft: archive(draft, references))

    def prune(self, *references: str) -> Operation:
        """Remove entries and their index lines. History can bring them back."""
        from memtend.store.archive import prune

        return self.perform("prune", lambda draft: prune(draft, references))

    def restore(self, *references: str, version: int | None = None) -> Operation:
        """Bring back archived or deleted entries with their lines, or one entry's `version`."""
        from memtend.store.restore import restore, restore_version

        if version is None:
            return self.perform("restore", lambda draft: restore(draft, references))
        if len(references) != 1:
            raise MemtendError("A version belongs to one entry: name just that one.")
        return self.perform("restore", lambda draft: restore_version(draft, references[0], version))

    def rewind(self, moment: float) -> Operation:
        """Put the whole folder back as it was at `moment`, in seconds since the epoch."""
        from memtend.store.restore import rewind

        return self.perform("rewind", lambda draft: rewind(draft, moment))

    def rewind_preview(self, moment: float) -> list[tuple[str, str]]:
        """What `rewind` would do, as (verb, path)."""
        from memtend.store.restore import rewind_preview

        self.catch_up()
        return rewind_preview(self.history, moment)

    def revert(self, *change_ids: int) -> Operation:
        """Take back changes from the log, whoever made them, keeping what came after."""
        from memtend.store.revert import revert

        operation = self.perform("revert", lambda draft: revert(draft, change_ids))
        if self.actor == "you":
            self.history.mark_seen(change_ids)
        return operation

    def undo(self) -> Operation:
        from memtend.store.undo import undo

        self._settle_transfer()
        return undo(self)

    def redo(self) -> Operation:
        from memtend.store.undo import redo

        self._settle_transfer()
        return redo(self)

    def forget(self, reference: str) -> list[str]:
        """Erase an entry and its past for good. Returns where copies may remain."""
        from memtend.store import forget
        from memtend.store.operations import perform

        with self.lock.transaction():
            self.catch_up()
            path = find_path(self.catalog, self.history, reference)
            if self.history.guards.get(path):
                require_person("forget an entry that is a guard", self.actor)

            def mark(_: object = None) -> None:
                forget.mark_for_erasure(self.history, path)

            if not perform(self, "forget", lambda d: forget.remove(d, path), remember=mark).id:
                mark()
            try:
                twins = forget.finish_forgetting(self)
            except MemtendError as error:
                later = "the next command will finish that"
                raise MemtendError(
                    f"{path} is gone, but not yet erased: {later}. {error}"
                ) from error
        return forget.remaining_copies(self, path, twins)

    def perform(self, action: str, plan: "Plan") -> Operation:
        """Carry out, as one step for undo, whatever `plan` writes into the draft it is given."""
        from memtend.store.operations import NeedsSecondStoreError, perform

        self._settle_transfer()
        try:
            return perform(self, action, plan)
        except NeedsSecondStoreError as error:
            open_store = error.open_store
        from memtend.store.transfers import perform_across

        with open_store() as there:
            return perform_across(self, there, action, plan)

    def _settle_transfer(self) -> None:
        """Take back a move between stores that a kill cut short."""
        if self.has_transfer_to_settle():
            from memtend.store.transfers import recover

            recover(self)

    def _catch_up_for_search(self) -> None:
        """Catch up, unless a slow look has just found nothing new.

        Most programs save by replacing a file, which changes the folder's own stamp. So only an
        edit in place or in a subfolder can be missed, and only for a second.
        """
        started, stamp = time.monotonic(), stamp_of(self.root)
        until, trusted_stamp = self._trusted
        if started > until or stamp != trusted_stamp:
            changed = self.catch_up()
            is_slow = time.monotonic() - started > _SLOW_LOOK_SECONDS and not changed
            self._trusted = (time.monotonic() + _TRUSTED_SECONDS if is_slow else 0.0, stamp)

    def _entry_just_added(self, path: str) -> Entry:
        try:
            with self.ignoring_cache_damage():
                self.update_catalog()
        except MemtendError as error:
            raise MemtendError(f"{path} was added, but cannot be listed yet. {error}") from error
        return find_entry(self.catalog, path)

    def _meaning(self, *, for_prompt: bool) -> "Meaning | None":
        from memtend.search.semantic.status import has_table, is_ready, prompts_use_model

        by_model = prompts_use_model() if for_prompt else is_ready()
        if not (by_model or has_table()):
            return None
        from memtend.search.semantic.meaning import Meaning, ModelMeaning

        return (ModelMeaning if by_model else Meaning)(self.catalog, hurried=self.actor == "agent")


def lacks_vectors(store: Store) -> bool:
    from memtend.search.semantic.status import has_unread

    return has_unread(store.catalog)


def fill_cache(store: Store) -> None:
    """The work on the cache that may take long, and so is done in the background."""
    from memtend.search.semantic.meaning import read_pending

    store.catch_up()
    read_pending(store.catalog)


def _several(references: str | Iterable[str]) -> list[str]:
    return [references] if isinstance(references, str) else list(references)
