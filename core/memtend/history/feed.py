"""What happened lately, as a person reviews it: writes by turn and by file, recalls by prompt."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from memtend.base.clock import MINUTE
from memtend.folder.layout import kind_of
from memtend.history.history import History
from memtend.history.records import Change
from memtend.history.turns import Prompt, Span, Verdict
from memtend.history.usage import Recall
from memtend.text.diff import diff_lines

_RECENT_CHANGES = 300
_RECENT_RECALLS = 150
# Telling takes a diff of the index, so only the edits likely to be in sight are folded.
_FOLDED_EDITS = 60
# Where no hook saw a prompt, one writer's changes belong together until it pauses for this long.
_PAUSE = MINUTE
_BEFORE_A_NAME = re.compile(r"[/(<\[`\s]")


class IndexEdit(NamedTuple):
    """An edit of an index that only concerns some of its turn's entries.

    `owners` has the id of the last change to each of them.
    """

    change: Change
    owners: frozenset[int]


class Item(NamedTuple):
    """One operation of memtend's, or what another program did to one file in one turn.

    `changes` are those that were meant, oldest first, then those that follow from them.
    `verdicts` are on its single hunks.
    """

    changes: tuple[Change, ...]
    index_edits: tuple[IndexEdit, ...] = ()
    verdicts: Mapping[int, Verdict] = {}

    @property
    def span(self) -> Span:
        return self.changes[0].id, self.changes[-1].id

    @property
    def key(self) -> tuple[int, ...]:
        """Two items with one key have the same diff."""
        return *self.span, *(edit.change.id for edit in self.index_edits)

    @property
    def unseen(self) -> bool:
        return not all(change.seen for change in self.changes)

    @property
    def files(self) -> list[Change]:
        """One change for each file that was meant."""
        return combined(change for change in self.changes if not change.incidental) or [
            self.changes[0]
        ]


class Turn(NamedTuple):
    """Items that were written together, newest first, and the prompt if a hook saw one."""

    items: tuple[Item, ...]
    prompt: Prompt | None = None


def recent_turns(history: History, unseen: list[Change]) -> list[Turn]:
    """The recent ones and those of these `unseen` changes, the last written first."""
    changes = {change.id: change for change in (*history.recent(_RECENT_CHANGES), *unseen)}
    oldest_first = [changes[key] for key in sorted(changes)]
    verdicts = history.turns.verdicts(min(changes, default=0))
    index_edits = [each.id for each in oldest_first if _is_index_edit(each)]
    foldable = set(index_edits[-_FOLDED_EDITS:])
    turns = []
    for prompt, operations in _by_turn(history, oldest_first):
        items = _with_index_edits(history, _by_file(operations), foldable)
        items = [
            item._replace(verdicts=verdicts[item.span]) if item.span in verdicts else item
            for item in items
        ]
        turns.append(Turn(tuple(sorted(items, key=lambda item: -item.span[1])), prompt))
    return sorted(turns, key=lambda turn: -turn.items[0].span[1])


def recent_recalls(history: History) -> list[tuple[Recall, ...]]:
    """What each prompt was given, best first. The newest prompt comes first."""
    prompts = groupby(
        history.usage.recalls(_RECENT_RECALLS), lambda each: (each.time, each.session)
    )
    return [tuple(sorted(recalls)) for _, recalls in prompts]


def combined(changes: Iterable[Change]) -> list[Change]:
    """With another program's successive writes of a file as one change, from first to last."""
    found: list[Change] = []
    places: dict[str, int] = {}
    for change in changes:
        place = places.get(change.path)
        if place is not None and _continues(first := found[place], change):
            found[place] = change._replace(
                action=first.action,
                before=first.before,
                before_modified_ns=first.before_modified_ns,
            )
        else:
            places[change.path] = len(found)
            found.append(change)
    return found


def names_file(line: str, path: str) -> bool:
    """Whether a line of an index has the name of this file, and not just as another's ending."""
    start, name, _ = line.rpartition(posixpath.basename(path))
    return bool(name) and (not start or bool(_BEFORE_A_NAME.match(start[-1])))


