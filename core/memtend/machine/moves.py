"""Moving and copying entries from one store to another."""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import NamedTuple

from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate
from memtend.folder import index_edit
from memtend.folder.entry import Entry
from memtend.folder.layout import INDEX, free_path
from memtend.folder.links import Resolver, rebase, retarget
from memtend.history.guards import Guard
from memtend.history.records import Operation
from memtend.machine.roles import role_subfolders
from memtend.store import index_lines
from memtend.store.draft import Draft, SecondStorePlan
from memtend.store.registry import is_read_only, require_writable
from memtend.store.store import Store


class _MovingEntry(NamedTuple):
    """An entry on its way. `lines` are its index lines and their heading, linked from the root.

    Its lock and its guard go with it, unless it is only copied.
    """

    entry: Entry
    text: str
    modified_ns: int | None
    lines: str
    is_locked: bool = False
    guard: Guard | None = None


def move_entries(
    source: Store,
    references: str | Iterable[str],
    destination: Store,
    *,
    copy: bool = False,
    label: str = "",
) -> Operation:
    """Move or copy entries. One undo, from either store, covers both.

    A name that is taken there gets a number. History calls the destination by its `label`, or
    else by its path.
    """
    action = "copy" if copy else "move"
    several = [references] if isinstance(references, str) else list(references)
    paths = list(dict.fromkeys(source.entry(reference).path for reference in several))
    for path in paths:
        if destination.root in (source.root, (source.root / path).parent):
            raise MemtendError(f"{path} is in {abbreviate(destination.root)} already.")
    require_writable(destination.root)
    roles, where = role_subfolders(source), f"to {label or abbreviate(destination.root)}"

    def plan(draft: Draft) -> None:
        send(draft, paths, lambda: nullcontext(destination), copy=copy, roles=roles)
        draft.describe(action, paths, where)

    def receive(draft: Draft) -> None:
        origin = Draft(source)
        _put(draft, [_take(origin, path, action) for path in paths], roles)
        draft.describe(action, paths, where)

    if copy and is_read_only(source.root):
        # It takes no operations, so the step for undo is the destination's alone.
        return destination.perform(action, receive)
    return source.perform(action, plan)


def send(
    draft: Draft,
    paths: Sequence[str],
    open_destination: Callable[[], AbstractContextManager[Store]],
    *,
    copy: bool = False,
    roles: tuple[str, ...] = (),
) -> None:
    """Draft a transfer. An entry keeps its subfolder, unless that is one of the `roles`."""
    entries = [_take(draft, path, "copy" if copy else "move") for path in paths]
    if not copy:
        for path in paths:
            draft.write(path, None)
        index_lines.unlist(draft, paths)
    draft.second_store_plans.append(
        SecondStorePlan(open_destination, partial(_put, entries=entries, roles=roles))
    )


def _take(draft: Draft, path: str, verb: str) -> _MovingEntry:
    entry = draft.live_entry(path, verb)
    if entry.kind != "entry":
        raise MemtendError(f"{path} is the {entry.kind}, not an entry: cannot {verb} it.")
    resolver, lines = draft.resolver(), ""
    for index in draft.catalog.indexes_naming(path)[:1]:
        own = index_edit.reinstate_all("", draft.text(index), index, resolver, [path])
        lines = rebase(own, index, INDEX, resolver)
    moving = _MovingEntry(entry, draft.text(path), draft.modified_ns(path), lines)
    if verb == "copy":
        return moving
    history = draft.history
    return moving._replace(is_locked=path in history.locks.all(), guard=history.guards.get(path))


def _put(draft: Draft, entries: Sequence[_MovingEntry], roles: tuple[str, ...]) -> None:
    for moving in entries:
        path = _place_for(draft, moving, roles)
        if not draft.is_taken(path):
            draft.write(path, moving.text, modified_ns=moving.modified_ns)
        if not draft.catalog.indexes_naming(path):
            _list(draft, moving, path)
        if moving.is_locked:
            draft.lock_heirs.add(path)
        if moving.guard:
            draft.when_logged.append(partial(_arm, draft, moving.guard._replace(path=path)))


def _arm(draft: Draft, guard: Guard, operation: Operation) -> None:
    """When the agent moves an entry, its guard stays where the person armed it."""
    if draft.history.change(operation.id).actor == "you":
        draft.history.guards.put(guard)


def _place_for(draft: Draft, moving: _MovingEntry, roles: tuple[str, ...]) -> str:
    """The path in the destination: a free one, or one that has the same text already."""
    path = moving.entry.path
    if path.startswith(roles) or not (draft.root / posixpath.dirname(path)).is_dir():
        path = posixpath.basename(path)
    return free_path(path, lambda each: draft.is_taken(each) and draft.read(each) != moving.text)


def _list(draft: Draft, moving: _MovingEntry, path: str) -> None:
    if not draft.owner.lists_entries:
        return
    entry, index = moving.entry, index_lines.index_for(draft, path) or INDEX
    lines = moving.lines
    if path != entry.path:
        lines = retarget(lines, INDEX, Resolver([(entry.path, entry.name)]), entry.path, path)
    resolver = draft.resolver([path])
    before = draft.read(index) or ""
    lines = rebase(lines, INDEX, index, resolver)
    after = index_edit.reinstate_all(before, lines, index, resolver, [path])
    if after == before:
        index_lines.list_entries(draft, [entry._replace(path=path)])
    else:
        draft.write(index, after, incidental=True)
