"""One sync: fetch, merge into the folder, push, and again if another machine pushed first."""

import re
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from memtend.base.characters import counted
from memtend.base.database import Lock
from memtend.base.errors import MemtendError
from memtend.base.files import remove_folder
from memtend.base.git import remote_address, without_login
from memtend.base.paths import abbreviate
from memtend.folder.layout import is_memory_folder
from memtend.history.syncs import (
    SYNC_REPOSITORY,
    Conflict,
    Failure,
    Progress,
    SyncState,
    clear_state,
    read_state,
    write_failure,
    write_state,
)
from memtend.machine.stores import find_places
from memtend.store.registry import require_writable
from memtend.store.store import Store
from memtend.sync.changes import after_the_merge, outgoing, receive
from memtend.sync.repository import OtherHashError, RemoteError, Repository
from memtend.sync.snapshots import Files, texts_of
from memtend.text.secrets import mask

_LONGEST = 100
_NAME = r"\w[\w-]*(?:\.[\w-]+)*(?<!\.lock)"


_ATTEMPTS = 8
_FORMER_KEPT = 8
_LOCK = "sync.lock"
_REBUILT = "This machine's copy of the remote was damaged, so it was fetched again."


def check_name(name: str) -> None:
    if len(name) > _LONGEST or not re.fullmatch(_NAME, name):
        raise MemtendError(
            f"{name!r} cannot name a store. Use up to {_LONGEST} letters, digits, "
            "and - _ . between them."
        )


def takes_only_store(store: Store, names: Collection[str]) -> bool:
    return len(names) == 1 and not store.entries()


def choose_name(store: Store, remote: str, names: Collection[str], wanted: str) -> tuple[str, str]:
    """The name, and what the user should know about it, if anything. `names` are the remote's."""
    if not wanted and takes_only_store(store, names):
        (name,) = names
        check_name(name)
        return name, f"This store is empty, so it takes the remote's only store, {name}."
    name = wanted or "-".join(re.findall(r"\w+", _title(store)))[:_LONGEST] or "memory"
    if name not in names:
        others = f"{name} is new to the remote, which holds {', '.join(names)}. --name picks one."
        return name, others if names else ""
    if wanted or not store.entries():
        return name, ""
    if namesake := _namesake(store, remote, name):
        raise MemtendError(
            f"{abbreviate(namesake)} already syncs as {name} with this remote. Give this store "
            f"another name with `memtend sync REMOTE --name NAME`, or merge the two with "
            f"--name {name}. Nothing was changed."
        )
    return name, f"The remote already has a store named {name}, so this one is merged with it."


@dataclass
class SyncReport:
    """`held` files were left out, for the reasons given. `remark` is on the name, or a repair."""

    remote: str
    name: str
    remark: str = ""
    received: list[str] = field(default_factory=list)
    sent: list[str] = field(default_factory=list)
    held: dict[str, str] = field(default_factory=dict)
    conflicts: list[Conflict] = field(default_factory=list)

    @property
    def summary(self) -> str:
        moved = (("received", self.received), ("sent", self.sent))
        parts = [f"{verb} {counted(len(paths), 'file')}" for verb, paths in moved if paths]
        parts += [f"{len(self.held):,} held back"] * bool(self.held)
        parts += [counted(len(self.conflicts), "conflict")] * bool(self.conflicts)
        return f"Synced {self.name} with {self.remote}: {', '.join(parts) or 'nothing new'}."


def is_set_up(store: Store) -> bool:
    return read_state(store.history) is not None


def sync(
    store: Store,
    remote: str | None = None,
    *,
    name: str | None = None,
    allow_deletions: bool = False,
    may_prompt: bool = False,
) -> SyncReport:
    """The remote and the name are remembered. With `may_prompt`, git can ask for a password."""
    require_writable(store.root)
    with Lock(store.home / _LOCK) as lock, lock.transaction():
        known = read_state(store.history) or SyncState("", "", "", "", {}, [])
        address = known.remote if remote is None else remote_address(remote)
        if not address:
            raise MemtendError("This store has no remote yet. Run `memtend sync REMOTE` once.")
        _check_home(store)
        if name is not None:
            check_name(name)
        repository = Repository(store.home / SYNC_REPOSITORY, address, may_prompt=may_prompt)
        report = SyncReport(without_login(address), "")

        def attempt() -> None:
            try:
                exchange()
            except OtherHashError:
                repository.switch_hash()
                exchange()

        def exchange() -> None:
            repository.prepare()
            tips = repository.stores()
            state = read_state(store.history) or known
            is_unused = not (state.merged or state.offered or state.name in tips)
            # An empty store that came to the remote first had no name to take then.
            chooses_again = remote is not None and is_unused and takes_only_store(store, tips)
            wanted = name or ("" if chooses_again else state.name)
            report.name, remark = choose_name(store, address, tips, wanted)
            report.remark = report.remark or remark
            state = state._replace(remote=address, name=report.name)
            _exchange(store, repository, state, tips, report, allow_deletions)

        try:
            attempt()
        except MemtendError:
            if not repository.is_damaged():
                raise
            repository.discard()
            attempt()
            report.remark = f"{report.remark} {_REBUILT}".lstrip()
        return report


