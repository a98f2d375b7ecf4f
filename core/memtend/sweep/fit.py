"""Fit the index: bring it under 80% of what the agent loads, without destroying any text.

What is finished or superseded is archived. Then lines move to a second-level index, least
useful first, until there is room: logs and status, then entries' lines, and rules last.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple

from memtend.base.characters import shortened
from memtend.base.clock import DAY, long_age
from memtend.folder.entry import Entry
from memtend.folder.index import MAX_LINES, Extent, measure
from memtend.folder.index_edit import remove_entries
from memtend.folder.index_outline import Outline
from memtend.folder.index_style import type_of_section
from memtend.folder.layout import kind_of
from memtend.history.history import History
from memtend.search.catalog import Catalog
from memtend.store.archive import archive
from memtend.store.draft import Draft
from memtend.store.store import Store
from memtend.sweep import overflow
from memtend.sweep.findings import quote
from memtend.sweep.index_parts import Key, Part, Parts, Worth, worth_of
from memtend.sweep.relevance import (
    has_open_items,
    is_finished,
    is_pinned,
    is_standing,
    last_touched,
    retired_lines,
)

# So many of the newest feedback entries stay loaded, whatever else has to go.
_RECENT_CORRECTIONS = 20
_NOT_REACHED = (
    "What is left is pinned, or is about the user and their feedback, and stays loaded. "
    "Merge or archive some of it by hand."
)


class Move(NamedTuple):
    """For prose, which is no entry's line, `path` is the index itself."""

    verb: Literal["archive", "move"]
    path: str
    reason: str


class FitPlan(NamedTuple):
    """Give `plan` to `Store.perform`. If the target is not `reached`, `obstacle` says why."""

    moves: list[Move]
    before: Extent
    after: Extent
    reached: bool
    plan: Callable[[Draft], None]
    obstacle: str = ""


def plan_fit(store: Store) -> FitPlan:
    """Changes nothing. Lines and entries that change before the plan is carried out stay put."""
    index = store.status().index.path or ""
    return _plan(store.catalog, store.history, index, store.history.current_text(index) or "")


def fit(draft: Draft, index: str) -> None:
    """Plan and carry out in one go."""
    _plan(draft.catalog, draft.history, index, draft.text(index)).plan(draft)


def _plan(catalog: Catalog, history: History, index: str, text: str) -> FitPlan:
    before = measure(text)
    if overflow.has_room(before):
        return FitPlan([], before, before, True, lambda _: None)
    resolver = catalog.resolver()
    entries = {entry.path: entry for entry in catalog.entries()}
    outline = Outline(text, index, resolver)
    finished = _finished(outline, entries, history)
    versions = {move.path: history.heads.get(move.path).blob for move in finished}
    if finished:
        outline = Outline(remove_entries(text, index, resolver, versions), index, resolver)
    choice = _Choice(Parts(outline), entries, history)
    after = measure(choice.parts.remainder(choice.leaving))

    def plan(draft: Draft) -> None:
        heads = draft.history.heads
        unchanged = [path for path, blob in versions.items() if heads.get(path).blob == blob]
        if present := [path for path in unchanged if draft.is_taken(path)]:
            archive(draft, present)
        parts = Parts(Outline(draft.text(index), index, draft.resolver()))
        if lines := parts.extract(choice.leaving):
            draft.write(index, parts.remainder(choice.leaving))
            overflow.append(draft, index, lines)
        draft.summary = f"fit {index}"

    reached = overflow.has_room(after)
    moves = finished + choice.moves()
    return FitPlan(moves, before, after, reached, plan, "" if reached else _NOT_REACHED)


def _finished(outline: Outline, entries: Mapping[str, Entry], history: History) -> list[Move]:
    """The moves that archive the listed entries which are superseded or finished."""
    retired = retired_lines(outline)
    moves = []
    for path in dict.fromkeys(path for block in outline.blocks for path in block.owners):
        entry = entries.get(path)
        if not entry or entry.problem or is_pinned(entry):
            continue
        if entry.superseded or path in retired:
            moves.append(Move("archive", path, "superseded"))
        elif is_finished(entry) and not has_open_items(history.current_text(path) or ""):
            moves.append(Move("archive", path, "marked COMPLETE"))
    return moves


