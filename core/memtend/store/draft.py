"""The folder as an operation wants it to be. Nothing here touches the disk."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtend.base.characters import counted, decode, encode
from memtend.base.errors import EntryNotFoundError, MemtendError
from memtend.base.filenames import is_respelling
from memtend.base.paths import abbreviate
from memtend.folder.atomic import Write, check_name, check_writable
from memtend.folder.entry import Entry
from memtend.folder.header import read_header
from memtend.folder.layout import (
    is_archived,
    is_instruction_file,
    kind_of,
    main_index,
    name_problem,
    stem_of,
)
from memtend.folder.links import Resolver
from memtend.folder.owners import Owner
from memtend.history.records import Operation
from memtend.store.references import find_entry
from memtend.store.storage import Storage


class Planned(NamedTuple):
    """An `incidental` write only follows from another, as an index line follows its entry."""

    write: Write
    incidental: bool


class SecondStorePlan(NamedTuple):
    """Part of an operation that is done in another store. A draft has one such store."""

    open_store: Callable[[], AbstractContextManager[Storage]]
    plan: Callable[["Draft"], object]


class Draft:
    """Reads see the planned writes, so that steps compose into one operation."""

    def __init__(self, store: Storage) -> None:
        self.root = store.root
        self.history = store.history
        self.catalog = store.catalog
        self.summary = ""
        # Called in the transaction that logs the operation, so that both last or neither does.
        self.when_logged: list[Callable[[Operation], None]] = []
        # Files that take over the text of a locked entry, and with it the lock.
        self.lock_heirs: set[str] = set()
        self.second_store_plans: list[SecondStorePlan] = []
        self._planned: dict[str, Planned] = {}
        self._admitted: set[str] = set()

    def admit(self, path: str) -> None:
        """Let this operation write the instruction file at `path`, which the person has chosen.

        Without this no write leaves the folder. It does nothing for a path inside.
        """
        if not is_instruction_file(path):
            return
        check_name(path)
        self.history.instruction_files.require_writable(path)
        self._admitted.add(path)

    def entry(self, reference: str, verb: str) -> Entry:
        """The entry that `verb` is about to be done to."""
        entry = find_entry(self.catalog, reference)
        if entry.kind == "index":
            raise MemtendError(f"{entry.path} is an index, not an entry: cannot {verb} it.")
        return entry

    def live_entry(self, reference: str, verb: str) -> Entry:
        entry = self.entry(reference, verb)
        if entry.archived:
            raise MemtendError(f"{entry.path} is in the archive: cannot {verb} it.")
        return entry

    def describe(self, verb: str, paths: Sequence[str], rest: str = "") -> None:
        """Set the summary, such as `retype 3 entries to user`."""
        if any(map(is_instruction_file, paths)):
            subject = abbreviate(Path(paths[0])) if len(paths) == 1 else counted(len(paths), "file")
        else:
            subject = paths[0] if len(paths) == 1 else counted(len(paths), "entry", "entries")
        self.summary = f"{verb} {subject} {rest}".rstrip()

    def read(self, path: str) -> str | None:
        data = self._planned[path].write.after if path in self._planned else self._stored(path)
        return None if data is None else decode(data)

    def text(self, path: str) -> str:
        if (text := self.read(path)) is None:
            raise EntryNotFoundError(f"{path} is no longer in the folder.")
        return text

    def is_taken(self, path: str, leaving: str = "") -> bool:
        """`leaving` is the file that would move there, which may differ only by case."""
        if path in self._planned:
            return self._planned[path].write.after is not None
        file = self.root / path
        return os.path.lexists(file) and not (leaving and is_respelling(file, self.root / leaving))

    def modified_ns(self, path: str) -> int | None:
        if path in self._planned:
            return self._planned[path].write.modified_ns
        return self.history.heads.get(path).modified_ns or None

    def write(
        self,
        path: str,
        text: str | None,
        *,
        modified_ns: int | None = None,
        incidental: bool = False,
    ) -> None:
        """Plan the file's text, or with None its removal. Its mtime is now, unless given."""
        if is_instruction_file(path) and path not in self._admitted:
            raise MemtendError(f"{path!r} is not the name of a Markdown file inside the folder.")
        earlier = self._planned.get(path) or Planned(Write(path, self._stored(path), None), True)
        after = None if text is None else encode(text)
        write = earlier.write._replace(after=after, modified_ns=modified_ns)
        self._planned[path] = Planned(write, incidental and earlier.incidental)

    def amend(self, path: str, text: str, *, incidental: bool = False) -> None:
        """Write without making the entry look fresh: the client takes its age from the mtime."""
        self.require_known_fields(path, text)
        self.write(path, text, modified_ns=self.modified_ns(path), incidental=incidental)

    def require_known_fields(self, path: str, text: str) -> None:
        """Refuse a text that gives the file's header a key which the folder's tool has not."""
        if self.owner.fields is None or is_instruction_file(path):
            return
        old, new = read_header(self.read(path) or ""), read_header(text)
        for key in (*new.fields, *new.metadata):
            is_new = key.lower() != "metadata" and key not in (*old.fields, *old.metadata)
            if is_new and not self.owner.has_field(key):
                raise MemtendError(
                    f"This folder is {self.owner.name}'s, whose files have no {key}."
                )

    def move(self, source: str, destination: str) -> None:
        self.write(destination, self.text(source), modified_ns=self.modified_ns(source))
        origin = self._planned[source].write.source if source in self._planned else ""
        write = self._planned[destination].write._replace(source=origin or source)
        self._planned[destination] = Planned(write, incidental=False)
        self.write(source, None)

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """If a step fails, drop what it had planned, so that the draft can go on without it."""
        planned = dict(self._planned)
        try:
            yield
        except MemtendError:
            self._planned = planned
            raise

    def written(self) -> list[str]:
        """The paths that have a write planned."""
        return list(self._planned)

    def indexes(self) -> list[str]:
        """Every index that can be read, but for the archive's."""
        documents = self.catalog.documents()
        paths = (entry.path for entry in documents if entry.kind == "index")
        drafted = (path for path in self._planned if kind_of(path) == "index")
        live = (path for path in dict.fromkeys((*paths, *drafted)) if not is_archived(path))
        return [path for path in live if self._readable(path)]

    def main_index(self) -> str | None:
        return main_index(self.indexes())

    def resolver(self, also: Iterable[str] = ()) -> Resolver:
        """Resolves links to the live files as they were before this draft, and to `also`."""
        others = {path: self._name_of(path) for path in also if path not in self._names}
        return Resolver((self._names | others).items())

    def plan(self) -> list[Planned]:
        """The writes that change something, in the order in which they were planned."""
        changing = [
            step
            for path, step in self._planned.items()
            # A link in a file that cannot be written must not hold up the file that it leads to.
            if step.write.after != step.write.before
            and not (step.incidental and name_problem(path))
        ]
        for step in changing:
            check_writable(self.root, step.write)
        return changing

    @cached_property
    def owner(self) -> Owner:
        return self.catalog.owner

    @cached_property
    def _names(self) -> dict[str, str]:
        known = (*self.catalog.entries(), *self.catalog.documents())
        return {entry.path: entry.name for entry in known}

    def _name_of(self, path: str) -> str:
        step = self._planned.get(path)
        text = decode(step.write.after or step.write.before or b"") if step else ""
        return read_header(text).get("name") or stem_of(path)

    def _readable(self, path: str) -> bool:
        return not self.history.heads.get(path).problem and self.read(path) is not None

    def _stored(self, path: str) -> bytes | None:
        if re.search("[\ud800-\udfff]", path):  # History cannot even be asked about this one.
            check_name(path)
        head = self.history.heads.get(path)
        if head.problem:
            raise MemtendError(f"memtend leaves {path} alone. {head.problem}")
        return None if head.blob is None else self.history.blobs.get(head.blob)
