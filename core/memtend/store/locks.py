"""Locks: the agent's writes are refused, the person's are followed, and any other is a breach."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain, repeat
from typing import NamedTuple

from memtend.base.characters import counted
from memtend.base.errors import EntryNotFoundError, MemtendError
from memtend.base.person import require_person
from memtend.folder import index_edit
from memtend.folder.atomic import Write
from memtend.folder.layout import is_archived, kind_of, main_index
from memtend.folder.links import Resolver
from memtend.history.history import History
from memtend.history.locks import Lock
from memtend.history.patches import only_stamps
from memtend.history.records import Operation
from memtend.search.catalog import Catalog
from memtend.store import index_lines, refresh
from memtend.store.draft import Draft
from memtend.store.references import find_entry, find_path
from memtend.store.rename import relink
from memtend.store.storage import Storage

HOW_TO_PROPOSE = (
    "To propose a change instead, call memtend's `update` tool with your reason as `propose`, "
    "or tell the user."
)

# With these the person settles what a file says. Any other leaves a breach standing.
_DELIBERATE = ("edit", "restore")
_BRINGING_BACK = ("undo", "redo", "restore", "revert", "rewind")

# An entry's index, and its own line there.
_Listing = tuple[str, str]
_UNLISTED = ("", "")


class Breach(NamedTuple):
    """`path` is the file that was changed: the entry, or else the index that has its `line`."""

    lock: Lock
    what: str
    path: str
    line: str = ""


def lock(store: Storage, references: Iterable[str]) -> Operation:
    """Lock entries as they are now. No file changes, so this is no step for undo."""
    require_person("lock an entry", store.actor)
    history = store.history
    with store.lock.transaction():
        refresh.catch_up(store)
        paths = list(dict.fromkeys(_lockable(store, each) for each in references))
        listings, earlier = _listings_now(store), history.locks.all()
        locks = [
            Lock(path, history.heads.get(path).blob or 0, *listings.get(path, _UNLISTED))
            for path in paths
        ]
        new = [each for each in locks if each[:4] != earlier.get(each.path, ())[:4]]
        with history.database.transaction():
            for each in new:
                history.locks.put(each)
                history.news.post("lock", each.path)
            _serve_anew(history, new)
        store.update_catalog()
    return _done("lock", [each.path for each in new])


def unlock(store: Storage, references: Iterable[str]) -> Operation:
    """An entry may since have been deleted."""
    require_person("unlock an entry", store.actor)
    history = store.history
    with store.lock.transaction():
        refresh.catch_up(store)
        locks = history.locks.all()
        paths = (r if r in locks else find_path(store.catalog, history, r) for r in references)
        lifted = {path: locks[path] for path in paths if path in locks}
        with history.database.transaction():
            history.locks.remove(lifted)
            for path in lifted:
                history.news.post("unlock", path)
            _serve_anew(history, lifted.values())
        store.update_catalog()
    return _done("unlock", list(lifted))


def refusal(path: str) -> str:
    return f"The user has locked {path}, so nothing was changed. {HOW_TO_PROPOSE}"


def breaches(store: Storage) -> list[Breach]:
    """As of the last catch-up."""
    history, found = store.history, []
    for path, held in history.locks.all().items():
        if not history.heads.get(path).present:
            found.append(Breach(held, "it was deleted or moved", path))
        elif not _is_intact(history, held):
            found.append(Breach(held, "it was changed", path))
        elif (listing := _listings_now(store).get(path, _UNLISTED)) != held.listing:
            how = "changed" if listing[1] else "removed"
            index = held.index_path or listing[0]
            found.append(Breach(held, f"its index line was {how}", index, listing[1]))
    return found


def with_locked_lines(store: Storage, index: str, text: str) -> str:
    """An index's text with changed lines as they were locked. Every line keeps its number."""
    for breach in breaches(store):
        if breach.path == index:
            pairs = zip(
                breach.line.splitlines(),
                chain(breach.lock.line.splitlines(), repeat("")),
                strict=False,
            )
            for now, locked in pairs:
                text = text.replace(now, locked, 1) if now.strip() else text
    return text


