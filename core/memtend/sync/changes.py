"""What a sync takes into the folder, as one operation, and what it sends."""

import os
import shlex
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from memtend.base.characters import counted
from memtend.base.clock import iso
from memtend.base.errors import MemtendError
from memtend.folder.layout import is_archived, kind_of
from memtend.history.history import MASS_DELETION, History
from memtend.history.syncs import Conflict, SyncState, line_in, unsettled_conflicts, write_state
from memtend.store.draft import Draft
from memtend.store.operations import perform
from memtend.store.registry import Registration
from memtend.store.store import Store
from memtend.sync.merge import IndexLines, StoreMerge, find_moves
from memtend.sync.repository import Tree
from memtend.sync.snapshots import (
    CompatiblePaths,
    File,
    Files,
    earliest,
    files_in,
    out_of_reach,
    texts_of,
    with_earliest_ages,
)
from memtend.text.secrets import find_secrets

_MILLISECOND = 0.001
_BLANK = "\0\ufeff \t\r\n"


class MassDeletionError(MemtendError):
    """Most of the store, or an index, is gone since the last sync, which may be an accident."""


class Received(NamedTuple):
    """`files` is the folder as the merge left it, whatever has been written there since.

    `skipped` files took no part, for the reasons given. `conflicts` are the new ones.
    """

    state: SyncState
    files: Files
    paths: tuple[str, ...]
    skipped: dict[str, str]
    conflicts: list[Conflict]


def receive(
    store: Store, state: SyncState, base: Tree, remote: Tree, *, allow_deletions: bool
) -> Received:
    """Merge the remote into the folder. `state` is saved in the same step, so the two agree."""
    outcome = Received(state, {}, (), {}, [])

    def plan(draft: Draft) -> None:
        nonlocal outcome
        local = files_in(draft.history)
        skipped = _skipped(draft, base.files, local, remote)
        earlier, ours, theirs = (
            {path: file for path, file in side.items() if path not in skipped}
            for side in (base.files, local, remote.files)
        )
        if not allow_deletions:
            _refuse_mass_deletion(draft.history, earlier, ours, theirs)
        merged = StoreMerge(earlier, ours, theirs, skipped)
        _write(draft, ours, merged)
        unsettled = unsettled_conflicts(draft.history, state)
        behind = {path: base.blobs.get(path, "") for path in skipped}
        new = [each for each in merged.conflicts if _shows_in(merged.files, each)]
        saved = state._replace(behind=behind, conflicts=list(dict.fromkeys(unsettled + new)))
        outcome = Received(saved, merged.files, (), skipped, new)
        draft.when_logged.append(lambda _: write_state(draft.history, saved))

    registration = Registration(store.id, store.root, None)
    with Store(store.registry, registration, "outside") as outsider, outsider.lock.transaction():
        operation = perform(outsider, "sync", plan, remember=lambda _: None)
        with after_the_merge():
            write_state(outsider.history, outcome.state)
            files = _set_ages(outsider, outcome.files)
        return outcome._replace(files=files, paths=operation.paths)


def outgoing(
    history: History, local: Files, remote: Files, skipped: Collection[str]
) -> tuple[Files, dict[str, str]]:
    """The files for the remote, and why some were held back. Those stay there as they are."""
    files = dict(local)
    earlier = texts_of(remote)
    changed = sorted(path for path, file in files.items() if file.text != earlier.get(path))
    indexes = [path for path in changed if kind_of(path) == "index"]
    names = CompatiblePaths(path for path in remote if path in files or path in skipped)
    held = {}
    for path in changed:
        secret = "" if path in indexes else _secret_in(path, files[path].text)
        if reason := secret or ("" if path in remote else names.admit(path)):
            held[path] = reason
    staying = {*skipped, *held, *_former_names(history, held, files)}
    # An entry's line repeats its description, perhaps cut so that no secret is recognised in it.
    lines = IndexLines(earlier | texts_of(files), staying)
    for index in indexes:
        text = lines.as_before(index, files[index].text, earlier.get(index, ""), staying)
        files[index] = files[index]._replace(text=text)
        if text != earlier.get(index) and (reason := _secret_in(index, text)):
            held[index] = reason
            staying.add(index)
    sent = {path: remote[path] for path in staying & remote.keys()}
    for path in files.keys() - staying:
        file, there = files[path], remote.get(path, files[path])
        if file.text == there.text:
            sent[path] = with_earliest_ages(file, there)
        else:
            sent[path] = file._replace(created=earliest(file.created, there.created))
    return sent, held


@contextmanager
def after_the_merge() -> Iterator[None]:
    """A failure here must not read as if nothing had arrived."""
    try:
        yield
    except (MemtendError, OSError) as error:
        raise MemtendError(
            f"The entries were merged, and running this again will finish the rest. {error}"
        ) from error


def _shows_in(files: Files, conflict: Conflict) -> bool:
    return bool(conflict.copy or line_in(files[conflict.path].text, conflict.line))