class _Choice:
    """The parts that leave the index, each with what stays in its place."""

    def __init__(self, parts: Parts, entries: Mapping[str, Entry], history: History) -> None:
        self.parts = parts
        self.leaving: dict[Key, str] = {}
        self._entries = entries
        self._tallies = history.usage.tallies()
        self._choose()

    def moves(self) -> list[Move]:
        by_key = {part.key: part for part in self.parts.all}
        return [
            Move("move", path, self._reason(by_key[key]))
            for key in self.leaving
            for path in by_key[key].owners or [self.parts.outline.path]
        ]

    def _choose(self) -> None:
        kept = self._kept_loaded()
        movable = [part for part in self.parts.all if not self._must_stay(part, kept)]
        others = [part for part in movable if not self._is_standing(part)]
        lines = sorted((part for part in others if part.blocks[0].pointers), key=self._usefulness)
        prose = [part for part in reversed(others) if not part.blocks[0].pointers]
        worth = {part.key: worth_of(part) for part in others}
        # Of equal worth, an entry's line goes before prose, as the entry can still be recalled.
        order = sorted(lines + prose, key=lambda part: worth[part.key])
        facts = [part for part in order if worth[part.key] < Worth.INSTRUCTION]
        self._abridge(lines)
        self._take(((part, "") for part in facts), overflow.has_room)
        self._abridge(self.parts.all[::-1])
        self._take(((part, "") for part in order[len(facts) :]), overflow.has_room)
        # Standing lines move only if some would be cut anyway, and then from the cut upwards.
        if self._extent(self.leaving).fraction > 1:
            last = sorted(movable, key=lambda part: ("user" in self._types(part), -part.start))
            self._take(((part, "") for part in last), overflow.has_room)

    def _abridge(self, parts: list[Part]) -> None:
        steps = ((part, self.parts.abridged(part)) for part in parts)
        self._take((step for step in steps if step[1]), overflow.has_room_for_text)

    def _take(self, steps: Iterable[tuple[Part, str]], is_enough: Callable[[Extent], bool]) -> None:
        """Apply the fewest of `steps`, in order, that make the index small enough."""
        if is_enough(self._extent(self.leaving)):
            return
        texts = {part.key: text for part, text in steps if self.leaving.get(part.key) != ""}
        open_steps = list(texts.items())

        def suffice(count: int) -> bool:
            return is_enough(self._extent(self.leaving | dict(open_steps[:count])))

        # No more than this many parts can stay, so the search is as short for any index.
        fewest = max(0, len(open_steps) - MAX_LINES)
        count = bisect_left(range(len(open_steps)), True, lo=fewest, key=suffice)
        self.leaving.update(open_steps[:count])

    def _extent(self, leaving: Mapping[Key, str]) -> Extent:
        return measure(self.parts.remainder(leaving))

    def _kept_loaded(self) -> set[str]:
        listed = [entry for part in self.parts.all for entry in self._entries_of(part)]
        # Among those of one day, the line that was added last is the newest.
        feedback = [entry for entry in listed if entry.type == "feedback"]
        feedback.sort(key=lambda entry: entry.modified // DAY)
        return {e.path for e in [*feedback[-_RECENT_CORRECTIONS:], *filter(is_pinned, listed)]}

    def _must_stay(self, part: Part, kept: set[str]) -> bool:
        return any(path in kept or kind_of(path) != "entry" for path in part.paths)

    def _is_standing(self, part: Part) -> bool:
        if part.owners and all(self._types(part)):
            return any(map(is_standing, self._entries_of(part)))
        return any(type_of_section(title) in ("user", "feedback") for title in part.key[0])

    def _usefulness(self, part: Part) -> tuple[bool, float, int]:
        entries = self._entries_of(part)
        is_urgent = any(entry.status == "HIGH PRIORITY" or entry.tier == 1 for entry in entries)
        tallies = filter(None, (self._tallies.get(entry.path) for entry in entries))
        uses = sum(tally.recalls + tally.reads for tally in tallies)
        return is_urgent, self._touched(part) // DAY, uses

    def _touched(self, part: Part) -> float:
        return max((last_touched(e, self._tallies) for e in self._entries_of(part)), default=0.0)

    def _reason(self, part: Part) -> str:
        if self.leaving[part.key]:
            return "overlong line; a short one stays"
        if not part.owners:
            words = part.key[0][-1] if len(part.blocks) > 1 and part.key[0] else part.key[1]
            return f"text: {shortened(quote(words), 60)}"
        if self._is_standing(part):
            return "user and feedback lines alone are more than the agent loads"
        return f"last changed or used {long_age(self._touched(part))}"

    def _types(self, part: Part) -> list[str]:
        return [entry.type for entry in self._entries_of(part)]

    def _entries_of(self, part: Part) -> list[Entry]:
        return [self._entries[path] for path in part.paths if path in self._entries]
