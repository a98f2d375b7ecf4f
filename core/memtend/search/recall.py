"""What a prompt is given: one passage when recall is sure, else a few pointers, or nothing.

A score of 1 is worth a pointer. A passage needs more, no rival, and most of the prompt's words.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from memtend.folder.entry import Entry
from memtend.search.catalog import Catalog
from memtend.search.evidence import Evidence, weigh
from memtend.search.hits import Hit, hit
from memtend.search.passages import useful_part
from memtend.text.common_words import is_everyday, is_general_question, is_routine
from memtend.text.fillers import foreign_fillers
from memtend.text.pastes import request_in
from memtend.text.words import Query, query_terms, stem

if TYPE_CHECKING:
    from memtend.search.semantic.meaning import Meaning

PASSAGE_LENGTH = 500
SIMILAR_MEANING = "similar meaning"

_POINTER_SCORE = 1.0
_PASSAGE_SCORE = 1.5
_PASSAGE_COVERAGE = 0.5
# A few shared words are chance when most of the prompt is about something else.
_POINTER_COVERAGE = 0.3
# An entry that scores this share of the best one is its rival.
_RIVAL = 0.72

# The weight of words that makes a score of 1, if they are all that the prompt says.
_ENOUGH = 0.95
# A longer prompt shares more words with any entry by chance.
_COVERAGE_POWER = 0.25
# When meaning can recall an entry too, words count less, to keep false recalls as rare.
_WORDS_BESIDE_MEANING = 0.7
# A long or vague prompt is close to many entries, so the nearest must stand out from its
# neighbours: up to ten, and fewer in a small store.
_CROWD = 10
_ENTRIES_TO_A_NEIGHBOUR = 7
_CROWD_SHARE = 0.5
_GENERAL_QUESTION = 0.8
# What is left of a score for each time the entry was marked as not relevant.
_AFTER_REJECTION = 0.9
_AFTER_SAME_REJECTION = 0.1
_ON_DEMAND_TIER = 3
_WORDS_IN_WHY = 6


class Fit(NamedTuple):
    """`reasons` are the most telling of the evidence, or none if the entry fits more by meaning."""

    score: float
    entry: Entry
    evidence: Evidence
    reasons: list[str]


def recall(
    catalog: Catalog,
    text: str | Query,
    limit: int = 3,
    *,
    skip: Collection[str] = (),
    outside: tuple[str, ...] = (),
    rejections: Mapping[str, Sequence[str]] | None = None,
    meaning: "Meaning | None" = None,
) -> list[Hit]:
    """The entries to give, best first. Even a pointer has its relevant passage as the snippet.

    `rejections` has, by path, the `why` of each recall that was marked as not relevant. `skip` has
    the marks of hits that were given before, and no poorer fit moves up in their place. Paths that
    start with one of `outside` do not compete at all.
    """
    prompt = _typed(Query.of(text))
    found = fits(catalog, prompt, rejections or {}, meaning, _POINTER_SCORE * _RIVAL)
    chosen, is_sure = choose([fit for fit in found if not fit.entry.path.startswith(outside)])
    hits = []
    for score, entry, evidence, reasons in chosen[: max(limit, 0)]:
        why = " ".join(prompt.as_spelled(reasons)) or SIMILAR_MEANING
        each = hit(entry, score, why=why)._replace(given="passage" if is_sure else "pointer")
        if each.is_new(skip):
            passage = useful_part(catalog.body(entry.path), evidence.terms, PASSAGE_LENGTH)
            hits.append(each._replace(snippet=passage))
    return hits


def choose(
    found: Sequence[Fit], pointer: float = _POINTER_SCORE, passage: float = _PASSAGE_SCORE
) -> tuple[list[Fit], bool]:
    """Those worth giving, best first, and whether that is one entry worth a passage."""
    ranked = sorted(found, key=lambda fit: (-fit.score, fit.entry.path))
    if not ranked or (best := ranked[0]).score < pointer:
        return [], False
    rivals = [fit for fit in ranked[1:] if fit.score >= best.score * _RIVAL]
    is_covered = best.evidence.coverage >= _PASSAGE_COVERAGE and len(best.evidence.terms) > 1
    is_sure = best.score >= passage and is_covered and not rivals
    return [best, *rivals], is_sure


def fits(
    catalog: Catalog,
    prompt: Query,
    rejections: Mapping[str, Sequence[str]],
    meaning: "Meaning | None",
    least: float,
) -> Iterator[Fit]:
    """The entries that score at least `least`, in no order."""
    fillers = foreign_fillers(prompt)
    terms = [term for term in prompt.subject_terms if term not in fillers]
    if is_routine(terms):
        return
    with catalog.database() as database:
        weighed = weigh(database, prompt, fillers)
    # The vectors know English. To them, any two texts in another language are alike.
    is_telling = not fillers and not all(map(is_everyday, terms))
    closeness = _by_meaning(meaning, prompt, weighed) if meaning and is_telling else {}
    doubt = _GENERAL_QUESTION if is_general_question(prompt) else 1.0
    for id in weighed.keys() | closeness.keys():
        evidence = weighed.get(id, Evidence())
        by_words = evidence.weight * evidence.coverage**_COVERAGE_POWER / _ENOUGH
        by_words *= _WORDS_BESIDE_MEANING if id in closeness else 1
        by_meaning = closeness.get(id, 0.0)
        # A sum would count shared words twice, once in each.
        score = doubt * math.hypot(by_words, by_meaning)
        is_aside = evidence.coverage < _POINTER_COVERAGE and by_words >= by_meaning
        if is_aside and score < _PASSAGE_SCORE:
            continue
        if score >= least and (entry := catalog.entry_by_id(id)) and is_current(entry):
            reasons = [*evidence.terms[:_WORDS_IN_WHY]] if by_words >= by_meaning else []
            for rejected in rejections.get(entry.path, ()):
                score *= _left_after(rejected, reasons or SIMILAR_MEANING.split())
            if score >= least:
                yield Fit(score, entry, evidence, reasons)


def is_current(entry: Entry) -> bool:
    """Whether the entry may be recalled."""
    stands = not (entry.archived or entry.superseded or entry.withheld)
    return entry.kind == "entry" and stands and entry.tier != _ON_DEMAND_TIER


def _typed(prompt: Query) -> Query:
    typed = request_in(prompt.text)
    return prompt if typed == prompt.text else Query(typed)


def _by_meaning(meaning: "Meaning", prompt: Query, also: Collection[int]) -> dict[int, float]:
    closeness = meaning.closeness(prompt.text, also)
    nearest = sorted(closeness.values(), reverse=True)
    crowd = nearest[: min(_CROWD, 2 + len(nearest) // _ENTRIES_TO_A_NEIGHBOUR)]
    usual = min(crowd, default=0) * _CROWD_SHARE
    return {id: max(close - usual, 0) * meaning.IN_RECALL for id, close in closeness.items()}


def _left_after(rejected: str, reasons: list[str]) -> float:
    """The share of a score that is left: less, the more `reasons` repeat the rejected ones."""
    old, new = (set(map(stem, terms)) for terms in (query_terms(rejected), reasons))
    likeness = len(old & new) / len(new)
    return float(_AFTER_REJECTION * (_AFTER_SAME_REJECTION / _AFTER_REJECTION) ** likeness**2)