def _skipped(draft: Draft, base: Files, local: Files, remote: Tree) -> dict[str, str]:
    """The files that can take no part in this sync, each with the reason."""
    skipped = out_of_reach(draft.root, draft.history, {*base, *local, *remote.files})
    skipped |= remote.refused
    names = CompatiblePaths(path for path in local if path in remote.files or path not in base)
    for path in sorted(remote.files.keys() - local.keys() - skipped.keys()):
        if path in base and base[path].text == remote.files[path].text:
            continue
        if reason := names.admit(path):
            skipped[path] = reason
        elif _is_in_the_way(draft, path):
            skipped[path] = "Something else has its name in the folder."
    return skipped


def _is_in_the_way(draft: Draft, path: str) -> bool:
    """A file that appeared just now is also in the way, until the next sync merges it."""
    file = draft.root / path
    folders = file.parents[: path.count("/")]
    return draft.is_taken(path) or any(os.path.isfile(folder) for folder in folders)


def _refuse_mass_deletion(history: History, base: Files, ours: Files, theirs: Files) -> None:
    """Emptied files count as deleted: a crash or a full disk can leave them so."""
    moved = find_moves(base, ours)
    base, ours, theirs = (
        {path: file for path, file in side.items() if file.text.strip(_BLANK)}
        for side in (base, ours, theirs)
    )
    shared = [path for path in base if kind_of(path) == "entry" and path in theirs]
    gone = sum(path not in ours and path not in moved for path in shared)
    is_most = gone >= MASS_DELETION and 2 * gone > len(shared)
    is_all = gone == len(shared) > 1 or (not ours and bool(base.keys() & theirs.keys()))
    if is_most or is_all:
        lost = (base.keys() & theirs.keys()) - ours.keys() - moved.keys()
        raise MassDeletionError(
            f"{gone:,} of {counted(len(shared), 'entry', 'entries')} were deleted or emptied here "
            "since the last sync. If that was an accident, "
            f"`memtend restore --as-of {_just_before(history, lost)}` undoes it."
        )
    for path in sorted((base.keys() & theirs.keys()) - ours.keys() - moved.keys()):
        if kind_of(path) == "index" and not is_archived(path) and _is_missed(path, base, ours):
            raise MassDeletionError(
                f"All lines of {path} were deleted here since the last sync. If that was an "
                f"accident, `memtend restore {shlex.quote(path)} --version "
                f"{_last_filled(history, path)}` brings them back."
            )


def _last_filled(history: History, path: str) -> int | str:
    """The latest version that had something in it."""
    kept = (change for change in history.of_entry(path) if change.after is not None)
    return next((each.id for each in kept if history.text(each.after).strip(_BLANK)), "ID")


def _is_missed(index: str, base: Files, ours: Files) -> bool:
    """Whether it held more than headings and the lines of entries that went with it."""
    rest = IndexLines(texts_of(base)).without(index, base[index].text, base.keys() - ours.keys())
    return any(line.strip(_BLANK)[:1] not in ("", "#") for line in rest.splitlines())


def _just_before(history: History, lost: set[str]) -> str:
    """When these files were all still there. A guess could fall before a sync brought them."""
    times = [change.time for path in lost for change in history.of_entry(path, 1)]
    return iso(min(times) - _MILLISECOND) if times else "TIME"


def _write(draft: Draft, ours: Files, merged: StoreMerge) -> None:
    for old, new in merged.moves.items():
        draft.move(old, new)
    here = {merged.moves.get(path, path): file.text for path, file in ours.items()}
    wanted = texts_of(merged.files)
    changed = sorted(path for path in {*here, *wanted} if here.get(path) != wanted.get(path))
    entries_changed = bool(merged.moves) or any(kind_of(path) != "index" for path in changed)
    for path in changed:
        text, modified_ns, _ = merged.files.get(path, (None, 0, 0))
        incidental = entries_changed and kind_of(path) == "index"
        draft.write(path, text, modified_ns=modified_ns or None, incidental=incidental)


def _set_ages(store: Store, files: Files) -> Files:
    """Give the files their ages, outside the operation, since no text changes.

    Returns the files with what this machine knows of their ages, which may be more.
    """
    history, files = store.history, dict(files)
    texts = {head.path: head.blob for head in history.heads.since(0)}
    store.catch_up()
    older, touched = [], []
    for head in history.heads.since(0):
        if (file := files.get(head.path)) is None or head.blob != texts.get(head.path):
            continue
        if (created := earliest(int(head.created), file.created)) != int(head.created):
            older.append(head._replace(created=created))
        files[head.path] = File(file.text, file.modified_ns or head.modified_ns, created)
        if file.modified_ns not in (0, head.modified_ns):
            with suppress(OSError):
                os.utime(store.root / head.path, ns=(file.modified_ns, file.modified_ns))
            touched.append(head.path)
    with history.database.transaction():
        history.heads.put(older)
    store.catch_up(touched)
    return files


def _secret_in(path: str, text: str) -> str:
    # In UTF-16, as PowerShell saves it, a key has a zero byte beside each letter.
    found = find_secrets(path) + find_secrets(text.replace("\0", ""))
    kinds = dict.fromkeys(secret.kind for secret in found)
    return f"It holds a secret ({', '.join(kinds)}). Take that out." if kinds else ""


def _former_names(history: History, held: Mapping[str, str], files: Files) -> set[str]:
    """The old paths of held files: a move that cannot be sent must not arrive as a deletion."""
    moves = (change.moved_from for path in held for change in history.of_entry(path))
    return {path for path in moves if path and path not in files}