def put_back(draft: Draft, paths: Collection[str]) -> None:
    """Give locked entries the text and the index line that they were locked with."""
    history, locks = draft.history, draft.history.locks.all()
    for path in paths:
        if not (held := locks.get(path)):
            raise EntryNotFoundError(f"{path} is no longer locked.")
        if draft.read(path) is None:
            _bring_back(draft, held)
        if not _is_intact(history, held):
            draft.write(path, history.text(held.blob))
        _put_line_back(draft, held)
    draft.describe("put back", list(paths))


def uphold(store: Storage, action: str, draft: Draft, writes: Sequence[Write]) -> None:
    """Refuse an operation of the agent's that touches a lock, or have locks follow the person's."""
    by_path = {write.path: write for write in writes}
    is_relisted = any(kind_of(path) == "index" for path in by_path)
    locks = store.history.locks.all(pruned=True)
    touched = [held for path, held in locks.items() if is_relisted or path in by_path]
    if action == "sync" or not (touched or draft.lock_heirs):
        return
    before = _listings_now(store)
    after = _listings_in(draft, by_path) if is_relisted else before
    moves = {write.source: write.path for write in writes if write.after is not None}
    for held in touched:
        write = by_path.get(held.path)
        path = moves.get(held.path, held.path) if write and write.after is None else held.path
        listings = before.get(held.path, _UNLISTED), after.get(path, _UNLISTED)
        if not (write or listings[0] != listings[1]):
            continue
        if store.actor == "you":
            _follow(draft, action, held, path, write, listings)
        elif not held.pruned and (
            (write and draft.read(held.path) != store.history.text(held.blob))
            or listings[1] not in (listings[0], held.listing)
        ):
            raise MemtendError(refusal(held.path))
    if store.actor == "you":
        for path in draft.lock_heirs - store.history.locks.all().keys():
            _hand_on(draft, path, after.get(path, _UNLISTED))


def _hand_on(draft: Draft, path: str, listing: _Listing) -> None:
    history = draft.history

    def put(operation: Operation) -> None:
        if blob := history.heads.get(path).blob:
            history.locks.put(Lock(path, blob, *listing, origin=operation.id))

    draft.when_logged.append(put)


def _follow(
    draft: Draft,
    action: str,
    held: Lock,
    path: str,
    write: Write | None,
    listings: tuple[_Listing, _Listing],
) -> None:
    """Move the baseline as the person's operation is logged. `path` is where the entry goes."""
    history = draft.history
    was_intact, was_listed = _is_intact(history, held), listings[0] == held.listing
    is_deliberate = action in _DELIBERATE

    def move(operation: Operation) -> None:
        step = _step_of(history, operation)
        if action == "undo" and step == held.repair and not held.pruned:
            return None
        new, blob = held._replace(path=path), history.heads.get(path).blob
        if blob is None:
            new = new._replace(pruned=held.pruned or bool(write))
        elif step == held.origin:
            new = Lock(path, blob, *listings[1], pruned=action == "undo", origin=step)
        elif held.pruned:
            if not (write and write.before is None and action in _BRINGING_BACK):
                return history.locks.remove([held.path])
            new = new._replace(pruned=False, index_path=listings[1][0], line=listings[1][1])
        else:
            if write and (was_intact or is_deliberate):
                new = new._replace(blob=blob)
            if was_listed or (listings[0] != listings[1] and (is_deliberate or action == "index")):
                new = new._replace(index_path=listings[1][0], line=listings[1][1])
            if not (was_intact and was_listed) and path == held.path:
                new = new._replace(repair=step)
            unseen = history.of_entry(path) if new.blob == blob and not was_intact else ()
            history.mark_seen(each.id for each in unseen if not each.seen)
        history.locks.remove([held.path])
        return history.locks.put(new)

    draft.when_logged.append(move)


