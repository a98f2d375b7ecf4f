"""Commands that several sessions ran in the same order, perhaps with others in between.

A sequence grows from a pair of steps that mostly come together, one step at a time, for as long
as most of its sessions have that step too. So its pieces are never listed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from math import sqrt
from typing import NamedTuple

from memtend.base.characters import shortened
from memtend.synthesis.material import Activity, Mention
from memtend.synthesis.observations import FEWEST_SESSIONS, Pattern
from memtend.synthesis.repeats import Occurrence, pattern_of, recurs
from memtend.synthesis.week import Week
from memtend.text.secrets import masked_line
from memtend.text.shell import Step, is_ordinary, steps_of

# How far apart two steps may be: up to three others in between.
_REACH = 4
_MOST_STEPS = 12
_LONGEST_STEP = 160
# Steps that are merely common meet by chance, but in few of the sessions that have either.
_TOGETHER = 0.5
# The share of a sequence's sessions that must have a step for it to join.
_USUAL = 0.8
_IN_ORDER = 0.7


class Run(NamedTuple):
    """The steps of one activity. One that is repeated straight away counts once."""

    occasion: str
    names: list[str]
    steps: list[tuple[Step, Mention]]


class _Match(NamedTuple):
    """Where a sequence occurs: the number of a run, and the position of each step in it."""

    run: int
    places: tuple[int, ...]


def runs_of(activities: Iterable[Activity]) -> list[Run]:
    runs = []
    for activity in activities:
        every = ((step, it) for it in activity.commands for step in steps_of(it.text))
        steps = [list(same)[-1] for _, same in groupby(every, lambda pair: pair[0].name)]
        if len(steps) > 1:
            runs.append(Run(activity.occasion, [step.name for step, _ in steps], steps))
    return runs


def repeated_sequences(activities: list[Activity], week: Week) -> Iterator[Pattern]:
    miner = _Miner(runs_of(activities))
    for matches in miner.sequences():
        occurrences = [_occurrence(miner.runs[run], places) for run, places in matches]
        if recurs(occurrences, week):
            taken = [[miner.runs[run].steps[at][0] for at in places] for run, places in matches]
            steps = tuple(map(_shown, zip(*taken, strict=True)))
            unbroken = sum(len(it.places) / (it.places[-1] - it.places[0] + 1) for it in matches)
            yield pattern_of(
                "commands", " → ".join(steps), occurrences, unbroken / len(matches), steps
            )


def occurrences_of_sequence(names: Sequence[str], runs: Iterable[Run]) -> Iterator[Occurrence]:
    for run in runs:
        ways: dict[int, tuple[int, ...]] = {
            place: (place,) for place, name in enumerate(run.names) if name in names[:1]
        }
        for name in names[1:]:
            ways = {
                place: (*way, place)
                for last, way in ways.items()
                for place in range(last + 1, min(last + _REACH + 1, len(run.names)))
                if run.names[place] == name
            }
        yield from (_occurrence(run, way) for way in ways.values())


def is_part(part: Iterable[str], whole: Iterable[str]) -> bool:
    """Whether `whole` has all of `part` in order, perhaps with others in between."""
    rest = iter(whole)
    return all(name in rest for name in part)


class _Miner:
    def __init__(self, runs: list[Run]) -> None:
        self.runs = runs
        held = {(name, run.occasion) for run in runs for name in run.names}
        self._sessions = Counter(name for name, _ in held)

    def sequences(self) -> Iterator[list[_Match]]:
        found: list[list[str]] = []
        used: set[tuple[int, int]] = set()
        for seeds in self._pairs():
            while True:
                free = [it for it in seeds if any((it.run, at) not in used for at in it.places)]
                if self._support(free) < FEWEST_SESSIONS:
                    break
                matches = self._grown(free)
                used.update((it.run, at) for it in matches for at in it.places)
                names = self._names(matches[0])
                # What is left of a known sequence, or the same steps in another order.
                if any(
                    len({*names} - {*it}) < min(2, len(names) - 2) or {*names} <= {*it}
                    for it in found
                ):
                    break
                distinctive = sum(not is_ordinary(name) for name in names)
                if distinctive > 1 or len(names) > 2:
                    found.append(names)
                    yield matches

    def _pairs(self) -> list[list[_Match]]:
        """The matches of each pair of steps that belong together, the most widely seen first."""
        pairs: defaultdict[tuple[str, str], list[_Match]] = defaultdict(list)
        for number, run in enumerate(self.runs):
            for place, first in enumerate(run.names):
                if self._sessions[first] >= FEWEST_SESSIONS:
                    for later in range(place + 1, min(place + _REACH + 1, len(run.names))):
                        if (second := run.names[later]) == first:
                            break
                        pairs[first, second].append(_Match(number, (place, later)))
        ranked = []
        for (first, second), matches in pairs.items():
            support = self._support(matches)
            if (
                support >= FEWEST_SESSIONS
                and support >= _TOGETHER * sqrt(self._sessions[first] * self._sessions[second])
                and not (is_ordinary(first) and is_ordinary(second))
                and self._keep_order(first, second)
            ):
                ranked.append((is_ordinary(first) or is_ordinary(second), -support, matches))
        return [matches for _, _, matches in sorted(ranked)]

    def _keep_order(self, first: str, second: str) -> bool:
        """Whether the two mostly come in this order. Checks run in any order are no procedure."""
        both = [run.names for run in self.runs if first in run.names and second in run.names]
        return sum(it.index(first) < it.index(second) for it in both) >= _IN_ORDER * len(both)

    def _grown(self, matches: list[_Match]) -> list[_Match]:
        """The matches, extended by one step at a time while most of their sessions have it."""
        while len(names := self._names(matches[0])) < _MOST_STEPS:
            longer: defaultdict[tuple[int, str], list[_Match]] = defaultdict(list)
            for match in matches:
                for slot, name, place in self._neighbours(match, names):
                    places = (*match.places[:slot], place, *match.places[slot:])
                    longer[slot, name].append(_Match(match.run, places))
            support = self._support(matches)
            fitting = [
                (kept, option)
                for (_, name), option in longer.items()
                if (kept := self._support(option)) >= FEWEST_SESSIONS
                and kept >= support * (0.5 if kept >= _USUAL * self._sessions[name] else _USUAL)
            ]
            if not fitting:
                break
            matches = max(fitting)[1]
        return matches

    def _neighbours(self, match: _Match, taken: list[str]) -> Iterator[tuple[int, str, int]]:
        """Each step that could join the match: its slot there, its name and its nearest place."""
        names, first, last = self.runs[match.run].names, match.places[0], match.places[-1]
        windows = [
            range(first - 1, max(first - _REACH, 0) - 1, -1),
            *(range(before + 1, after) for before, after in pairwise(match.places)),
            range(last + 1, min(last + _REACH + 1, len(names))),
        ]
        for slot, window in enumerate(windows):
            nearest = {names[place]: place for place in reversed(window)}
            yield from ((slot, name, at) for name, at in nearest.items() if name not in taken)

    def _names(self, match: _Match) -> list[str]:
        return [self.runs[match.run].names[place] for place in match.places]

    def _support(self, matches: list[_Match]) -> int:
        """How many sessions the matches are in."""
        return len({self.runs[match.run].occasion for match in matches})


def _occurrence(run: Run, places: tuple[int, ...]) -> Occurrence:
    quote = " → ".join(" ".join(run.steps[place][0].words) for place in places)
    return Occurrence(run.occasion, run.steps[places[0]][1], quote)


def _shown(steps: Sequence[Step]) -> str:
    """A step as it was usually run, with `…` for the arguments that varied."""
    usual = Counter(word for step in steps for word in set(step.words))
    typical = max(steps, key=lambda it: sum(2 * usual[word] - len(steps) for word in it.words))
    named = typical.name.split()
    words = [
        word if 2 * usual[word] > len(steps) or word.endswith(tuple(named)) else "…"
        for word in typical.words
    ]
    text = " ".join(word for word, _ in groupby(words)).removeprefix("… ")
    if [step.name for step in steps_of(text)] != [typical.name]:
        text = " ".join(typical.words)
    return shortened(masked_line(text), _LONGEST_STEP)
