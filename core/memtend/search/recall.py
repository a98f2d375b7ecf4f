"""The entries that a prompt should bring to mind, and silence when none fits."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from memtend.folder.entry import Entry
from memtend.search.catalog import Catalog
from memtend.search.evidence import Evidence, weigh
from memtend.search.hits import Hit, hit
from memtend.search.passages import useful_part
from memtend.text.common_words import is_everyday, is_general_question
from memtend.text.words import as_spelled, query_terms, stem

if TYPE_CHECKING:
    from memtend.search.semantic.meaning import Meaning

PASSAGE_LENGTH = 500
SIMILAR_MEANING = "similar meaning"
IN_CONFLICT = "in conflict after a sync: ask the user which side holds"

_ON_DEMAND_TIER = 3
_LEAST_SCORE = 1.0
# The evidence of words that makes a score of 1.
_ENOUGH = 1.2
# When meaning can recall an entry too, words count a little less, to keep false recalls as rare.
_WORDS_BESIDE_MEANING = 0.9
# A second or third entry must score this share of the first.
_RUNNER_UP = 0.8
_GENERAL_QUESTION = 0.8
# What is left of a score for each time the entry was marked as not relevant.
_AFTER_REJECTION = 0.9
_AFTER_SAME_REJECTION = 0.1
_WORDS_IN_WHY = 6
_NO_EVIDENCE = Evidence(0.0, [])


class _Fit(NamedTuple):
    """`reasons` are the most telling of its `terms`, or none if it fits more by meaning."""

    score: float
    entry: Entry
    terms: list[str]
    reasons: list[str]


def recall(
    catalog: Catalog,
    text: str,
    limit: int = 3,
    *,
    skip: Collection[str] = (),
    outside: tuple[str, ...] = (),
    rejections: Mapping[str, Sequence[str]] | None = None,
    meaning: "Meaning | None" = None,
) -> list[Hit]:
    """Entries that fit `text` well, each with its relevant passage as the snippet.

    `rejections` has, by path, the `why` of each recall that was marked as not relevant. A path in
    `skip` is left out, and no poorer fit moves up in its place. Paths that start with one of
    `outside` do not compete at all.
    """
    found = _fits(catalog, text, rejections or {}, meaning)
    fits = sorted(
        (fit for fit in found if not fit.entry.path.startswith(outside)),
        key=lambda fit: (-fit.score, fit.entry.path),
    )
    chosen = [
        fit
        for fit in fits
        if fit.score >= fits[0].score * _RUNNER_UP and fit.entry.path not in skip
    ]
    return [
        hit(
            entry,
            score,
            _passage(catalog, entry, terms),
            " ".join(as_spelled(reasons, text)) or SIMILAR_MEANING,
        )
        for score, entry, terms, reasons in chosen[: max(limit, 0)]
    ]


def _passage(catalog: Catalog, entry: Entry, terms: list[str]) -> str:
    warning = f"[This entry is {IN_CONFLICT}.] " if entry.conflicted else ""
    return warning + useful_part(catalog.body(entry.path), terms, PASSAGE_LENGTH - len(warning))


def _fits(
    catalog: Catalog, text: str, rejections: Mapping[str, Sequence[str]], meaning: "Meaning | None"
) -> Iterator[_Fit]:
    with catalog.database() as database:
        evidence = weigh(database, text)
    # "Thanks, go ahead" is not worth loading a model for.
    is_telling = meaning and not all(map(is_everyday, query_terms(text)))
    closeness = meaning.closeness(text) if meaning and is_telling else {}
    doubt = _GENERAL_QUESTION if is_general_question(text) else 1.0
    for id in evidence.keys() | closeness.keys():
        weight, terms = evidence.get(id, _NO_EVIDENCE)
        by_words = weight / _ENOUGH * (_WORDS_BESIDE_MEANING if id in closeness else 1)
        by_meaning = closeness.get(id, 0.0)
        score = doubt * _either(by_words, by_meaning)
        if score >= _LEAST_SCORE and (entry := catalog.entry_by_id(id)) and is_current(entry):
            reasons = terms[:_WORDS_IN_WHY] if by_words >= by_meaning else []
            for rejected in rejections.get(entry.path, ()):
                score *= _left_after(rejected, reasons or SIMILAR_MEANING.split())
            if score >= _LEAST_SCORE:
                yield _Fit(score, entry, terms, reasons)


def _either(by_words: float, by_meaning: float) -> float:
    """A little more than the greater. A sum would count shared words twice, once in each."""
    return float((by_words**4 + by_meaning**4) ** 0.25)


def is_current(entry: Entry) -> bool:
    """Whether the entry may be recalled."""
    stands = not (entry.archived or entry.superseded or entry.withheld)
    return entry.kind == "entry" and stands and entry.tier != _ON_DEMAND_TIER


def _left_after(rejected: str, reasons: list[str]) -> float:
    """The share of a score that is left: less, the more `reasons` repeat the rejected ones."""
    old, new = (set(map(stem, terms)) for terms in (query_terms(rejected), reasons))
    likeness = len(old & new) / len(new)
    return float(_AFTER_REJECTION * (_AFTER_SAME_REJECTION / _AFTER_REJECTION) ** likeness**2)