def _step_of(history: History, operation: Operation) -> int:
    """The step for undo that the operation is, or that it undoes or redoes."""
    sql = "SELECT operation FROM undo_steps WHERE latest = ?"
    return int(history.database.value(sql, operation.id) or operation.id)


def _done(action: str, paths: list[str]) -> Operation:
    subject = paths[0] if len(paths) == 1 else counted(len(paths), "entry", "entries")
    return Operation(0, action, f"{action} {subject}" if paths else "nothing to change", (*paths,))


def _lockable(store: Storage, reference: str) -> str:
    entry = find_entry(store.catalog, reference)
    if entry.kind != "entry" or entry.archived:
        raise MemtendError(f"{entry.path} is not an entry in the agent's sight: cannot lock it.")
    if store.history.heads.get(entry.path).problem:
        raise MemtendError(f"History does not hold the text of {entry.path}: cannot lock it.")
    return entry.path


def _serve_anew(history: History, locks: Iterable[Lock]) -> None:
    """Have the cache take them in again: it holds the locked text, whatever the file says."""
    history.heads.put([history.heads.get(each.path) for each in locks])


def _is_intact(history: History, held: Lock) -> bool:
    head = history.heads.get(held.path)
    if head.problem or head.blob is None:
        return False
    return head.blob == held.blob or only_stamps(history, held.blob, head.blob)


def _bring_back(draft: Draft, held: Lock) -> None:
    history = draft.history
    sql = "SELECT path, max(id) FROM changes WHERE moved_from = ? AND moved_from != ''"
    moved_to = history.database.value(sql, held.path)
    deletions = {gone: held.path for gone in history.deleted() if gone.path == held.path}
    if moved_to and not deletions and draft.read(moved_to) is not None:
        relink(draft, moved_to, held.path)
        draft.move(moved_to, held.path)
    else:
        draft.write(held.path, history.text(held.blob))
        index_lines.relist(draft, deletions)


def _put_line_back(draft: Draft, held: Lock) -> None:
    index, line = _listings_in(draft, [held.path]).get(held.path, _UNLISTED)
    if (index, line) == held.listing:
        return
    history, resolver = draft.history, draft.resolver([held.path])
    if index == held.index_path:
        text = index_edit.replace_lines(draft.text(index), index, resolver, {held.path: held.line})
        draft.write(index, text, incidental=True)
        return
    if line:
        index_lines.unlist(draft, [held.path])
    if index := held.index_path:
        # An earlier version shows where the line stood. One that was deleted comes back whole.
        versions = (history.text(change.before) for change in history.of_entry(index))
        earlier = next((text for text in versions if held.line.strip() in text), held.line)
        text = earlier if (now := draft.read(index)) is None else now
        text = index_edit.reinstate_all(text, earlier, index, resolver, [held.path])
        draft.write(index, text, incidental=True)


def _listings_now(store: Storage) -> Mapping[str, _Listing]:
    return _listings_at(store.history, store.catalog, store.history.mark)


@lru_cache(maxsize=4)
def _listings_at(history: History, catalog: Catalog, _mark: str) -> Mapping[str, _Listing]:
    indexes = (each.path for each in catalog.documents() if each.kind == "index")
    texts = {path: history.current_text(path) or "" for path in indexes if not is_archived(path)}
    return _listings(texts, catalog.resolver())


def _listings_in(draft: Draft, also: Iterable[str]) -> Mapping[str, _Listing]:
    return _listings({path: draft.text(path) for path in draft.indexes()}, draft.resolver(also))


def _listings(texts: Mapping[str, str], resolver: Resolver) -> Mapping[str, _Listing]:
    """Of an entry that several indexes list, the line in the main one."""
    main = main_index(texts)
    return {
        path: (index, line.text.rstrip() + "\n")
        for index in sorted(texts, key=lambda index: (index == main, index))
        for path, line in index_edit.own_lines(texts[index], index, resolver).items()
    }