def stop_syncing(store: Store) -> SyncState | None:
    """Forget the remote, and return what was known of it. Both sides keep their files."""
    with Lock(store.home / _LOCK) as lock, lock.transaction():
        known = read_state(store.history)
        clear_state(store.history)
        remove_folder(store.home / SYNC_REPOSITORY)
        return known


def sync_in_background(store: Store) -> None:
    """Sync, and record a failure for `doctor`. Being offline is not a failure of the hooks."""
    try:
        sync(store)
    except MemtendError as error:
        write_failure(store.history, Failure(time.time(), str(error)))


def _title(store: Store) -> str:
    """What the default name is made from. It tells a role's store from its project's."""
    place = next((place for place in find_places() if place.root == store.root), None)
    if place is None or place.kind in ("project", "folder"):
        return store.project.name
    return f"{place.project.name} {place.role}" if place.project and place.role else place.label


def _namesake(store: Store, remote: str, name: str) -> Path | None:
    """Another store on this machine that already syncs under this name, if there is one."""
    registry = store.registry
    for registration in registry.all():
        has_synced = (registry.home_of(registration) / SYNC_REPOSITORY).exists()
        if has_synced and registration.root != store.root:
            with Store(registry, registration) as other:
                state = read_state(other.history)
            if state and (state.remote, state.name) == (remote, name):
                return registration.root
    return None


def _exchange(
    store: Store,
    repository: Repository,
    state: SyncState,
    tips: dict[str, str],
    report: SyncReport,
    allow_deletions: bool,
) -> None:
    name = state.name
    for _ in range(_ATTEMPTS):
        tip = repository.fetch(name, tips[name]) if name in tips else ""
        state = _merge_and_commit(store, repository, state, tip, report, allow_deletions)
        try:
            if state.offered:
                repository.push(name, state.offered)
            with after_the_merge():
                write_failure(store.history, None)
            return
        except RemoteError:
            tips = repository.stores()
            if tips.get(name, "") == tip:
                raise
    raise RemoteError("Other machines kept pushing first. Nothing is lost: sync again.")


def _merge_and_commit(
    store: Store,
    repository: Repository,
    state: SyncState,
    tip: str,
    report: SyncReport,
    allow_deletions: bool,
) -> SyncState:
    remote = repository.read(tip, state.name)
    common, state = _resumed(repository, state, tip)
    is_level = common == tip and not state.behind
    base = remote if is_level else repository.read(common, state.name, state.behind)
    state = state._replace(merged=tip, offered="")
    received = receive(store, state, base, remote, allow_deletions=allow_deletions)
    files, held = outgoing(store.history, received.files, remote.files, received.skipped)
    report.received = sorted({*report.received, *received.paths})
    report.conflicts += received.conflicts
    report.held = {mask(path): mask(why) for path, why in sorted((received.skipped | held).items())}
    report.sent = _differences(remote.files, files)
    if files == remote.files:
        return received.state
    with after_the_merge():
        offered = repository.commit(tip, state.name, files, report.sent)
        state = received.state._replace(offered=offered)
        # Before the push, since nothing may be left to say afterwards whether it arrived.
        write_state(store.history, state)
    return state


def _resumed(repository: Repository, state: SyncState, tip: str) -> tuple[str, SyncState]:
    """The last commit in common with `tip`, also if another remote was used in between."""
    known = [Progress(state.merged, state.offered, state.behind), *state.former]
    common, behind = "", {}
    for progress in known:
        if common := repository.common_commit(tip, progress.offered, progress.merged):
            behind = progress.behind
            known.remove(progress)
            break
    former = tuple(each for each in known if each.merged or each.offered)[:_FORMER_KEPT]
    return common, state._replace(behind=behind, former=former)


def _differences(before: Files, after: Files) -> list[str]:
    return sorted({path for path, _ in texts_of(before).items() ^ texts_of(after).items()})


def _check_home(store: Store) -> None:
    """Refuse a data folder inside the store: its audit records would be sent as entries."""
    home = store.registry.data_home.resolve()
    if not home.is_relative_to(store.root):
        return
    if is_memory_folder("/".join(home.relative_to(store.root).parts)):
        raise MemtendError(f"MEMTEND_HOME is inside {store.root}, and would be sent. Move it out.")
