"""What happened lately, in the steps that a person reviews: operations, and recalls by prompt."""

import posixpath
from functools import lru_cache
from itertools import groupby

from memtend.base.clock import MINUTE
from memtend.folder.layout import kind_of
from memtend.history.history import History
from memtend.history.records import Change
from memtend.history.usage import Recall
from memtend.text.diff import diff_lines

_RECENT_CHANGES = 300
_RECENT_RECALLS = 150
# Telling takes a diff of the index, so only the operations likely to be in sight are folded.
_FOLDED_OPERATIONS = 60


def recent_operations(history: History, unseen: list[Change]) -> list[tuple[Change, ...]]:
    """The recent ones and those of these `unseen` changes, newest first.

    Each has the changes that were meant, then those that follow from them. An agent writes an
    entry and its index line in two steps, which count as one here.
    """
    changes = {change.id: change for change in (*history.recent(_RECENT_CHANGES), *unseen)}
    newest_first = (changes[key] for key in sorted(changes, reverse=True))
    operations = [list(group) for _, group in groupby(newest_first, lambda each: each.operation)]
    return [
        tuple(sorted(operation, key=lambda change: (change.incidental, change.id)))
        for operation in _fold_index_lines(history, operations)
    ]


def recent_recalls(history: History) -> list[tuple[Recall, ...]]:
    """What each prompt was given, best first. The newest prompt comes first."""
    prompts = groupby(
        history.usage.recalls(_RECENT_RECALLS), lambda each: (each.time, each.session)
    )
    return [tuple(sorted(recalls)) for _, recalls in prompts]


def _fold_index_lines(history: History, operations: list[list[Change]]) -> list[list[Change]]:
    """Join each edit of an index to the operation beside it, if it is about that file alone."""
    folded: list[list[Change]] = []
    for operation in operations[:_FOLDED_OPERATIONS]:
        pair = [*folded[-1], *operation] if folded else []
        if len(pair) == 2:
            entry, index = sorted(pair, key=lambda change: kind_of(change.path) == "index")
            if _follows(history, entry, index):
                folded[-1] = [entry, index._replace(incidental=True)]
                continue
        folded.append(operation)
    return folded + operations[_FOLDED_OPERATIONS:]


@lru_cache(maxsize=_FOLDED_OPERATIONS * 2)
def _follows(history: History, entry: Change, index: Change) -> bool:
    if (
        (kind_of(entry.path), kind_of(index.path)) != ("entry", "index")
        or entry.action not in ("add", "delete")
        or index.action != "edit"
        or "you" in (entry.actor, index.actor)
        or abs(entry.time - index.time) > MINUTE
    ):
        return False
    lines = diff_lines(history.text(index.before), history.text(index.after))
    changed = [line for line in lines if line.text.strip()]
    sign = "+" if entry.action == "add" else "-"
    name = posixpath.basename(entry.path)
    return len(changed) == 1 and changed[0].sign == sign and name in changed[0].text
