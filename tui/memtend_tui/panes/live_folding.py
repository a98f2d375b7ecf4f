"""An agent saves an entry in two writes: the file, then its index line. Live shows them as one."""

import posixpath
from functools import lru_cache

from memtend.base.clock import MINUTE
from memtend.folder.layout import kind_of
from memtend.history.history import History
from memtend.history.records import Change
from memtend.text.diff import diff_lines

# Telling takes a diff of the index, so only the operations likely to be in sight are folded.
_FOLDED_OPERATIONS = 60


def fold_index_lines(history: History, operations: list[list[Change]]) -> list[list[Change]]:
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
