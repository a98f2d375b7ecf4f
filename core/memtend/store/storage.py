"""What a store is made of: its folder, its lock, its history and the catalog filled from that.

Every operation works on a `Storage`. `Store` adds the public methods, above the operations.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

from memtend.base.database import LOCK_TIMEOUT, Lock
from memtend.base.errors import DamagedDatabaseError
from memtend.base.filenames import may_be_misspelled
from memtend.folder.entry import FileState
from memtend.folder.layout import name_problem
from memtend.folder.owners import owner_of
from memtend.folder.scan import UNSURE, link_in, read_target, stamp_of
from memtend.history.history import TRANSFERRING, History
from memtend.history.records import Actor, Head
from memtend.search.catalog import Catalog
from memtend.store.registry import Registration, Registry
from memtend.store.symlinks import is_withheld

# Called with how many files are done, and how many there are.
Progress = Callable[[int, int], None]
# Paths that may differ from history, each with whether a file there surely has that very spelling.
MaybeChanged = dict[str, bool]


class Storage:
    # For a process that gives one answer and ends. One with threads at work must not fork.
    may_fork = False

    def __init__(
        self,
        registry: Registry,
        registration: Registration,
        actor: Actor = "you",
        session: str = "",
        timeout: float = LOCK_TIMEOUT,
    ) -> None:
        self.id = registration.id
        self.root = registration.root
        self.home = registry.home_of(registration)
        self.actor = actor
        self.session = session
        self.registry = registry
        self.lock = Lock(self.home / "write.lock", timeout)
        self.history = History(self.home / "history.db", timeout)
        self.catalog = Catalog(self.home / "cache.db", self._refill)
        self.known_project = registration.project

    def beside(self, root: Path, timeout: float = LOCK_TIMEOUT) -> Self:
        """Another store, opened for the same actor and session."""
        registration = self.registry.register(root)
        return type(self)(self.registry, registration, self.actor, self.session, timeout)

    @property
    def project(self) -> Path:
        """The folder of the work that this memory is about."""
        if self.known_project is None:
            from memtend.folder.discovery import project_root, repository_root

            self.known_project = repository_root(self.root) or project_root(Path.cwd())
            self.registry.register(self.root, self.known_project)
        return self.known_project

    def has_transfer_to_settle(self) -> bool:
        """Whether a move between stores is half done. Never while we hold the lock ourselves."""
        return bool(self.history.fact(TRANSFERRING)) and not self.lock.in_transaction

    def maybe_changed(self, paths: Collection[str]) -> MaybeChanged:
        """Those of the paths whose stamps do not vouch for what history has."""
        stamps = {path: stamp_of(self.root / path) for path in paths}
        unsure = {path for path in paths if may_be_misspelled(self.root / path)}
        return {
            path: path not in unsure
            for path, stamp in stamps.items()
            if path in unsure or stamp == UNSURE or stamp != self.history.heads.get(path).stamp
        }

    def backlog(self) -> int:
        """How many files the catalog is behind; at least one if it is behind at all."""
        if self.catalog.mark == self.history.mark:
            return 0
        return self.history.heads.count_since(_revision_held(self.catalog, self.history)) or 1

    def update_catalog(self, progress: Progress | None = None) -> None:
        """Give the catalog what changed since it was last fed. The caller holds the lock."""
        catalog, history = self.catalog, self.history
        if catalog.mark == (mark := history.mark):
            return
        owner = owner_of(self.root, self.known_project)
        revision = _revision_held(catalog, history) if owner == catalog.owner else 0
        if not revision:
            catalog.reset(owner)
        catalog.update(_states(history, history.heads.since(revision), progress), mark)

    @contextmanager
    def ignoring_cache_damage(self) -> Iterator[None]:
        """Go on if the catalog turns out to be damaged: it has then rebuilt itself already."""
        try:
            yield
        except DamagedDatabaseError as error:
            if error.path != self.catalog.path:
                raise

    @contextmanager
    def withheld_catalog(self) -> Iterator[Catalog]:
        """For the person, a passing catalog of the link targets that the agent's lacks yet."""
        from tempfile import TemporaryDirectory

        heads = (self.history.heads.get(entry.path) for entry in self.catalog.withheld())
        with (
            TemporaryDirectory(prefix="memtend-") as folder,
            closing(Catalog(Path(folder, "cache.db"))) as catalog,
        ):
            catalog.update((_state_of(self.history, head, withheld=False) for head in heads), "")
            yield catalog

    def close(self) -> None:
        for database in (self.lock, self.history.database, self.catalog, self.registry.database):
            database.close()

    def _refill(self, _: Catalog) -> None:
        with self.lock.transaction():
            self.update_catalog()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _state_of(history: History, head: Head, *, withheld: bool) -> FileState:
    problem = head.problem or name_problem(head.path)
    state = FileState(head.path, None, head.created, head.modified_ns / 1e9, problem)
    if link := link_in(head.problem):
        data = b"" if withheld else read_target(head.problem)
        return state._replace(data=data, problem="", target=link, withheld=withheld)
    if head.blob is None or head.problem:
        return state
    return state._replace(data=history.blobs.get(head.blob))


def _revision_held(catalog: Catalog, history: History) -> int:
    """The revision of history that the catalog holds; 0 if this history never had that state."""
    epoch, _, revision = catalog.mark.partition(":")
    is_ours = epoch == history.fact("epoch") and int(revision) <= history.heads.revision
    return int(revision) if is_ours else 0


def _states(history: History, heads: list[Head], progress: Progress | None) -> Iterator[FileState]:
    locks = history.locks.all()
    for done, head in enumerate(heads):
        if head.present and (lock := locks.get(head.path)):
            # All that is served to the agent comes from the cache, so it gets the locked text.
            head = head._replace(blob=lock.blob, problem="")
        yield _state_of(history, head, withheld=is_withheld(history, head))
        if progress:
            progress(done, len(heads))
