"""Keeping or reverting what the feed lists: some items, such as a turn's, or one hunk of one."""

from collections.abc import Collection, Sequence
from itertools import groupby

from memtend.history.feed import Item
from memtend.history.history import History
from memtend.history.patches import numbered, patches_of, without
from memtend.history.records import Change, Operation
from memtend.store import revert
from memtend.store.draft import Draft
from memtend.store.store import Store


def keep(history: History, items: Collection[Item]) -> None:
    """Mark them as seen, and each edit of the index of which nothing else is left to see."""
    with history.database.transaction():
        history.mark_seen(change.id for item in items for change in item.changes)
        edits = {edit for item in items for edit in item.index_edits}
        history.mark_seen(
            [change.id for change, owners in edits if all(history.change(i).seen for i in owners)]
        )


def keep_hunk(history: History, item: Item, number: int) -> None:
    if number not in item.verdicts:
        history.turns.decide(item.span, number)
    _keep_once_decided(history, item, number)


def revert_items(store: Store, items: Collection[Item]) -> Operation:
    """One step for undo. A hunk that was kept while its item was being reviewed stays."""
    begun = [item for item in items if item.unseen and item.verdicts]
    whole = [item for item in items if not (item.unseen and item.verdicts)]
    lasts = {item.span[1] for item in whole}
    # An edit that also concerns another entry is taken back only in part, line by line.
    following = {e.change for item in whole for e in item.index_edits if e.owners <= lasts}

    def plan(draft: Draft) -> None:
        revert.revert(draft, [change.id for item in whole for change in item.changes], following)
        for item in begun:
            count = len(numbered(patches_of(draft.history, item)))
            _revert_hunks(draft, item, [n for n in range(count) if n not in item.verdicts])

    operation = store.perform("revert", plan)
    keep(store.history, items)
    return operation


def revert_hunk(store: Store, item: Item, number: int) -> Operation:
    """One step for undo, which leaves the item's other hunks and all later edits alone."""
    patch, _ = numbered(patches_of(store.history, item))[number]
    if patch.is_whole and item.files == [patch.change]:
        return revert_items(store, [item._replace(verdicts={})])

    def plan(draft: Draft) -> None:
        _revert_hunks(draft, item, [number])
        draft.describe("revert a hunk of", [patch.change.path])

    if not (operation := store.perform("revert", plan)).id:
        store.history.turns.decide(item.span, number)
    _keep_once_decided(store.history, item, number)
    return operation


def _revert_hunks(draft: Draft, item: Item, numbers: Sequence[int]) -> None:
    history = draft.history
    hunks = numbered(patches_of(history, item))
    for patch, group in groupby((hunks[number] for number in numbers), lambda pair: pair[0]):
        change: Change = patch.change
        if patch.is_whole:
            revert.reverse_with_lines(draft, [change._replace(incidental=False)])
        else:
            after = history.text(change.after)
            revert.put_back(draft, change.path, after, without(after, [h for _, h in group]))

    def note(operation: Operation) -> None:
        for number in numbers:
            history.turns.decide(item.span, number, operation.id)

    draft.when_logged.append(note)


def _keep_once_decided(history: History, item: Item, number: int) -> None:
    if len({*item.verdicts, number}) >= len(numbered(patches_of(history, item))):
        keep(history, [item])
