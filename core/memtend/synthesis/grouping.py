"""Gathering the texts that say the same, without comparing each with every other."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product

from memtend.base.errors import MemtendError
from memtend.search.semantic.meaning import readable_gist
from memtend.search.semantic.status import is_ready
from memtend.text.gist import Gist
from memtend.text.sameness import AGREEING, similar_pairs

Link = tuple[float, int, int]

_WORTH_COMPARING = 0.3
# Too weak to begin a group, but enough to join one with two of the words that its members share.
_NEARLY_AGREEING = 0.4
_MEMBERS_CHECKED = 4
# The share of a group's members that must have a term for it to be in the core.
_CORE_SHARE = 0.6
_OWN_SHARE = 0.4
_ALL_BUT_THE_SAME = 0.7
_MOST_EMBEDDED = 300
# The cosine from which two sentences mean the same. A word in common raises it by itself.
_CLOSE = 0.55
_CLOSE_WITH_A_WORD = 0.68


def links_by_words(gists: Sequence[Gist], score: Callable[[Gist, Gist], float]) -> Iterator[Link]:
    """The pairs of gists that agree enough, each as (strength, position, position)."""
    for one, other in similar_pairs([gist.terms for gist in gists], _WORTH_COMPARING):
        if (strength := score(gists[one], gists[other])) >= _NEARLY_AGREEING:
            yield strength, one, other


def links_by_meaning(gists: Sequence[Gist], places: Sequence[int]) -> list[Link]:
    """The pairs that mean the same, among the latest of `places`. Empty without the model."""
    if not is_ready():
        return []
    places = [place for place in places if readable_gist(gists[place].text)][-_MOST_EMBEDDED:]
    try:
        from memtend.search.semantic.model import embed

        vectors = embed([gists[place].text for place in places])
    except (ImportError, MemtendError):
        return []
    cosines = vectors @ vectors.T
    return [
        (AGREEING * float(cosines[row, column]), places[row], places[column])
        for row, column in zip(*(cosines >= _CLOSE).nonzero(), strict=True)
        if row < column
        and (
            cosines[row, column] >= _CLOSE_WITH_A_WORD
            or gists[places[row]].telling.isdisjoint(gists[places[column]].telling)
        )
    ]


def groups_of(
    gists: Sequence[Gist],
    links: Iterable[Link],
    meant: Iterable[Link],
    conflict: Callable[[Gist, Gist], bool],
) -> list[list[int]]:
    """Join by the strongest `links` first, then by those that are `meant` alike.

    Words link a chain of sentences whose ends have nothing in common. So groups join by them
    only if most of each group shares a subject with most of the other.
    """
    ranked = sorted(links, reverse=True)
    groups = _Groups(gists, conflict, ranked)
    if doubtful := groups.doubtful():
        firm = [it for it in ranked if it[0] >= _ALL_BUT_THE_SAME or doubtful.isdisjoint(it[1:])]
        groups = _Groups(gists, conflict, firm)
    for _, one, other in sorted(meant, reverse=True):
        groups.join(one, other)
    return [group for group in groups.members if group]


class _Groups:
    """Groups of positions in `gists`. A group's core is the terms that most of its members have."""

    def __init__(
        self, gists: Sequence[Gist], conflict: Callable[[Gist, Gist], bool], links: list[Link]
    ) -> None:
        self.members = [[place] for place in range(len(gists))]
        self._gists = gists
        self._conflict = conflict
        self._group_at = list(range(len(gists)))
        self._counts = [Counter(gist.terms) for gist in gists]
        self._cores = [gist.terms for gist in gists]
        self._refused: set[tuple[int, int]] = set()
        for strength, one, other in links:
            if self._share_subject(one, other, is_weak=strength < AGREEING):
                self.join(one, other)

    def doubtful(self) -> set[int]:
        """The members of groups whose shared words are all far more often found outside them.

        Among thousands of sentences, a few have two such words in common by chance.
        """
        holders = Counter(term for gist in self._gists for term in gist.terms)
        return {
            place
            for members, core, counts in zip(self.members, self._cores, self._counts, strict=True)
            if not any(counts[term] >= _OWN_SHARE * holders[term] for term in core)
            for place in members
        }

    def _share_subject(self, one: int, other: int, *, is_weak: bool) -> bool:
        ours, theirs = self._larger_first(one, other)
        common = self._cores[ours] & self._cores[theirs]
        is_telling = bool(common & self._gists[one].telling)
        if is_weak:
            return len(self.members[ours]) > 1 and len(common) > 1 and is_telling
        is_whole = any(self._gists[place].telling <= common for place in (one, other))
        return len(common) > 1 or (is_telling and is_whole)

    def join(self, one: int, other: int) -> None:
        """Unless the two, or the first few members of their groups, are in conflict."""
        ours, theirs = self._larger_first(one, other)
        if ours == theirs or (ours, theirs) in self._refused:
            return
        checked = product(*(self.members[group][:_MEMBERS_CHECKED] for group in (ours, theirs)))
        if any(self._conflict(self._gists[a], self._gists[b]) for a, b in {(one, other), *checked}):
            self._refused.add((ours, theirs))
            return
        for place in self.members[theirs]:
            self._group_at[place] = ours
        self.members[ours] += self.members[theirs]
        self.members[theirs] = []
        counts, size = self._counts[ours], len(self.members[ours])
        counts.update(self._counts[theirs])
        possible = self._cores[ours].union(self._counts[theirs])
        self._cores[ours] = frozenset(
            term for term in possible if counts[term] >= _CORE_SHARE * size
        )

    def _larger_first(self, one: int, other: int) -> tuple[int, int]:
        ours, theirs = self._group_at[one], self._group_at[other]
        is_larger = len(self.members[ours]) >= len(self.members[theirs])
        return (ours, theirs) if is_larger else (theirs, ours)