def _continues(earlier: Change, later: Change) -> bool:
    return (
        later.action == "edit"
        and earlier.action in ("add", "edit")
        and earlier.after == later.before
        and not (earlier.by_memtend or later.by_memtend)
    )


def _is_index_edit(change: Change) -> bool:
    return change.action == "edit" and not change.by_memtend and kind_of(change.path) == "index"


def _by_turn(
    history: History, changes: Sequence[Change]
) -> Iterable[tuple[Prompt | None, list[list[Change]]]]:
    """The operations of each turn, oldest first."""
    prompts_of = cache(history.turns.prompts)
    turns: dict[Prompt | int, list[list[Change]]] = {}
    last, burst = None, 0
    for _, group in groupby(changes, lambda each: each.operation):
        operation = list(group)
        first = operation[0]
        prompts = prompts_of(first.session) if first.actor == "agent" and first.session else []
        if place := bisect_left(prompts, first.id, key=lambda prompt: prompt.after):
            turns.setdefault(prompts[place - 1], []).append(operation)
            last = None
            continue
        if not (last and _is_same_burst(last, first)):
            burst = first.id
        turns.setdefault(burst, []).append(operation)
        last = first
    return ((key if isinstance(key, Prompt) else None, each) for key, each in turns.items())


def _is_same_burst(earlier: Change, later: Change) -> bool:
    return (
        (earlier.actor, earlier.session) == (later.actor, later.session)
        and later.actor != "you"
        and "sync" not in (earlier.action, later.action)
        and abs(later.time - earlier.time) <= _PAUSE
    )


def _by_file(operations: list[list[Change]]) -> list[list[Change]]:
    """Join the successive writes of each file. What is new is never joined to what was seen."""
    groups: list[list[Change]] = []
    latest: dict[str, list[Change]] = {}
    for operation in operations:
        change = operation[0]
        group = latest.get(change.path)
        is_apart = not group or group[-1].seen != change.seen or _is_index_edit(change)
        if group and not is_apart and _continues(group[-1], change):
            group.append(change)
        else:
            groups.append(sorted(operation, key=lambda each: (each.incidental, each.id)))
            latest[change.path] = groups[-1]
    return groups


def _with_index_edits(history: History, groups: list[list[Change]], ids: set[int]) -> list[Item]:
    """Give each of these edits of an index to the entries that it is about, if that is all."""
    entries = [
        group for group in groups if not group[0].by_memtend and kind_of(group[0].path) == "entry"
    ]
    edits: dict[int, list[IndexEdit]] = {}
    rest = []
    for group in groups:
        change = group[0]
        owners = _owners(history, change, entries) if entries and change.id in ids else []
        if not owners:
            rest.append(group)
        edit = IndexEdit(change, frozenset(owner.id for owner in owners))
        for owner in edit.owners:
            edits.setdefault(owner, []).append(edit)
    return [Item(tuple(group), tuple(edits.get(group[-1].id, ()))) for group in rest]


def _owners(history: History, edit: Change, entries: list[list[Change]]) -> list[Change]:
    """The last change to each entry whose line was edited. None if any other line was."""
    owners = []
    nearest_first = sorted(entries, key=lambda group: abs(group[-1].id - edit.id))
    for line in _changed_lines(history, edit.before, edit.after):
        if not (owner := next(_named_in(line, nearest_first), None)):
            return []
        owners.append(owner)
    # An edit that came after its entries were dealt with has to be looked at by itself.
    return owners if edit.seen or not all(owner.seen for owner in owners) else []


def _named_in(line: str, entries: list[list[Change]]) -> Iterator[Change]:
    for group in entries:
        paths = filter(None, (group[0].path, group[0].moved_from))
        if any(names_file(line, path) for path in paths):
            yield group[-1]


@lru_cache(maxsize=_FOLDED_EDITS * 2)
def _changed_lines(history: History, before: int | None, after: int | None) -> list[str]:
    """Empty if there are too many to be about single entries."""
    lines = diff_lines(history.text(before), history.text(after))
    changed = [line.text for line in lines if line.text.strip()]
    return changed if len(changed) <= _FOLDED_EDITS else []
