"""Gathering the texts that say the same, without comparing each with every other."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from memtend.base.errors import MemtendError
from memtend.learning.patterns.gist import AGREEING, Gist
from memtend.search.likeness import similar_pairs
from memtend.search.semantic.location import is_ready
from memtend.search.semantic.meaning import readable_gist

Link = tuple[float, int, int]

_WORTH_COMPARING = 0.3
_MEMBERS_CHECKED = 4
_MOST_EMBEDDED = 300
# Cosines from which two sentences mean the same: with a telling word in common, and without.
_CLOSE = 0.6
_VERY_CLOSE = 0.72


def links_by_words(gists: Sequence[Gist], score: Callable[[Gist, Gist], float]) -> Iterator[Link]:
    for one, other in set(similar_pairs([gist.terms for gist in gists], _WORTH_COMPARING)):
        if (strength := score(gists[one], gists[other])) >= AGREEING:
            yield strength, one, other


def links_by_meaning(gists: Sequence[Gist], places: Sequence[int]) -> list[Link]:
    """Among the last few hundred of these places. None without the model, or if it fails."""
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
            cosines[row, column] >= _VERY_CLOSE
            or gists[places[row]].telling & gists[places[column]].telling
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
    members = [[place] for place in range(len(gists))]
    group_at = list(range(len(gists)))
    counts = [Counter(gist.terms) for gist in gists]
    refused = set()

    def core(group: int) -> set[str]:
        return {
            term for term, count in counts[group].items() if 3 * count >= 2 * len(members[group])
        }

    def share_subject(ours: int, theirs: int) -> bool:
        common = core(ours) & core(theirs)
        return len(common) > 1 or not common.isdisjoint(gists[ours].telling | gists[theirs].telling)

    def clash(ours: int, theirs: int) -> bool:
        return any(
            conflict(gists[a], gists[b])
            for a in members[ours][:_MEMBERS_CHECKED]
            for b in members[theirs][:_MEMBERS_CHECKED]
        )

    for by_words, found in ((True, links), (False, meant)):
        for _, one, other in sorted(found, reverse=True):
            ours, theirs = group_at[one], group_at[other]
            if len(members[ours]) < len(members[theirs]):
                ours, theirs = theirs, ours
            is_settled = ours == theirs or (ours, theirs) in refused
            if is_settled or (by_words and not share_subject(ours, theirs)):
                continue
            if conflict(gists[one], gists[other]) or clash(ours, theirs):
                refused.add((ours, theirs))
                continue
            for place in members[theirs]:
                group_at[place] = ours
            members[ours] += members[theirs]
            counts[ours].update(counts[theirs])
            members[theirs] = []
    return [group for group in members if group]
